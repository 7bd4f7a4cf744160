#include "fixture.hpp"

#include <support/proxy.hpp>

#include <algorithm>

using namespace kit;
using orchard::test::Proxy;
using orchard::test::waitUntil;

class ReconnectionTest : public QObject {
    Q_OBJECT

    Provider provider_;
    std::optional<Proxy> proxy_;

    jms::ConnectionFactory factory() const {
        return with(provider_.factory(), {{"CONNECTIONNAMELIST", "127.0.0.1:" + std::to_string(proxy_->port())},
                                          {"CLIENTRECONNECTOPTIONS", "QMGR"}});
    }

    /// Makes a call whose traffic in one direction is lost with the link, and gives its error.
    std::string interrupted(Proxy::Way way, const std::function<void()>& call,
                            const std::function<bool()>& tookEffect = {}) {
        std::string error;
        proxy_->stall(way);
        Task calling{[&] { error = errorOf(call); }};
        const bool underWay = waitUntil([&] { return proxy_->heldBack(way) > 0 && (!tookEffect || tookEffect()); });
        proxy_->cut();
        return underWay && calling.finishes() ? error : "it did not start, or did not end";
    }

    bool holdsAny(const jms::Queue& queue) const {
        return Client{provider_.factory()}.session.createBrowser(queue).getEnumeration().hasMoreElements();
    }

    static void watch(const Client& client, Log& log) {
        client.connection.setConnectionListener([&log](jms::ConnectionEvent event) {
            log.add(event == jms::ConnectionEvent::Lost       ? "lost"
                    : event == jms::ConnectionEvent::Restored ? "restored"
                                                              : "failed");
        });
    }

private slots:
    void initTestCase() { SKIP_WITHOUT_ARTEMIS(); }
    void init() { proxy_.emplace(provider_.port()); }

    void aSendWhoseRequestOrAnswerIsLostTakesEffectOnce() {
        for (const Proxy::Way way : {Proxy::Way::ToBroker, Proxy::Way::ToClient}) {
            const jms::Queue queue = provider_.queue();
            const Client client{factory()};
            const jms::MessageProducer producer = client.session.createProducer(queue);
            producer.send(jms::TextMessage{"first"});
            QCOMPARE(drain(provider_.factory(), queue), "first");
            QCOMPARE(interrupted(
                         way, [&] { producer.send(jms::TextMessage{"a"}); },
                         [&] { return way == Proxy::Way::ToBroker || holdsAny(queue); }),
                     "nothing was thrown");
            // Sent on, it is a new message and no second copy.
            const jms::MessageConsumer consumer = client.session.createConsumer(queue);
            producer.send(take(consumer));
            QCOMPARE(drain(consumer), "a");
        }
    }

    void asynchronousSendsAreRepeatedInOrder() {
        const jms::Queue queue = provider_.queue();
        Log log;
        const Client client{factory()};
        const std::array producers{client.session.createProducer(queue), client.session.createProducer(queue)};
        std::ranges::for_each(producers, [](const auto& producer) { producer.send(jms::TextMessage{"first"}); });
        QCOMPARE(drain(provider_.factory(), queue), "first first");
        proxy_->stall(Proxy::Way::ToClient);
        for (std::size_t number = 0; number < 40; ++number) {
            if (number == 20) {
                QVERIFY(waitUntil([&] { return holdsAny(queue); }));
                proxy_->stall();
            }
            producers[number % 2].send(jms::TextMessage{std::to_string(number)}, {log.listener()});
        }
        proxy_->cut();
        QCOMPARE(log.await(40), numbers(40));
        QCOMPARE(drain(provider_.factory(), queue), numbers(40));
    }

    void openWorkIsRolledBackAndSaysSo() {
        for (const SessionMode mode : {SessionMode::Transacted, SessionMode::ClientAcknowledge}) {
            const jms::Queue in = provider_.queue(), out = provider_.queue();
            Log log;
            const Client client{factory(), mode};
            const auto finish = [&] {
                mode == SessionMode::Transacted ? client.session.commit() : client.session.acknowledge();
            };
            watch(client, log);
            Client{provider_.factory()}.send(in, "a");
            const jms::MessageConsumer consumer = client.session.createConsumer(in);
            QCOMPARE(next(consumer), "a");
            client.send(out, "x");
            proxy_->cut();
            QCOMPARE(log.await(2), "lost restored");
            client.send(out, "y");
            VERIFY_THROWS(TransactionRolledBackException, finish());
            QCOMPARE(next(consumer), "a*");
            finish();
            client.connection.close();
            QCOMPARE(drain(provider_.factory(), in), "");
            QCOMPARE(drain(provider_.factory(), out), mode == SessionMode::Transacted ? "" : "x y");
        }
    }

    void whatADeadConsumerHeldComesAgainFlagged() {
        const jms::Queue queue = provider_.queue();
        const Client client{with(factory(), {{"CLIENTRECONNECTOPTIONS", "DISABLED"}}), SessionMode::ClientAcknowledge};
        client.send(queue, "a b");
        const jms::MessageConsumer consumer = client.session.createConsumer(queue);
        QCOMPARE(next(consumer), "a");
        client.send(provider_.topic(), "after"); // So that the cut loses nothing, as a process's death does not.
        proxy_->cut();
        VERIFY_CONTAINS(errorOf([&] { consumer.receive(patience); }), "2009");
        QCOMPARE(sorted(next(Client{provider_.factory()}.session.createConsumer(queue), 2)), "b a*");
    }

    void aDeadClonesGroupGoesOnInOrder() {
        const jms::Queue queue = with(provider_.queue(), {{"READAHEADALLOWED", true}});
        Log log;
        const Client dying{with(factory(), {{"CLIENTRECONNECTOPTIONS", "DISABLED"}}), SessionMode::ClientAcknowledge},
            heir{provider_.factory()};
        const jms::MessageProducer producer = heir.connection.createSession().createProducer(queue);
        for (int number = 0; number < 60; ++number) {
            jms::TextMessage message{std::to_string(number)};
            message.setStringProperty("JMSXGroupID", "g");
            producer.send(message);
        }
        const jms::MessageConsumer first = dying.session.createConsumer(queue),
                                   second = heir.session.createConsumer(queue);
        QCOMPARE(next(first, 5), numbers(5));
        second.setMessageListener(log.listener());
        proxy_->cut();
        QCOMPARE(log.await(60).remove('*'), numbers(60));
    }

    void aCommitWhoseAnswerIsLostIsReportedAsUnknown() {
        const jms::Queue queue = provider_.queue();
        const Client client{factory(), SessionMode::Transacted};
        client.send(queue, "a");
        VERIFY_CONTAINS(interrupted(
                            Proxy::Way::ToClient, [&] { client.session.commit(); }, [&] { return holdsAny(queue); }),
                        "2549");
        client.send(queue, "b");
        client.session.commit();
        QCOMPARE(drain(provider_.factory(), queue), "a b");
    }

    void listenersAndTemporaryDestinationsGoOnAfterARestart() {
        const jms::Queue requests = provider_.queue();
        Log events, log;
        const Client client{factory()};
        watch(client, events);
        const jms::Session listening = client.connection.createSession();
        const std::vector<jms::Destination> made{listening.createTemporaryQueue(), listening.createTemporaryTopic()};
        const std::array consumers{listening.createConsumer(made[0]), listening.createConsumer(made[1])};
        std::ranges::for_each(consumers, [&](const auto& consumer) { consumer.setMessageListener(log.listener()); });
        const jms::MessageProducer early = client.session.createProducer(made[0]);
        provider_.restart();
        QCOMPARE(events.await(2), "lost restored");

        early.send(jms::TextMessage{"own"});
        const Client replier{provider_.factory()};
        for (const jms::Destination& replyTo : made) {
            jms::Message request;
            request.setJMSReplyTo(replyTo);
            client.session.createProducer(requests).send(request);
            replier.send(take(replier.session.createConsumer(requests)).getJMSReplyTo().value(), "reply");
        }
        QCOMPARE(sorted(log.await(3)), "own reply reply");
    }

    void reconnectionGivesUpInTime() {
        Log log;
        const Client client{with(factory(), {{"CLIENTRECONNECTTIMEOUT", 1}})};
        watch(client, log);
        const jms::MessageConsumer consumer = client.session.createConsumer(provider_.queue());
        proxy_->setRefusing(true);
        proxy_->cut();
        VERIFY_CONTAINS(errorOf([&] { consumer.receive(patience); }), "2548");
        QCOMPARE(log.await(2), "lost failed");
    }

    void aCloseEndsASendToASilentBroker() {
        const Client client{with(factory(), {{"CONNECTTIMEOUT", 3}})};
        const jms::MessageProducer producer = client.session.createProducer(provider_.queue());
        producer.send(jms::Message{});
        proxy_->stall();
        proxy_->setRefusing(true);
        std::string error;
        Task sending{[&] { error = errorOf([&] { producer.send(jms::Message{}); }); }};
        QVERIFY(waitUntil([&] { return proxy_->heldBack(Proxy::Way::ToBroker) > 0; }));
        QVERIFY(Task{[&] { client.connection.close(); }}.finishes());
        QVERIFY(sending.finishes());
        VERIFY_CONTAINS(error, "2549");
    }

    void aProgramCanEndWithItsConnectionsOpen() {
        for (const char* how :
             {"local", "static", "leaked", "blocked", "leaked, from a listener", "static, from a listener"}) {
            VERIFY_EXIT(orchard::test::run({{LEAVER, how, std::to_string(proxy_->port()), "amqp"}}), 7);
        }
    }

    void aForkedChildLeavesItsParentAlone() {
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
        QSKIP("ThreadSanitizer cannot follow a program with threads through fork()");
#endif
#endif
        for (const char* how : {"returns", "uses handles", "connects", "lingers", "in a listener"}) {
            VERIFY_EXIT(orchard::test::run({{FORKER, how, std::to_string(proxy_->port()), "amqp"},
                                            {{"ASAN_OPTIONS", "detect_leaks=0"}}}),
                        0);
        }
    }
};

QTEST_GUILESS_MAIN(ReconnectionTest)
#include "reconnection_test.moc"
