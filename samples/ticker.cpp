// `ticker publish TOPIC` sends a number ten times a second, and `ticker subscribe TOPIC` prints what comes. Both
// reconnect. Nothing here asks for multicast: the topic's MCAST decides. multicast.sh runs them.
#include <orchard/jms.hpp>

#include <cstdlib>
#include <iostream>
#include <thread>

namespace jms = orchard::jms;

int main(int argc, char** argv) try {
    const std::string role = argc == 3 ? argv[1] : "";
    if (role != "publish" && role != "subscribe") {
        std::cerr << "usage: [MQ_PORT=N] ticker publish|subscribe TOPIC\n";
        return 2;
    }
    const char* port = std::getenv("MQ_PORT");
    jms::ConnectionFactory factory;
    factory.setProperty("PORT", port != nullptr ? port : "1414");
    factory.setProperty("CLIENTRECONNECTOPTIONS", "QMGR");
    const jms::Connection connection = factory.createConnection();
    connection.setConnectionListener([](jms::ConnectionEvent event) {
        std::cerr << (event == jms::ConnectionEvent::Restored ? "connection restored\n" : "connection lost\n");
    });
    // Messages that are lost for good are reported here.
    connection.setExceptionListener([](const jms::JMSException& error) { std::cerr << error.what() << '\n'; });
    const jms::Session session = connection.createSession();
    const jms::Topic topic{argv[2]};

    if (role == "publish") {
        const jms::MessageProducer producer = session.createProducer(topic);
        producer.setDeliveryMode(jms::DeliveryMode::NonPersistent);
        for (long number = 1;; ++number) {
            producer.send(session.createTextMessage(std::to_string(number)));
            std::this_thread::sleep_for(std::chrono::milliseconds{100});
        }
    }
    const jms::MessageConsumer consumer = session.createConsumer(topic);
    connection.start();
    std::cerr << "listening\n";
    while (const std::optional<jms::Message> message = consumer.receive()) {
        std::cout << message->getBody<std::string>() << std::endl;
    }
} catch (const jms::JMSException& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
