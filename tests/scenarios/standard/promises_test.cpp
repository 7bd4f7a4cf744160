// Where a standard queue manager promises less than Orchard's, the client says so.
#include "standard_site.hpp"

#include <support/proxy.hpp>

using namespace kit;
using orchard::test::Proxy;
using orchard::test::waitUntil;

class PromisesTest : public QObject {
    Q_OBJECT

    std::optional<StandardSite> site_;
    const jms::Queue queue_{"Q"};
    const jms::Topic topic_{"prices"};

    jms::ConnectionFactory reconnecting(const Proxy& proxy) const {
        return proxy.through(site_->factory({{"CLIENTRECONNECTOPTIONS", "QMGR"}, {"CLIENTID", "pricing"}}));
    }

    /// The failure of a call whose answer is lost with the link.
    static std::string interrupt(Proxy& proxy, const std::function<void()>& call) {
        std::string outcome;
        proxy.stall(Proxy::Way::ToClient);
        Task calling{[&] { outcome = failureOf(call); }};
        const bool isAnswered = waitUntil([&] { return proxy.heldBack(Proxy::Way::ToClient) > 0; });
        proxy.cut();
        return calling.finishes() && isAnswered ? outcome : "it hangs";
    }

private slots:
    void init() { site_.emplace(); }

    void anInterruptedSendIsInDoubtAndIsNotRepeated() {
        Proxy proxy{site_->broker.port()};
        const Client client{reconnecting(proxy)};
        const jms::MessageProducer producer = client.session.createProducer(queue_);
        VERIFY_CONTAINS(interrupt(proxy, [&] { producer.send(jms::TextMessage{"one"}); }), "2549 ");
        producer.send(jms::TextMessage{"two"});
        QCOMPARE(drain(site_->factory(), queue_), "one two");
    }

    void anInterruptedCommitIsInDoubt() {
        Proxy proxy{site_->broker.port()};
        const Client client{reconnecting(proxy), SessionMode::Transacted};
        client.send(queue_, "one");
        VERIFY_CONTAINS(interrupt(proxy, [&] { client.session.commit(); }), "2549 ");
        client.send(queue_, "two");
        client.session.commit();
        QCOMPARE(drain(site_->factory(), queue_), "one two");
    }

    void aTransactionThatSpansAReconnectionIsRolledBackWhole() {
        Proxy proxy{site_->broker.port()};
        const Client client{reconnecting(proxy), SessionMode::Transacted};
        const jms::MessageProducer producer = client.session.createProducer(queue_);
        VERIFY_CONTAINS(interrupt(proxy, [&] { producer.send(jms::TextMessage{"one"}); }), "2549 ");
        producer.send(jms::TextMessage{"two"});
        VERIFY_THROWS(TransactionRolledBackException, client.session.commit());
        QCOMPARE(site_->depth("Q"), "0");
    }

    void consumersAndTemporaryQueuesReturnAfterARestart() {
        Log log, events;
        const Client client{site_->factory({{"CLIENTRECONNECTOPTIONS", "QMGR"}, {"CLIENTID", "pricing"}})};
        client.connection.setConnectionListener([&](jms::ConnectionEvent event) {
            events.add(event == jms::ConnectionEvent::Restored ? "restored" : "lost");
        });
        const jms::MessageConsumer durable = client.session.createDurableSubscriber(topic_, "audit");
        durable.setMessageListener(log.listener());
        const jms::Session other = client.connection.createSession();
        const jms::MessageConsumer plain = other.createConsumer(topic_);
        const jms::TemporaryQueue replies = other.createTemporaryQueue();
        const jms::MessageConsumer answers = other.createConsumer(replies);
        site_->broker.restart();
        QCOMPARE(events.await(2), "lost restored");
        site_->send(topic_, "one");
        site_->send(replies, "two");
        QCOMPARE(log.await(1), "one");
        QCOMPARE(next(plain), "one");
        QCOMPARE(next(answers), "two");
    }

    void aReconnectionMakesNoSubscriptionThatHasGone() {
        Proxy proxy{site_->broker.port()};
        const Client client{reconnecting(proxy)};
        const jms::MessageConsumer consumer = client.session.createDurableSubscriber(topic_, "audit");
        proxy.setRefusing(true);
        proxy.cut();
        QVERIFY(waitUntil([&] {
            return failureOf([&] { site_->broker.runMqsc("DELETE SUB('JMS:QM1:pricing:audit')"); }) == "nothing";
        }));
        proxy.setRefusing(false);
        VERIFY_CONTAINS(failureOf([&] { consumer.receive(patience); }), "2428 ");
    }

    void aReconnectionRefusesTheOtherKindOfQueueManager() {
        const Site other;
        Log failures;
        jms::ConnectionFactory factory;
        factory.setProperty("CONNECTIONNAMELIST", "127.0.0.1(" + std::to_string(site_->broker.port()) + "),127.0.0.1(" +
                                                      std::to_string(other.broker.port()) + ")");
        factory.setProperty("CLIENTRECONNECTOPTIONS", "ANY");
        factory.setProperty("CLIENTRECONNECTTIMEOUT", 1);
        const Client client{factory};
        client.connection.setExceptionListener([&](const jms::JMSException& error) { failures.add(error.what()); });
        site_.reset();
        VERIFY_CONTAINS(failures.await(1).toStdString(), "began with the other kind");
    }

    void aChangeOfADurableSubscriptionIsRefused_data() {
        QTest::addColumn<QString>("topic");
        QTest::addColumn<QString>("selector");
        QTest::addColumn<bool>("noLocal");
        QTest::addColumn<QString>("outcome");
        QTest::addRow("spacing") << "prices" << "word<>'x'" << false << "nothing";
        QTest::addRow("topic") << "quotes" << "word <> 'x'" << false << "2510 ";
        QTest::addRow("selector") << "prices" << "" << false << "2524 ";
        QTest::addRow("noLocal") << "prices" << "word <> 'x'" << true << "2524 ";
    }

    void aChangeOfADurableSubscriptionIsRefused() {
        QFETCH(QString, topic);
        QFETCH(QString, selector);
        QFETCH(bool, noLocal);
        QFETCH(QString, outcome);
        const Client client = site_->clone();
        client.session.createDurableSubscriber(topic_, "audit", "word <> 'x'", false).close();
        site_->send(topic_, "kept");
        VERIFY_CONTAINS(failureOf([&] {
                            client.session
                                .createDurableSubscriber(jms::Topic{topic.toStdString()}, "audit",
                                                         selector.toStdString(), noLocal)
                                .close();
                        }),
                        outcome.toStdString());
        QCOMPARE(drain(client.session.createDurableSubscriber(topic_, "audit", "word <> 'x'", false)), "kept");
    }

    void aChangeBeneathAnAnchorIsRefused() {
        site_->broker.runMqsc("DEFINE TOPIC(ANCHOR) TOPICSTR('site')");
        const Client client = site_->clone({{"BROKERPUBQ", "ANCHOR"}});
        const auto subscribe = [&](const char* topic) {
            return failureOf([&] { client.session.createDurableSubscriber(jms::Topic{topic}, "audit").close(); });
        };
        QCOMPARE(subscribe("fruit/apples"), "nothing");
        QCOMPARE(subscribe("fruit/apples"), "nothing");
        VERIFY_CONTAINS(subscribe("apples"), "site/fruit/apples");
    }

    void aChangedOptionIsNotIgnored() {
        const Client client{site_->factory({{"CLIENTID", "pricing"}})};
        const jms::SubscriptionOptions options{.name = "audit", .durable = true, .queue = queue_, .expiry = 1h};
        const auto subscribeWith = [&](const std::function<void(jms::SubscriptionOptions&)>& change) {
            jms::SubscriptionOptions changed = options;
            change(changed);
            return failureOf([&] { client.session.subscribe(topic_, changed).close(); });
        };
        QCOMPARE(subscribeWith([](auto&) {}), "nothing");
        VERIFY_CONTAINS(subscribeWith([](auto& changed) { changed.expiry = {}; }), "another expiry");
        VERIFY_CONTAINS(subscribeWith([](auto& changed) { changed.fixedUser = true; }), "other options");
        VERIFY_CONTAINS(subscribeWith([](auto& changed) { changed.queue = jms::Queue{"DEAD"}; }), "2533 ");
        QCOMPARE(subscribeWith([](auto&) {}), "nothing");
    }

    void aReturningClientGetsWhatItsHalfOpenConnectionHeld() {
        Proxy proxy{site_->broker.port()};
        const Client client{reconnecting(proxy)};
        const jms::TemporaryQueue inbox = client.session.createTemporaryQueue();
        const jms::MessageConsumer replies = client.session.createConsumer(inbox);
        const jms::MessageConsumer prices = client.session.createDurableSubscriber(topic_, "audit");
        proxy.orphan();
        site_->send(topic_, "one");
        QCOMPARE(next(prices), "one");
        site_->send(inbox, "two");
        QCOMPARE(next(replies), "two");
    }

    void aFailedAsynchronousPutFailsOnlyItsOwnTransaction() {
        site_->broker.runMqsc("ALTER QLOCAL(Q) MAXDEPTH(1)");
        const jms::Queue streamed{"queue:///Q?putAsyncAllowed=1"};
        const Client client{site_->factory(), SessionMode::Transacted};
        sendNonPersistent(client, streamed, "one two");
        VERIFY_CONTAINS(failureOf([&] { client.session.commit(); }), "2003 ");
        sendNonPersistent(client, streamed, "three four");
        client.session.rollback();
        sendNonPersistent(client, streamed, "five");
        client.session.commit();
        QCOMPARE(site_->browse("Q"), "five");
    }

    void subchangeReplacesOrJoins() {
        const Client never = site_->clone({{"SUBCHANGE", "NEVER"}});
        VERIFY_CONTAINS(failureOf([&] { never.session.createDurableSubscriber(topic_, "audit"); }), "2428 ");
        site_->clone().session.createDurableSubscriber(jms::Topic{"quotes"}, "audit").close();
        site_->clone({{"SUBCHANGE", "REPLACE"}}).session.createDurableSubscriber(topic_, "audit").close();
        site_->send(topic_, "one");
        QCOMPARE(next(never.session.createDurableSubscriber(jms::Topic{"anything"}, "audit")), "one");
    }

    void optionsBeyondJmsAreKeptOrRefused() {
        const Client client{site_->factory({{"CLIENTID", "pricing"}})};
        jms::SubscriptionOptions options{
            .name = "audit", .durable = true, .queue = queue_, .userData = "mine", .priority = 7};
        client.session.subscribe(topic_, options).close();
        site_->send(topic_, "one");
        const jms::MessageConsumer consumer = client.session.subscribe(topic_, options);
        QCOMPARE(take(consumer).getJMSPriority(), 7);
        consumer.close();
        options.priority = 2;
        VERIFY_CONTAINS(failureOf([&] { client.session.subscribe(topic_, options); }), "has other options");

        client.session.createProducer(jms::Topic{"state"}, {.retain = true}).send(jms::TextMessage{"retained"});
        const jms::MessageConsumer asking =
            client.session.subscribe(jms::Topic{"state"}, {.publicationsOnRequest = true});
        QCOMPARE(asking.requestPublications(), 1);
        QCOMPARE(next(asking), "retained");
    }

    void aSettingThatNeedsOrchardIsRefusedByName() {
        for (const auto& [name, value] : std::map<std::string, std::string>{{"SUBCHANGE", "UPDATE"},
                                                                            {"REDELIVERYDELAY", "500"},
                                                                            {"MULTICAST", "RELIABLE"},
                                                                            {"MULTICASTINTERFACE", "lo"}}) {
            const std::string refusal = name + "(" + value + ") needs Orchard's queue manager";
            VERIFY_CONTAINS(failureOf([&] { site_->factory({{name.c_str(), value}}).createConnection(); }), refusal);
            if (name != "SUBCHANGE") {
                jms::Topic topic = topic_;
                topic.setProperty(name, value);
                VERIFY_CONTAINS(failureOf([&] { Client{site_->factory()}.session.createConsumer(topic); }), refusal);
            }
        }
    }

    void aFailedAsynchronousPutIsReported() {
        site_->broker.runMqsc("ALTER QLOCAL(Q) MAXDEPTH(1)");
        const jms::Queue streamed{"queue:///Q?putAsyncAllowed=1"};
        VERIFY_CONTAINS(failureOf([&] { sendNonPersistent(Client{site_->factory()}, streamed, "one two three"); }),
                        "2053 2 asynchronous puts failed");
        const Client client{site_->factory(), SessionMode::Transacted};
        client.send(streamed, "four");
        VERIFY_CONTAINS(failureOf([&] { client.session.commit(); }), "failed with 2053");
    }

    void onlyAPermanentTemporaryQueueGetsPersistentMessages() {
        site_->broker.runMqsc("DEFINE QMODEL(KEPT) DEFTYPE(PERMDYN)\nDEFINE QMODEL(GONE) DEFTYPE(TEMPDYN)");
        for (const auto& [model, mode] :
             {std::pair{"KEPT", DeliveryMode::Persistent}, {"GONE", DeliveryMode::NonPersistent}}) {
            const Client client{site_->factory({{"TEMPMODEL", model}})};
            QCOMPARE(client.echo(client.session.createTemporaryQueue(), jms::TextMessage{"x"}).getJMSDeliveryMode(),
                     mode);
        }
    }
};

QTEST_GUILESS_MAIN(PromisesTest)
#include "promises_test.moc"
