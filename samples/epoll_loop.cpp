// One thread waits for both prices and standard input. Run it in this folder; Enter stops it.
#include <orchard/jms.hpp>
#include <orchard/jndi.hpp>

#include <iostream>

#include <sys/epoll.h>
#include <unistd.h>

namespace jms = orchard::jms;

int main() try {
    orchard::jndi::InitialContext directory{"directory.json"};
    jms::JMSContext context = directory.lookup<jms::ConnectionFactory>("jms/Prices").createContext();
    jms::JMSConsumer prices = context.createConsumer(directory.lookup<jms::Topic>("jms/Apples"));

    const int loop = epoll_create1(EPOLL_CLOEXEC);
    for (const int descriptor : {prices.readyDescriptor(), STDIN_FILENO}) {
        epoll_event wanted{.events = EPOLLIN, .data = {.fd = descriptor}};
        if (epoll_ctl(loop, EPOLL_CTL_ADD, descriptor, &wanted) != 0) {
            std::perror("epoll_ctl");
            return 1;
        }
    }
    std::cerr << "listening; press Enter to stop\n";

    const auto show = [](const jms::Message& price) {
        std::cout << "apples cost " << price.getBody<std::string>() << std::endl;
    };
    for (epoll_event event{};;) {
        if (epoll_wait(loop, &event, 1, -1) < 1) {
            continue;
        }
        if (event.data.fd == STDIN_FILENO) {
            return 0;
        }
        // Each price is acknowledged after it is shown. The limit gives the loop's other work its turn.
        for (int count = 0; count < 100 && prices.handleNext(show); ++count) {
        }
    }
} catch (const jms::JMSException& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
