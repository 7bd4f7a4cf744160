// Publishes each argument as a price of red apples. Run it in this folder: producer 1.25 1.30
#include <orchard/jms.hpp>
#include <orchard/jndi.hpp>

#include <iostream>

namespace jms = orchard::jms;

int main(int argc, char** argv) try {
    orchard::jndi::InitialContext directory{"directory.json"};
    jms::Connection connection = directory.lookup<jms::ConnectionFactory>("jms/Prices").createConnection();
    jms::Session session = connection.createSession();
    jms::MessageProducer producer = session.createProducer(directory.lookup<jms::Topic>("jms/Apples"));

    for (int i = 1; i < argc; ++i) {
        jms::TextMessage price = session.createTextMessage(argv[i]);
        price.setStringProperty("color", "red");
        producer.send(price); // Persistent by default: it returns once the broker has synced the message.
        std::cout << "sent " << price.getText() << " as " << price.getJMSMessageID() << '\n';
    }
} catch (const jms::JMSException& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
