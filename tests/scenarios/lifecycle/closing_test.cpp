#include "kit/kit.hpp"

#include <list>

using namespace kit;

namespace {

constexpr int messages = 6;
using Order = std::array<int, 5>;

struct Classic {
    void open(const jms::ConnectionFactory& factory, const jms::Queue& queue) {
        connection = factory.createConnection();
        session = connection.createSession();
        producer = session.createProducer(session.createTemporaryTopic());
        browser = session.createBrowser(queue);
    }

    jms::Connection connection;
    jms::Session session;
    jms::MessageProducer producer;
    jms::MessageConsumer consumer;
    jms::QueueBrowser browser;
};

struct Simplified {
    void open(const jms::ConnectionFactory& factory, const jms::Queue& queue) {
        connection = factory.createContext();
        session = connection.createContext();
        session.setAutoStart(false);
        producer = session.createProducer();
        producer.send(session.createTemporaryQueue(), "unread");
        browser = session.createBrowser(queue).getEnumeration();
    }

    jms::JMSContext connection;
    jms::JMSContext session;
    jms::JMSProducer producer;
    jms::JMSConsumer consumer;
    jms::MessageEnumeration browser;
};

/// One of each kind of handle, numbered from the connection down.
template <class Api>
struct Handles : Api {
    void end(int which, bool destroys) {
        const auto finish = [destroys](auto& handle) {
            if constexpr (requires { handle.close(); }) {
                if (!destroys) {
                    handle.close();
                    return;
                }
            }
            handle = {};
        };
        which == 0   ? finish(this->connection)
        : which == 1 ? finish(this->session)
        : which == 2 ? finish(this->producer)
        : which == 3 ? finish(this->consumer)
                     : finish(this->browser);
    }

    void endAll(const Order& order, bool destroys) {
        for (const int which : order) {
            end(which, destroys);
        }
    }
};

/// Shared with the listener, which may outlive a close made from itself.
template <class Api>
struct Run {
    Handles<Api> handles;
    Log seen;
    Gate started, busy, ended;
    std::atomic<bool> isOver = false;
    std::atomic<bool> calledAfterwards = false;
};

bool becomesFree(const jms::ConnectionFactory& factory) {
    return QTest::qWaitFor([&] { return attempt([&] { factory.createConnection(); }) == "done"; }, 30'000);
}

} // namespace

class ClosingTest : public QObject {
    Q_OBJECT

    Provider provider_;
    Client observer_{provider_.factory()};

    jms::Queue filledQueue(jms::Queue queue) {
        const jms::MessageProducer producer = observer_.session.createProducer(queue);
        for (int number = 0; number < messages; ++number) {
            producer.send(jms::TextMessage{std::to_string(number)}, DeliveryMode::NonPersistent, 4, 0s);
        }
        queue.setProperty("READAHEADALLOWED", "YES");
        return queue;
    }

    /// Ends the handles while the listener is at work, and then accounts for every message.
    template <class Api>
    void verifyEnding(const jms::Queue& queue, const Order& order, bool destroys, const QString& from) {
        const jms::ConnectionFactory factory = provider_.factoryWithClientId("closing");
        const auto run = std::make_shared<Run<Api>>();
        Handles<Api>& handles = run->handles;
        handles.open(factory, queue);
        handles.consumer = handles.session.createConsumer(filledQueue(queue));
        handles.consumer.setMessageListener([=, isFirst = true](const jms::Message& message) mutable {
            run->calledAfterwards = run->calledAfterwards || run->isOver;
            run->seen.add(label(message));
            if (std::exchange(isFirst, false) && from == "listener") {
                run->started.await();
                run->handles.endAll(order, destroys);
                run->isOver = true;
                run->ended.open();
            }
            run->busy.open();
        });
        handles.connection.start();
        run->started.open();
        QVERIFY(run->busy.await());
        if (from == "listener") {
            QVERIFY(run->ended.await());
        } else if (from == "one thread") {
            QVERIFY(Task{[&] { handles.endAll(order, destroys); }}.finishes());
        } else {
            std::list<Task> tasks;
            for (const int which : order) {
                tasks.emplace_back([&, which] { handles.end(which, destroys); });
            }
            QVERIFY(std::ranges::all_of(tasks, [](Task& task) { return task.finishes(); }));
        }
        run->isOver = true;

        const QString seen = run->seen.entries();
        const jms::MessageConsumer successor = observer_.session.createConsumer(queue);
        QCOMPARE((seen + " " + next(successor, messages - static_cast<int>(seen.split(' ').size()))).trimmed(),
                 numbers(messages));
        QVERIFY(becomesFree(factory));
        QCOMPARE(drain(successor), "");
        QVERIFY(!run->calledAfterwards);
    }

private slots:
    void handlesEndInAnyOrder_data() {
        QTest::addColumn<bool>("destroys");
        QTest::addColumn<QString>("from");
        for (const char* from : {"one thread", "five threads", "listener"}) {
            QTest::addRow("closed by %s", from) << false << from;
            QTest::addRow("destroyed by %s", from) << true << from;
        }
    }

    void handlesEndInAnyOrder() {
        QFETCH(bool, destroys);
        QFETCH(QString, from);
        const jms::Queue queue = provider_.queue();
        Order order{0, 1, 2, 3, 4};
        do {
            verifyEnding<Classic>(queue, order, destroys, from);
            verifyEnding<Simplified>(queue, order, destroys, from);
            QVERIFY2(!QTest::currentTestFailed(), qPrintable(QString("in the order %1%2%3%4%5")
                                                                 .arg(order[0])
                                                                 .arg(order[1])
                                                                 .arg(order[2])
                                                                 .arg(order[3])
                                                                 .arg(order[4])));
        } while (std::ranges::next_permutation(order).found);
    }

    void aChildKeepsItsParentsOpen() {
        const jms::Queue queue = provider_.queue();
        const jms::MessageProducer producer = Client{provider_.factory()}.session.createProducer(queue);
        const jms::MessageConsumer consumer = Client{provider_.factory()}.session.createConsumer(queue);
        jms::JMSProducer simple = provider_.factory().createContext().createProducer();
        producer.send(jms::TextMessage{"a"});
        simple.send(queue, "b");
        const jms::MessageEnumeration scan = Client{provider_.factory()}.session.createBrowser(queue).getEnumeration();
        QCOMPARE(label(scan.nextElement()), "a");
        QCOMPARE(drain(consumer), "a b");
    }

    void aListenerKeepsWhatItCapturesOpenUntilClose() {
        const jms::Queue queue = provider_.queue();
        const jms::ConnectionFactory factory = provider_.factoryWithClientId("captured");
        Log log;
        {
            const jms::JMSContext context = factory.createContext();
            const jms::JMSConsumer consumer = context.createConsumer(queue);
            consumer.setMessageListener([&log, context, consumer](const jms::Message& message) {
                context.close();
                log.add(label(message));
            });
        }
        observer_.send(queue, "a");
        QCOMPARE(log.await(1), "a");
        QVERIFY(becomesFree(factory));
    }

    void twoListenersCanCloseEachOthersConnection() {
        const jms::Topic topic = provider_.topic();
        Log log;
        std::array<Gate, 2> arrived;
        const std::array clients{Client{provider_.factory()}, Client{provider_.factory()}};
        const std::array consumers{clients[0].session.createConsumer(topic), clients[1].session.createConsumer(topic)};
        for (std::size_t side = 0; side < 2; ++side) {
            consumers[side].setMessageListener([&, side](jms::Message&) {
                arrived[side].open();
                arrived[1 - side].await();
                log.add(attempt([&] { clients[1 - side].connection.close(); }));
            });
        }
        observer_.send(topic, "a");
        QCOMPARE(log.await(2), "done done");
    }

    void otherCallbacksCanDropTheLastHandle() {
        for (const std::string_view callback : {"completion", "exception", "connection"}) {
            Provider own;
            const jms::ConnectionFactory factory = own.factoryWithClientId("dropped");
            Gate ready, dropped;
            std::optional<Client> client{factory};
            const auto drop = [&, isFirst = true](const auto&) mutable {
                if (std::exchange(isFirst, false)) {
                    ready.await();
                    client.reset();
                    dropped.open();
                }
            };
            if (callback == "completion") {
                const jms::MessageProducer producer = client->session.createProducer(own.topic());
                producer.send(jms::Message{},
                              {[producer, drop = drop](const jms::Message& message) mutable { drop(message); }});
            } else {
                callback == "exception" ? client->connection.setExceptionListener(drop)
                                        : client->connection.setConnectionListener(drop);
                own.restart();
            }
            ready.open();
            QVERIFY2(dropped.await(), callback.data());
            QVERIFY2(becomesFree(factory), callback.data());
        }
    }

    void closeWakesCallsThatWaitForABrokerThatIsGone() {
        std::optional<Provider> own{std::in_place};
        jms::ConnectionFactory factory = own->factory();
        factory.setProperty("CLIENTRECONNECTOPTIONS", "ANY");
        Gate lost;
        const Client client{factory};
        client.connection.setConnectionListener([&](jms::ConnectionEvent) { lost.open(); });
        const jms::MessageProducer producer = client.session.createProducer(own->queue());
        const jms::MessageConsumer consumer = client.connection.createSession().createConsumer(own->queue());
        own.reset();
        QVERIFY(lost.await());
        Task sending{[&] { attempt([&] { producer.send(jms::Message{}); }); }};
        Task receiving{[&] { attempt([&] { consumer.receive(); }); }};
        QVERIFY(!sending.finishes(moment));
        QVERIFY(Task{[&] { client.connection.close(); }}.finishes());
        QVERIFY(sending.finishes() && receiving.finishes());
    }
};

QTEST_GUILESS_MAIN(ClosingTest)
#include "closing_test.moc"
