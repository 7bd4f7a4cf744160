#include "kit/kit.hpp"

#include <orchard/broker.hpp>
#include <support/proxy.hpp>

using namespace kit;

class PoisonTest : public QObject {
    Q_OBJECT

    std::optional<orchard::EmbeddedBroker> broker_;
    const jms::Queue work_{"WORK"}, backout_{"BACKOUT"}, dead_{"DEAD"};
    jms::TextMessage poison_{"poison"};

    jms::ConnectionFactory factory() { return broker_->connectionFactory(); }

    /// Sends the poison and a good message, and gives what a listener sees that fails on the former.
    QString consumeUntilGood(const jms::Destination& destination, int expectedCalls) {
        Log log;
        const Client client{factory()}, sender{factory()};
        client.connection.setExceptionListener([](const jms::JMSException&) {});
        const jms::MessageConsumer consumer =
            destination.is<jms::Queue>()
                ? client.session.createConsumer(destination)
                : client.session.createSharedDurableConsumer(destination.as<jms::Topic>(), "work");
        poison_.setStringProperty("color", "green");
        sender.session.createProducer(destination).send(poison_);
        sender.send(destination, "good");
        consumer.setMessageListener([&](const jms::Message& message) {
            log.add(label(message));
            if (label(message) != "good") {
                throw std::runtime_error("inedible");
            }
        });
        log.await(expectedCalls);
        client.connection.close();
        return log.entries();
    }

    void verifySetAside(const jms::Queue& queue) {
        const jms::MessageConsumer consumer = Client{factory()}.session.createConsumer(queue);
        const jms::Message message = take(consumer);
        QVERIFY(message.as<jms::TextMessage>().getText() == "poison");
        QVERIFY(message.getJMSMessageID() == poison_.getJMSMessageID());
        QVERIFY(message.getJMSDestination() == poison_.getJMSDestination());
        QVERIFY(message.getStringProperty("color") == "green");
        if (queue == dead_) {
            QCOMPARE(message.getIntProperty("JMS_Orchard_DeadLetterReason"), 2362);
            QVERIFY(message.getStringProperty("JMS_Orchard_DeadLetterQueue") == "WORK");
        }
        QCOMPARE(drain(consumer), "");
        QCOMPARE(drain(factory(), work_), "");
    }

private slots:
    void init() {
        broker_.emplace().runMqsc("DEFINE QLOCAL(WORK) BOTHRESH(3)\n"
                                  "DEFINE QLOCAL(BACKOUT)\n"
                                  "DEFINE QLOCAL(DEAD)\n"
                                  "ALTER QMGR DEADQ(DEAD)\n");
    }

    void closingWithAMessageInHandCountsAgainstIt() {
        poison_.setStringProperty("color", "green");
        Client{factory()}.session.createProducer(work_).send(poison_);
        const auto failThreeTimes = [this] {
            for (int round = 0; round < 3; ++round) {
                take(Client{factory(), SessionMode::Transacted}.session.createConsumer(work_));
            }
        };
        failThreeTimes();
        // Replayed, it fails again, and is as readable as the first time.
        broker_->runMqsc("MOVE QLOCAL(DEAD) TOQLOCAL(WORK)");
        failThreeTimes();
        verifySetAside(dead_);
    }

    void aDeadLetterOfTheGreatestLengthCanBeRead() {
        broker_->runMqsc(
            "ALTER QLOCAL(WORK) BOTHRESH(1)\nALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) MAXMSGL(40000)");
        jms::Queue bare = work_;
        bare.setProperty("TARGCLIENT", "MQ");
        const Client client{factory(), SessionMode::ClientAcknowledge};
        client.send(bare, QString(40000, 'x'));
        take(client.session.createConsumer(work_));
        client.session.recover();
        QCOMPARE(drain(factory(), dead_).size(), 40000);
    }

    void anotherBusyConsumerDoesNotShieldAMessageThatCrashesTheProcess() {
        broker_->runMqsc("DEFINE QLOCAL(OTHER)");
        const jms::Queue other{"OTHER"};
        Client{factory()}.send(work_, "poison");
        Client{factory()}.send(other, numbers(10));
        orchard::test::Proxy proxy{broker_->port()};
        for (int crash = 0; crash < 4; ++crash) {
            const Client client{proxy.through(factory()), SessionMode::ClientAcknowledge};
            client.connection.setExceptionListener([](const jms::JMSException&) {});
            jms::Queue ahead = other;
            ahead.setProperty("READAHEADALLOWED", "YES");
            const jms::MessageConsumer busy = client.session.createConsumer(ahead);
            const jms::MessageConsumer poisoned = client.session.createConsumer(work_);
            take(busy).acknowledge();
            take(poisoned);
            proxy.cut();
        }
        QCOMPARE(next(Client{factory()}.session.createConsumer(dead_)), "poison");
    }

    void aReceiveInsideAListenerDoesNotAcknowledgeItsMessage() {
        Log log;
        const Client client{factory()};
        client.connection.setExceptionListener([](const jms::JMSException&) {});
        client.send(work_, "request");
        client.send(backout_, "reply");
        const jms::MessageConsumer replies = client.session.createConsumer(backout_);
        const jms::MessageConsumer requests = client.session.createConsumer(work_);
        requests.setMessageListener([&](const jms::Message& message) {
            log.add(label(message) + " " + next(replies));
            if (!message.getJMSRedelivered()) {
                throw std::runtime_error("not this time");
            }
        });
        const QString seen = log.await(2);
        client.connection.close();
        QCOMPARE(seen, "request reply request* reply*");
    }

    void aMessageThatKeepsFailingGoesToTheBackoutQueue() {
        broker_->runMqsc("ALTER QLOCAL(WORK) BOQNAME(BACKOUT)");
        QCOMPARE(consumeUntilGood(work_, 4), "poison poison* poison* good");
        broker_->restart();
        verifySetAside(backout_);
        QCOMPARE(drain(factory(), dead_), "");
    }

    void withoutAUsableBackoutQueueItGoesToTheDeadLetterQueue_data() {
        QTest::addColumn<QString>("script");
        QTest::newRow("none") << "ALTER QLOCAL(WORK) BOQNAME(' ')";
        QTest::newRow("missing") << "ALTER QLOCAL(WORK) BOQNAME(NOWHERE)";
        QTest::newRow("full") << "ALTER QLOCAL(WORK) BOQNAME(BACKOUT)\nALTER QLOCAL(BACKOUT) MAXDEPTH(0)";
    }

    void withoutAUsableBackoutQueueItGoesToTheDeadLetterQueue() {
        QFETCH(QString, script);
        broker_->runMqsc(script.toStdString());
        QCOMPARE(consumeUntilGood(work_, 4), "poison poison* poison* good");
        verifySetAside(dead_);
    }

    void whatWasReadAheadBehindItIsNotBlamed() {
        QCOMPARE(consumeUntilGood(jms::Queue{"queue:///WORK?readAheadAllowed=1"}, 4), "poison poison* poison* good");
        const jms::Message raw =
            take(Client{factory()}.session.createConsumer(jms::Queue{"queue:///DEAD?messageBody=1"}));
        QVERIFY(raw.getStringProperty("JMS_IBM_Format") == "MQDEAD");
        const auto data = raw.getBody<std::vector<char>>();
        QCOMPARE(QByteArray(data.data(), std::ssize(data)).left(17), QByteArray("DLH \0\0\0\1\0\0\x09\x3AWORK ", 17));
        QCOMPARE(drain(factory(), dead_), "");
    }

    void aSubscriptionTakesItsThresholdFromItsModel() {
        broker_->runMqsc("ALTER QMODEL(SYSTEM.DURABLE.MODEL.QUEUE) BOTHRESH(2) BOQNAME(BACKOUT)");
        QCOMPARE(consumeUntilGood(jms::Topic{"work"}, 3), "poison poison* good");
        verifySetAside(backout_);
    }

    void failuresAreCountedAcrossARestart() {
        Client{factory()}.send(work_, "poison");
        for (int failure = 0; failure < 3; ++failure) {
            const Client client{factory(), SessionMode::Transacted};
            const jms::MessageConsumer consumer = client.session.createConsumer(work_);
            QCOMPARE(next(consumer), failure == 0 ? "poison" : "poison*");
            client.session.rollback();
            client.connection.close();
            broker_->restart();
        }
        QCOMPARE(drain(factory(), work_), "");
        QCOMPARE(drain(factory(), dead_).remove('*'), "poison");
    }

    void withNowhereToGoItIsNotLost() {
        broker_->runMqsc("ALTER QMGR DEADQ(' ')");
        Client{factory()}.send(work_, "poison");
        const Client client{factory(), SessionMode::Transacted};
        const jms::MessageConsumer consumer = client.session.createConsumer(work_);
        for (int failure = 0; failure < 3; ++failure) {
            take(consumer);
            client.session.rollback();
        }
        QCOMPARE(next(consumer), "poison*");
    }
};

QTEST_GUILESS_MAIN(PoisonTest)
#include "poison_test.moc"
