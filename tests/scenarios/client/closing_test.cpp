// Lifetimes: closing and destroying in every order, from callbacks and from other threads.
#include "fixture.hpp"

#include <future>

namespace {

/// One of each kind, at work.
struct Objects {
    jms::Connection connection;
    jms::Session session;
    jms::Session other;
    jms::MessageProducer producer;
    jms::MessageConsumer consumer;
    jms::QueueBrowser browser;

    static constexpr int kinds = 4;

    void close(int kind) const {
        kind == 0 ? connection.close() : kind == 1 ? session.close() : kind == 2 ? consumer.close() : producer.close();
    }
    void drop(int kind) {
        kind == 0   ? void(connection = {})
        : kind == 1 ? void(session = {})
        : kind == 2 ? void(consumer = {})
                    : void(producer = {});
    }
};

} // namespace

class ClosingTest : public QObject {
    Q_OBJECT

    orchard::EmbeddedBroker broker;
    const jms::ConnectionFactory factory = broker.connectionFactory();

    /// Its consumer has three messages waiting.
    Objects open() const {
        Objects objects{factory.createConnection()};
        objects.session = objects.connection.createSession();
        objects.other = objects.connection.createSession();
        jms::TemporaryQueue queue = objects.session.createTemporaryQueue();
        queue.setProperty("READAHEADALLOWED", true);
        objects.producer = objects.session.createProducer(queue);
        objects.consumer = objects.session.createConsumer(queue);
        objects.browser = objects.session.createBrowser(queue);
        for (const std::string& body : numbers(0, 3)) {
            objects.producer.send(jms::TextMessage{body}, {[](jms::Message&) {}});
        }
        return objects;
    }
    /// The command fails when it finds no connection.
    bool nothingIsLeft() {
        return waitUntil([&] { return reasonOf([&] { broker.runMqsc("DISPLAY CONN(*)"); }) != -1; });
    }
    static void inEveryOrder(auto test) {
        std::array order{0, 1, 2, 3};
        do {
            test(order);
        } while (std::ranges::next_permutation(order).found);
    }

private slots:
    void cleanup() { QVERIFY(nothingIsLeft()); }

    void closingOrDroppingInEveryOrder() {
        for (const bool closing : {true, false}) {
            inEveryOrder([&](const auto& order) {
                Objects objects = open();
                objects.consumer.setMessageListener([](jms::Message&) {});
                objects.connection.start();
                for (const int kind : order) {
                    closing ? objects.close(kind) : objects.drop(kind);
                }
                QCOMPARE(objects.browser.isClosed(), closing);
            });
        }
    }

    void closingInEveryOrderFromTheListener() {
        inEveryOrder([&](const auto& order) {
            Collected<std::string> heard;
            const Objects objects = open();
            objects.consumer.setMessageListener([&](jms::Message& message) {
                std::ranges::for_each(order, [&](int kind) { objects.close(kind); });
                heard.add(message.getBody<std::string>());
            });
            jms::Connection{objects.connection}.start();
            QVERIFY(heard.reaches(1));
            objects.connection.close();
            QCOMPARE(heard.all(), Texts{"0"});
        });
    }

    void droppingTheLastCopiesFromTheListener() {
        inEveryOrder([&](const auto& order) {
            const auto released = std::make_shared<std::promise<void>>();
            const auto objects = std::make_shared<Objects>(open());
            objects->consumer.setMessageListener([objects, order, go = released->get_future()](jms::Message&) {
                go.wait();
                objects->browser = {};
                objects->other = {};
                std::ranges::for_each(order, [&](int kind) { objects->drop(kind); });
            });
            objects->connection.start();
            released->set_value();
            QVERIFY(nothingIsLeft());
        });
    }

    void closingEverythingAtOnceWakesABlockedReceive() {
        for (int round = 0; round < 20; ++round) {
            const Objects objects = open();
            objects.connection.start();
            Collected<int> received;
            auto receiving = std::async(std::launch::async, [&] {
                try {
                    while (objects.consumer.receive()) {
                        received.add(1);
                    }
                } catch (const jms::IllegalStateException&) {
                    return; // The close came between two calls.
                }
            });
            QVERIFY(received.reaches(3));
            std::vector<std::future<void>> closing;
            for (int kind = 0; kind < Objects::kinds; ++kind) {
                closing.push_back(std::async(std::launch::async, [&, kind] { objects.close((kind + round) % 4); }));
            }
            receiving.get();
            std::ranges::for_each(closing, &std::future<void>::get);
            QVERIFY(objects.other.isClosed());
        }
    }

    void aListenerThatClosesItsConsumerStillAcknowledges() {
        broker.runMqsc("DEFINE QLOCAL(Q) DEFREADA(YES)");
        const jms::Queue queue{"Q"};
        sendAll(factory, queue, numbers(0, 3));
        const jms::JMSContext context = factory.createContext();
        const jms::JMSConsumer consumer = context.createConsumer(queue);
        consumer.setMessageListener([&](jms::Message&) { consumer.close(); });
        QVERIFY(waitUntil([&] { return consumer.isClosed(); }));
        context.close();
        QCOMPARE(drain(factory.createContext().createConsumer(queue)), numbers(1, 3));
    }

    void theExceptionListenerMayCloseItsBrokenConnection() {
        const Objects objects = open();
        objects.connection.setExceptionListener(
            [&](const jms::JMSException&) { (void)reasonOf([&] { objects.connection.close(); }); });
        broker.restart();
        QVERIFY(waitUntil([&] { return objects.consumer.isClosed(); }));
        (void)reasonOf([&] { objects.connection.close(); });
    }
};

QTEST_GUILESS_MAIN(ClosingTest)
#include "closing_test.moc"
