// Takes the orders that are waiting on a queue, each in a transaction. Run it in this folder.
#include <orchard/jms.hpp>
#include <orchard/jndi.hpp>

#include <iostream>

namespace jms = orchard::jms;

int main() try {
    orchard::jndi::InitialContext directory{"directory.json"};
    jms::Connection connection = directory.lookup<jms::ConnectionFactory>("jms/Prices").createConnection();
    jms::Session session = connection.createSession(jms::SessionMode::Transacted);
    jms::MessageConsumer consumer = session.createConsumer(directory.lookup<jms::Queue>("jms/Orders"));
    connection.start();

    while (std::optional<jms::Message> order = consumer.receiveNoWait()) {
        std::cout << "order: " << order->getBody<std::string>() << std::endl;
        session.commit(); // If the program dies before this, the order stays on the queue.
    }
} catch (const jms::JMSException& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
