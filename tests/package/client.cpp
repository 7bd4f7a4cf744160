// The whole main job in a plain program without Qt.
#include <orchard/jms.hpp>
#include <orchard/jndi.hpp>

#include <iostream>

namespace jms = orchard::jms;
using namespace std::chrono_literals;

int main() {
    orchard::jndi::InitialContext directory{"directory.json"};
    auto factory = directory.lookup<jms::ConnectionFactory>("jms/Prices");
    auto apples = directory.lookup<jms::Topic>("jms/Apples");

    jms::Connection connection = factory.createConnection();
    jms::Session session = connection.createSession(jms::SessionMode::ClientAcknowledge);
    jms::MessageConsumer consumer = session.createDurableSubscriber(apples, "audit", "color = 'red'");
    connection.start();

    jms::TextMessage price = session.createTextMessage("1.25");
    price.setStringProperty("color", "red");
    session.createProducer(apples).send(price);

    while (std::optional<jms::Message> message = consumer.receive(0s)) {
        std::cout << message->getBody<std::string>() << '\n';
        message->acknowledge();
    }
}
