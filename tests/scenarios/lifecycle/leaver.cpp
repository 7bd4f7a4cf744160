// Ends while its connections are busy: leaver HOW [PORT [PROVIDER]]. Without a port it runs a broker of its own, too.

#include <orchard/broker.hpp>

#include <atomic>
#include <cstdlib>
#include <thread>

namespace jms = orchard::jms;

namespace {

constexpr int leftOnPurpose = 7;

struct Traffic {
    std::optional<orchard::EmbeddedBroker> broker;
    jms::Connection connection;
    jms::MessageConsumer listening;
    jms::MessageConsumer waiting;
};

std::atomic<int> echoes = 0;
Traffic destroyedAtExit;
Traffic* neverDestroyed = nullptr;

/// One message goes round and round between a listener and the broker.
void begin(Traffic& traffic, const char* port, const char* provider, bool exitsInListener) {
    jms::ConnectionFactory factory;
    if (port == nullptr) {
        factory = traffic.broker.emplace().connectionFactory();
    } else {
        factory.setProperty("HOSTNAME", "127.0.0.1");
        factory.setProperty("PORT", port);
        factory.setProperty("PROVIDER", provider);
    }
    factory.setProperty("CLIENTRECONNECTOPTIONS", port == nullptr ? "ANY" : "DISABLED");
    traffic.connection = factory.createConnection();
    const jms::Session session = traffic.connection.createSession();
    const jms::TemporaryTopic topic = session.createTemporaryTopic();
    const jms::MessageProducer producer = session.createProducer(topic);
    producer.setDeliveryMode(jms::DeliveryMode::NonPersistent);
    traffic.listening = session.createConsumer(topic);
    traffic.waiting = traffic.connection.createSession().createConsumer(session.createTemporaryQueue());
    traffic.listening.setMessageListener([producer, exitsInListener](jms::Message& message) {
        producer.send(message);
        if (++echoes == 20 && exitsInListener) {
            std::exit(leftOnPurpose);
        }
    });
    producer.send(jms::TextMessage{"round"});
    traffic.connection.start();
}

} // namespace

int main(int argc, char** argv) {
    const std::string_view how = argc > 1 ? argv[1] : "";
    Traffic local;
    Traffic& traffic = how == "local"              ? local
                       : how.starts_with("static") ? destroyedAtExit
                                                   : *(neverDestroyed = new Traffic);
    const bool exitsInListener = how.ends_with("listener");
    begin(traffic, argc > 2 ? argv[2] : nullptr, argc > 3 ? argv[3] : "mq", exitsInListener);
    if (how == "blocked") {
        std::thread{[consumer = traffic.waiting] {
            try {
                consumer.receive();
            } catch (const jms::JMSException&) { // The broker may go first.
            }
        }}.detach();
    }
    while (echoes < 20 || exitsInListener) {
        std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
    return leftOnPurpose;
}
