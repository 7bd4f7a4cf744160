#include "kit/kit.hpp"

using namespace kit;

class SubscriptionTest : public QObject {
    Q_OBJECT

    Provider provider_;

    Client named(const std::string& clientId, SessionMode mode = SessionMode::AutoAcknowledge) {
        return Client{provider_.factoryWithClientId(clientId), mode};
    }

    Client anonymous() { return Client{provider_.factory()}; }

private slots:
    void j111_everySubscriptionGetsItsOwnCopy() {
        const jms::Topic topic = provider_.topic();
        const Client first{provider_.factory(), SessionMode::ClientAcknowledge},
            second{provider_.factory(), SessionMode::ClientAcknowledge};
        const jms::MessageConsumer early = first.session.createConsumer(topic);
        first.send(topic, "a");
        const jms::MessageConsumer late = second.session.createConsumer(topic);
        first.send(topic, "b");
        QCOMPARE(drain(early), "a b");
        QCOMPARE(drain(late), "b");
        first.session.acknowledge();
        second.session.recover();
        QCOMPARE(drain(late), "b*");
    }

    void j112_aPlainSubscriptionEndsWithItsConsumer() {
        const jms::Topic topic = provider_.topic();
        const Client client = named("j112");
        const jms::MessageConsumer first = client.session.createConsumer(topic);
        client.send(topic, "backlog");
        first.close();
        client.send(topic, "between");
        const jms::MessageConsumer second = client.session.createConsumer(topic);
        client.send(topic, "new");
        QCOMPARE(drain(second), "new");
    }

    void j113_aDurableSubscriptionCollectsWhileItHasNoConsumer() {
        const jms::Topic topic = provider_.topic();
        named("j113").session.createDurableSubscriber(topic, "s");
        anonymous().send(topic, "a");
        provider_.restart();
        anonymous().send(topic, "b");
        QCOMPARE(drain(named("j113").session.createDurableConsumer(topic, "s")), "a b");
    }

    void j114_clientIdAndNameAreADurableSubscriptionsKey() {
        const jms::Topic topic = provider_.topic();
        VERIFY_THROWS(IllegalStateException, anonymous().session.createDurableConsumer(topic, "s"));
        const std::vector<std::pair<std::string, std::string>> keys{
            {"j114", "s"}, {"j114", "t"}, {"j114:a", "b"}, {"j114", "a:b"}, {"J114", "s"}};
        for (const auto& [clientId, name] : keys) {
            named(clientId).session.createDurableConsumer(topic, name);
        }
        anonymous().send(topic, "a");
        for (const auto& [clientId, name] : keys) {
            QCOMPARE(drain(named(clientId).session.createDurableConsumer(topic, name)), "a");
        }
    }

    void j115_anUnsharedDurableSubscriptionTakesOneConsumer() {
        const jms::Topic topic = provider_.topic();
        const Client client = named("j115");
        const jms::MessageConsumer first = client.session.createDurableConsumer(topic, "s");
        VERIFY_THROWS(JMSException, client.session.createDurableConsumer(topic, "s"));
        VERIFY_THROWS(JMSException, client.connection.createSession().createDurableConsumer(provider_.topic(), "s"));
        client.send(topic, "a");
        QCOMPARE(drain(first), "a");
    }

    void j116_aChangedDurableSubscriptionIsReplaced() {
        const jms::Topic topic = provider_.topic(), other = provider_.topic();
        jms::ConnectionFactory factory = provider_.factory();
        factory.setProperty("CLIENTID", "j116");
        factory.setProperty("SUBCHANGE", "REPLACE");
        const Client client{factory}, sender = anonymous();
        const auto reopen = [&](const jms::Topic& on, const char* selector, bool noLocal) {
            client.session.createDurableConsumer(topic, "s");
            sender.send(topic, "old");
            const jms::MessageConsumer consumer = client.session.createDurableConsumer(on, "s", selector, noLocal);
            sender.send(on, "new");
            return drain(consumer);
        };
        QCOMPARE(reopen(topic, "", false), "old new");
        QCOMPARE(reopen(other, "", false), "new");
        QCOMPARE(reopen(topic, "JMSPriority = 4", false), "new");
        QCOMPARE(reopen(topic, "", true), "new");

        client.session.createSharedDurableConsumer(topic, "shared");
        sender.send(topic, "old");
        QCOMPARE(drain(client.session.createSharedDurableConsumer(topic, "shared", "JMSPriority = 4")), "");
    }

    void j117_aSharedSubscriptionGivesEachMessageToOneConsumer() {
        for (const auto create : {&jms::Session::createSharedConsumer, &jms::Session::createSharedDurableConsumer}) {
            const jms::Topic topic = provider_.topic();
            Log log;
            const Client first = anonymous(), second = anonymous(), apart = named("j117");
            const jms::MessageConsumer one = (first.session.*create)(topic, "j117", ""),
                                       two = (second.session.*create)(topic, "j117", ""),
                                       own = (apart.session.*create)(topic, "j117", "");
            one.setMessageListener(log.listener());
            two.setMessageListener(log.listener());
            apart.send(topic, numbers(40));
            QCOMPARE(drain(own), numbers(40));
            log.await(40);
            first.connection.close();
            second.connection.close();
            QCOMPARE(sorted(log.entries()), numbers(40));
        }
    }

    void j118_aSharedSubscriptionEndsWithItsLastConsumer() {
        const jms::Topic topic = provider_.topic();
        const Client first = anonymous(), second = anonymous();
        const jms::MessageConsumer founder = first.session.createSharedConsumer(topic, "j118");
        first.send(topic, "a");
        const jms::MessageConsumer heir = second.session.createSharedConsumer(topic, "j118");
        founder.close();
        first.send(topic, "b");
        QCOMPARE(sorted(drain(heir)), "a b");
        first.send(topic, "backlog");
        heir.close();
        QCOMPARE(drain(first.session.createSharedConsumer(topic, "j118")), "");
    }

    void j119_anActiveSharedSubscriptionCannotBeChanged() {
        for (const auto create : {&jms::Session::createSharedConsumer, &jms::Session::createSharedDurableConsumer}) {
            const jms::Topic topic = provider_.topic();
            const Client first = anonymous(), second = anonymous();
            const jms::MessageConsumer consumer = (first.session.*create)(topic, "j119", "");
            first.send(topic, "a");
            VERIFY_THROWS(JMSException, (second.session.*create)(provider_.topic(), "j119", ""));
            VERIFY_THROWS(JMSException, (second.session.*create)(topic, "j119", "n = 1"));
            QCOMPARE(drain(consumer), "a");
        }
    }

    void j120_sharedAndUnsharedDurableSubscriptionsHaveOneNamespace() {
        const jms::Topic topic = provider_.topic();
        const Client client = named("j120");
        client.session.createDurableConsumer(topic, "unshared");
        client.session.createSharedDurableConsumer(topic, "shared");
        if (Provider::isArtemis()) { // It does not record whether a subscription is shared, so either call finds it.
            client.session.createSharedDurableConsumer(topic, "unshared");
            client.session.createDurableConsumer(topic, "shared");
        } else {
            VERIFY_THROWS(JMSException, client.session.createSharedDurableConsumer(topic, "unshared"));
            VERIFY_THROWS(JMSException, client.session.createDurableConsumer(topic, "shared"));
        }
        const jms::MessageConsumer unrelated = client.session.createSharedConsumer(topic, "shared");
        client.send(topic, "a");
        QCOMPARE(drain(unrelated), "a");
        QCOMPARE(drain(client.session.createSharedDurableConsumer(topic, "shared")), "a");
    }

    void j121_subscriptionNamesMayHave128Characters() {
        const jms::Topic topic = provider_.topic();
        const Client client = named("j121");
        const std::string stem = "aZ09_.-" + std::string(120, 'x');
        const jms::MessageConsumer one = client.session.createDurableConsumer(topic, stem + "1"),
                                   two = client.session.createDurableConsumer(topic, stem + "2"),
                                   shared = client.session.createSharedConsumer(topic, stem + "3");
        client.send(topic, "a");
        QCOMPARE(drain(one) + drain(two) + drain(shared), "aaa");
    }

    void j122_noLocalLeavesOutTheOwnConnectionsPublications() {
        const jms::Topic topic = provider_.topic();
        const Client client = anonymous();
        const jms::MessageConsumer usual = client.session.createConsumer(topic),
                                   remoteOnly = client.session.createConsumer(topic, "", true);
        QVERIFY(!usual.getNoLocal() && remoteOnly.getNoLocal());
        client.send(topic, "own");
        client.connection.createSession().createProducer(topic).send(jms::TextMessage{"sibling"});
        anonymous().send(topic, "remote");
        QCOMPARE(drain(usual), "own sibling remote");
        QCOMPARE(drain(remoteOnly), "remote");
    }

    void j123_aDurableNoLocalLeavesOutItsClientIdsPublications() {
        const jms::Topic topic = provider_.topic();
        named("j123").session.createDurableConsumer(topic, "s", "", true);
        named("j123").send(topic, "own");
        provider_.restart();
        named("j123").send(topic, "own");
        named("another").send(topic, "a");
        anonymous().send(topic, "b");
        QCOMPARE(drain(named("j123").session.createDurableConsumer(topic, "s", "", true)), "a b");
    }

    void j124_unsubscribeDeletesTheSubscriptionAndItsBacklog() {
        const jms::Topic topic = provider_.topic();
        const Client client = named("j124");
        client.session.createDurableConsumer(topic, "unshared");
        client.session.createSharedDurableConsumer(topic, "shared");
        client.send(topic, "backlog");
        for (const char* name : {"unshared", "shared"}) {
            VERIFY_THROWS(InvalidDestinationException, named("stranger").session.unsubscribe(name));
            VERIFY_THROWS(InvalidDestinationException, anonymous().session.unsubscribe(name));
            client.session.unsubscribe(name);
            VERIFY_THROWS(InvalidDestinationException, client.session.unsubscribe(name));
        }
        QCOMPARE(drain(client.session.createDurableConsumer(topic, "unshared")), "");
        QCOMPARE(drain(client.session.createSharedDurableConsumer(topic, "shared")), "");
    }

    void j125_aSubscriptionInUseIsNotUnsubscribed() {
        const jms::Topic topic = provider_.topic();
        const Client client = named("j125", SessionMode::ClientAcknowledge);
        const jms::Session other = client.connection.createSession();
        const jms::MessageConsumer consumer = client.session.createDurableConsumer(topic, "s");
        client.send(topic, "a");
        VERIFY_THROWS(JMSException, other.unsubscribe("s"));
        const jms::Message message = take(consumer);
        consumer.close();
        // JMS names no outcome while a message is unacknowledged, but neither session may be left broken.
        const bool isGone = attempt([&] { other.unsubscribe("s"); }) == "done";
        message.acknowledge();
        if (!isGone) {
            other.unsubscribe("s");
        }
        VERIFY_THROWS(InvalidDestinationException, other.unsubscribe("s"));
    }
};

QTEST_GUILESS_MAIN(SubscriptionTest)
#include "subscription_test.moc"
