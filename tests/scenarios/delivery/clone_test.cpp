#include "kit/kit.hpp"

#include <orchard/broker.hpp>

using namespace kit;

class CloneTest : public QObject {
    Q_OBJECT

    orchard::EmbeddedBroker broker_;
    Client publisher_{broker_.connectionFactory()};
    jms::Topic topic_;

    Client clone(const char* subChange = "REPLACE") {
        jms::ConnectionFactory factory = broker_.connectionFactory();
        factory.setProperty("CLIENTID", QTest::currentTestFunction());
        factory.setProperty("CLONESUP", "ENABLED");
        factory.setProperty("SUBCHANGE", subChange);
        return Client{factory};
    }

    jms::MessageConsumer join(const Client& client, const char* selector = "") {
        return client.session.createDurableSubscriber(topic_, "work", selector);
    }

    void publishColors(const QString& colors) {
        for (const QString& color : colors.split(' ')) {
            jms::TextMessage message{color.toStdString()};
            message.setStringProperty("color", color.toStdString());
            publisher_.session.createProducer(topic_).send(message);
        }
    }

private slots:
    void init() {
        topic_ = jms::Topic{QTest::currentTestFunction()};
        topic_.setProperty("READAHEADALLOWED", "NO");
    }

    void aBusyListenerHoldsNoSecondMessage() {
        Gate release;
        Log busyLog, idleLog;
        const jms::MessageConsumer busy = join(clone());
        busy.setMessageListener([&](const jms::Message& message) {
            busyLog.add(label(message));
            release.await(2 * patience);
        });
        publisher_.send(topic_, "slow 0 1");
        QCOMPARE(busyLog.await(1), "slow");
        const jms::MessageConsumer idle = join(clone());
        idle.setMessageListener(idleLog.listener());
        publisher_.send(topic_, "2 3 4 5 6 7 8 9");
        const QString handled = idleLog.await(10);
        release.open();
        QCOMPARE(handled, numbers(10));
    }

    void aCloneBetweenTwoReceivesHoldsNoMessage() {
        const jms::MessageConsumer busy = join(clone()), timedOut = join(clone()), idle = join(clone());
        QVERIFY(!timedOut.receive(1ms));
        publisher_.send(topic_, "slow 0 1");
        QCOMPARE(next(busy), "slow");
        publisher_.send(topic_, "2 3");
        QCOMPARE(drain(idle), numbers(4));
    }

    void onlyAnotherTopicOrSelectorCostsTheBacklog() {
        const Client client = clone();
        join(client).close();
        publishColors("red");
        QVERIFY(attempt([&] {
                    client.session.subscribe(topic_, {.name = "work", .durable = true, .level = 5});
                }).contains("SUBLEVEL"));
        QCOMPARE(drain(client.session.subscribe(topic_, {.name = "work", .durable = true, .characterWildcards = true})),
                 "red");
    }

    void aChangedSelectorIsRefusedWhileClonesAreAttached() {
        const jms::MessageConsumer old = join(clone(), "color = 'red'");
        publishColors("red");
        const QString refusal = attempt([&] { join(clone(), "color = 'blue'"); });
        QVERIFY2(refusal.contains("color = 'red'") && refusal.contains("color = 'blue'"), qPrintable(refusal));
        publishColors("blue red");
        QCOMPARE(drain(old), "red red");
    }

    void withUpdateAChangedSelectorKeepsTheBacklogAndTheClones() {
        const jms::MessageConsumer old = join(clone("UPDATE"), "color = 'red'");
        publishColors("red blue red");
        const jms::MessageConsumer updated = join(clone("UPDATE"), "color = 'blue'");
        publishColors("red blue blue");
        QCOMPARE(next(updated), "red");
        QCOMPARE(next(old, 2), "red blue");
        QCOMPARE(drain(updated), "blue");
    }

    void withUpdateAChangedTopicIsStillRefused() {
        const jms::MessageConsumer old = join(clone("UPDATE"));
        VERIFY_THROWS(JMSException, clone("UPDATE").session.createDurableSubscriber(jms::Topic{"elsewhere"}, "work"));
    }

    void anUpdatedSelectorSurvivesARestart() {
        join(clone("UPDATE"), "color = 'red'");
        publishColors("red");
        join(clone("UPDATE"), "color = 'blue'");
        broker_.restart();
        publisher_ = Client{broker_.connectionFactory()};
        publishColors("red blue");
        QCOMPARE(drain(join(clone(), "color = 'blue'")), "red blue");
    }
};

QTEST_GUILESS_MAIN(CloneTest)
#include "clone_test.moc"
