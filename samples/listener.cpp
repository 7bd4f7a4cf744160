// Prints the prices of red apples as they are published, until Enter is pressed. Run it in this folder.
#include <orchard/jms.hpp>
#include <orchard/jndi.hpp>

#include <iostream>

namespace jms = orchard::jms;

int main() try {
    orchard::jndi::InitialContext directory{"directory.json"};
    jms::Connection connection = directory.lookup<jms::ConnectionFactory>("jms/Prices").createConnection();
    connection.setExceptionListener([](const jms::JMSException& error) { std::cerr << error.what() << '\n'; });

    jms::Session session = connection.createSession();
    jms::MessageConsumer consumer = session.createConsumer(directory.lookup<jms::Topic>("jms/Apples"), "color = 'red'");
    consumer.setMessageListener([](const jms::Message& price) {
        std::cout << "red apples cost " << price.getBody<std::string>() << std::endl;
    });
    connection.start();

    std::cerr << "listening; press Enter to stop\n";
    std::cin.get();
} catch (const jms::JMSException& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
