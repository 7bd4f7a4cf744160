#include "fixture.hpp"

#include <support/proxy.hpp>

using namespace kit;
using namespace std::chrono_literals;
using orchard::test::Proxy;
using orchard::test::waitUntil;

/// SUBCHANGE, and what a reconnection does to a durable subscription.
class SubscriptionTest : public QObject {
    Q_OBJECT

    Provider provider_;
    /// Of the current test's subscription, so that no test finds another's.
    std::string name_;

    jms::ConnectionFactory factory(Properties properties = {}) const {
        QFETCH_GLOBAL(const QString, kind);
        const jms::ConnectionFactory plain = with(provider_.factory(), properties);
        return kind == "global"
                   ? plain
                   : with(plain, {{"CLIENTID", "pricing"}, {"CLONESUP", kind == "cloned" ? "ENABLED" : "DISABLED"}});
    }

    static bool isGlobal() {
        QFETCH_GLOBAL(const QString, kind);
        return kind == "global";
    }

    jms::MessageConsumer open(const Client& client, const jms::Topic& topic, const std::string& selector = "",
                              bool noLocal = false) const {
        return isGlobal() ? client.session.createSharedDurableConsumer(topic, name_, selector)
                          : client.session.createDurableConsumer(topic, name_, selector, noLocal);
    }

    /// The same from what could be another process. One process cannot use an unshared client id twice, but to Artemis
    /// the client `a` with the name `b.c` is the client `a.b` with the name `c`.
    QString drainElsewhere(const jms::Topic& topic, const std::string& selector = "") const {
        if (isGlobal()) {
            return drain(open(Client{factory()}, topic, selector));
        }
        const Client client{with(factory(), {{"CLIENTID", "pricing.eu"}})};
        return drain(client.session.createDurableConsumer(topic, name_.substr(3), selector));
    }

    void send(const jms::Topic& topic, const char* words) const { Client{provider_.factory()}.send(topic, words); }

    /// A consumer that can be kept from its broker for a while.
    struct Absentee {
        Absentee(const SubscriptionTest& test, const jms::Topic& topic)
            : proxy{test.provider_.port()},
              client{test.factory({{"CONNECTIONNAMELIST", "127.0.0.1:" + std::to_string(proxy.port())},
                                   {"CLIENTRECONNECTOPTIONS", "QMGR"},
                                   {"SUBCHANGE", "REPLACE"}})},
              consumer{test.open(client, topic)}, address{topic.getTopicName()} {
            std::ranges::replace(address, '/', '.');
            client.connection.setConnectionListener([this](jms::ConnectionEvent event) {
                events.add(event == jms::ConnectionEvent::Lost ? "lost" : "back");
            });
        }

        bool missesThe(const std::function<void()>& action) {
            proxy.setRefusing(true);
            proxy.cut();
            if (!waitUntil([this] { return Artemis::shared()->ask("consumers " + address) == "0"; })) {
                return false;
            }
            action();
            proxy.setRefusing(false);
            return events.await(2) == "lost back";
        }

        Proxy proxy;
        Log events;
        Client client;
        jms::MessageConsumer consumer;
        std::string address;
    };

private slots:
    void initTestCase_data() {
        QTest::addColumn<QString>("kind");
        for (const char* kind : {"unshared", "cloned", "global"}) {
            QTest::newRow(kind) << kind;
        }
    }
    void initTestCase() { SKIP_WITHOUT_ARTEMIS(); }
    void init() { name_ = "eu.s" + Artemis::shared()->ask("number"); }

    void aChangeThatWouldDropABacklogIsRefused() {
        const jms::Topic topic = provider_.topic(), other = provider_.topic();
        const Client client{factory()};
        open(client, topic, "venue IS NULL");
        send(topic, "a b");
        const std::string stored =
            "has topic '" + topic.getTopicName() + "', selector 'venue IS NULL' and a backlog of 2 messages, but ";

        std::string error = errorOf([&] { open(client, other, "venue IS NULL"); });
        VERIFY_CONTAINS(error, stored + "topic '" + other.getTopicName() + "', selector 'venue IS NULL' was asked");
        VERIFY_CONTAINS(error, "SUBCHANGE(REPLACE)");
        VERIFY_CONTAINS(error, "2510");
        for (const std::string selector : {"", "Venue IS NULL"}) {
            error = errorOf([&] { open(client, topic, selector); });
            VERIFY_CONTAINS(error, stored + "topic '" + topic.getTopicName() + "', selector '" + selector + "' was");
            VERIFY_CONTAINS(error, "2524");
        }
        if (!isGlobal()) {
            VERIFY_CONTAINS(errorOf([&] { open(client, topic, "venue IS NULL", true); }), ", noLocal was asked for");
        }
        QCOMPARE(drain(open(client, topic, "venue IS NULL")), "a b");
    }

    void messagesThatNoLinkWouldGetAreABacklogToo() {
        const jms::Topic topic = provider_.topic();
        const Client client{factory(), SessionMode::Transacted}, sender{provider_.factory()};
        const jms::MessageConsumer consumer = open(client, topic);
        send(topic, "held");
        QCOMPARE(next(consumer), "held");
        consumer.close();
        const jms::MessageProducer producer = sender.session.createProducer(topic);
        producer.setDeliveryDelay(1h);
        producer.send(jms::TextMessage{"delayed"});
        VERIFY_CONTAINS(errorOf([&] { open(client, topic, "n = 1"); }), "a backlog of 2 messages");
    }

    void anEmptySubscriptionIsChanged() {
        const jms::Topic topic = provider_.topic(), other = provider_.topic();
        const Client client{factory()};
        open(client, topic, "n = 1");
        open(client, topic);
        send(topic, "a");
        QCOMPARE(drain(open(client, topic)), "a");
        open(client, other);
        send(topic, "former");
        send(other, "b");
        QCOMPARE(drain(open(client, other)), "b");
    }

    void aUserWhoCannotCountTheBacklogChangesNothingWithoutReplace() {
        const jms::Topic topic = provider_.topic(), other = provider_.topic();
        Artemis::shared()->ask("manage false");
        const auto restore = qScopeGuard([] { Artemis::shared()->ask("manage true"); });
        open(Client{factory()}, topic);
        const std::string error = errorOf([&] { open(Client{factory()}, other); });
        VERIFY_CONTAINS(error, "has another topic, selector '' and perhaps a backlog");
        VERIFY_CONTAINS(error, "permission manage");
        send(topic, "a");
        QCOMPARE(drain(open(Client{factory()}, topic)), "a");

        send(topic, "discarded");
        open(Client{factory({{"SUBCHANGE", "REPLACE"}})}, other);
        send(other, "b");
        QCOMPARE(drain(open(Client{factory()}, other)), "b");
    }

    void aRespeltSelectorKeepsTheBacklog() {
        for (const char* change : {"IFEMPTY", "REPLACE"}) {
            for (const bool noLocal : {false, true}) {
                init();
                const jms::Topic topic = provider_.topic();
                const Client client{factory({{"SUBCHANGE", change}})};
                open(client, topic, "venue='LSE' OR JMSPriority=4", noLocal);
                send(topic, "a");
                QCOMPARE(drain(open(client, topic, " venue = 'LSE'  or JMSPriority = 4", noLocal)), "a");
            }
        }
    }

    void neverJoinsAsItIsAndMakesNothing() {
        const jms::Topic topic = provider_.topic();
        const jms::ConnectionFactory never = factory({{"SUBCHANGE", "NEVER"}}), usual = factory();
        VERIFY_CONTAINS(errorOf([&] { open(Client{never}, topic); }), "2428");
        VERIFY_THROWS(InvalidDestinationException, Client{usual}.session.unsubscribe(name_));
        open(Client{usual}, topic);
        send(topic, "a");
        QCOMPARE(drain(open(Client{never}, provider_.topic(), "n = 1")), "a");
        send(topic, "b");
        QCOMPARE(drain(open(Client{usual}, topic)), "b");
    }

    void aReconnectionResumes() {
        const jms::Topic topic = provider_.topic();
        Absentee absentee{*this, topic};
        QVERIFY(absentee.missesThe([&] { send(topic, "a"); }));
        QVERIFY(waitUntil([&] { return Artemis::shared()->ask("consumers " + absentee.address) == "1"; }));
        QCOMPARE(next(absentee.consumer), "a");
    }

    void aReconnectionMakesNoSubscriptionAgain() {
        const jms::Topic topic = provider_.topic();
        Absentee absentee{*this, topic};
        QVERIFY(absentee.missesThe(
            [&] { Artemis::shared()->ask("delete " + (isGlobal() ? name_ + ":global" : "pricing." + name_)); }));
        VERIFY_CONTAINS(errorOf([&] { absentee.consumer.receive(patience); }), "2428");
        VERIFY_CONTAINS(errorOf([&] { absentee.consumer.receive(patience); }), "2428");
        VERIFY_CONTAINS(errorOf([&] { absentee.consumer.receiveNoWait(); }), "2428");
        absentee.consumer.close();
        VERIFY_THROWS(InvalidDestinationException, absentee.client.session.unsubscribe(name_));
    }

    void aReconnectionTurnsNoTopicBack() {
        const jms::Topic topic = provider_.topic(), newer = provider_.topic();
        Absentee absentee{*this, topic};
        QVERIFY(absentee.missesThe([&] {
            drainElsewhere(newer);
            send(newer, "a");
        }));
        VERIFY_CONTAINS(errorOf([&] { absentee.consumer.receive(patience); }), "2510");
        QCOMPARE(drainElsewhere(newer), "a");
    }

    void aReconnectionTakesTheSelectorAsItIs() {
        const jms::Topic topic = provider_.topic();
        Absentee absentee{*this, topic};
        QVERIFY(absentee.missesThe([&] {
            drainElsewhere(topic, "venue IS NULL");
            send(topic, "a");
        }));
        QCOMPARE(next(absentee.consumer), "a");
    }
};

QTEST_GUILESS_MAIN(SubscriptionTest)
#include "subscription_test.moc"
