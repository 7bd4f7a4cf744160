// With a standard queue manager, the client itself deals with messages that keep failing.
#include "standard_site.hpp"

using namespace kit;

class BackoutTest : public QObject {
    Q_OBJECT

    std::optional<StandardSite> site_;
    const jms::Queue queue_{"Q"};

    static jms::MessageListener failingOnPoison(Log& log) {
        return [&log](const jms::Message& message) {
            log.add(label(message));
            if (label(message).startsWith("poison")) {
                throw std::domain_error("poison");
            }
        };
    }

private slots:
    void init() { site_.emplace(); }

    void aMessageGoesWhereBothreshSays_data() {
        QTest::addColumn<QString>("objects");
        QTest::addColumn<QString>("opened");
        QTest::addColumn<QString>("target");
        QTest::addRow("backout queue") << "ALTER QLOCAL(Q) BOQNAME(BACKOUT)" << "Q" << "BACKOUT";
        QTest::addRow("alias") << "ALTER QLOCAL(Q) BOQNAME(BACKOUT)\nDEFINE QALIAS(A) TARGET(Q)" << "A" << "BACKOUT";
        QTest::addRow("no backout queue") << "" << "Q" << "DEAD";
        QTest::addRow("a full one") << "ALTER QLOCAL(Q) BOQNAME(BACKOUT)\nALTER QLOCAL(BACKOUT) MAXDEPTH(0)" << "Q"
                                    << "DEAD";
    }

    void aMessageGoesWhereBothreshSays() {
        QFETCH(QString, objects);
        QFETCH(QString, opened);
        QFETCH(QString, target);
        site_->broker.runMqsc("ALTER QMGR DEADQ(DEAD)\nALTER QLOCAL(Q) BOTHRESH(2)\n" + objects.toStdString());
        site_->send(queue_, "poison good");
        const Client client{site_->factory(), SessionMode::Transacted};
        const jms::MessageConsumer consumer = client.session.createConsumer(jms::Queue{opened.toStdString()});
        QCOMPARE(next(consumer), "poison");
        client.session.rollback();
        QCOMPARE(next(consumer), "poison*");
        client.session.rollback();
        QCOMPARE(site_->depth("Q"), "2"); // The queue manager has not moved it.
        QCOMPARE(label(consumer.receiveNoWait().value()), "good");
        client.session.rollback();
        QCOMPARE(site_->browse("Q"), "good*");
        const jms::Message moved =
            take(Client{site_->factory()}.session.createConsumer(jms::Queue{target.toStdString()}));
        QCOMPARE(moved.getBody<std::string>(), "poison");
        QCOMPARE(moved.getStringProperty("word"), "poison");
    }

    void aMessageThatNoQueueTakesIsNotDiscarded() {
        site_->broker.runMqsc("ALTER QMGR DEADQ('')\nALTER QLOCAL(Q) BOTHRESH(1)");
        site_->send(queue_, "poison");
        Log errors;
        const Client client{site_->factory(), SessionMode::ClientAcknowledge};
        client.connection.setExceptionListener(
            [&](const jms::JMSException& error) { errors.add(QString::number(error.reason())); });
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        QCOMPARE(next(consumer), "poison");
        client.session.recover();
        QCOMPARE(next(consumer), "poison*");
        QCOMPARE(errors.await(1), "2362");
    }

    void aListenerThatThrowsGetsItsMessageUntilBothresh_data() {
        QTest::addColumn<bool>("isPersistent");
        QTest::addColumn<bool>("isDurable");
        for (const bool isPersistent : {true, false}) {
            QTest::addRow("queue, persistent %d", isPersistent) << isPersistent << false;
            QTest::addRow("subscription, persistent %d", isPersistent) << isPersistent << true;
        }
    }

    void aListenerThatThrowsGetsItsMessageUntilBothresh() {
        QFETCH(bool, isPersistent);
        QFETCH(bool, isDurable);
        site_->broker.runMqsc("ALTER QLOCAL(Q) BOTHRESH(3) BOQNAME(BACKOUT)\n"
                              "ALTER QMODEL(SYSTEM.DURABLE.MODEL.QUEUE) BOTHRESH(3) BOQNAME(BACKOUT)");
        Log log;
        const Client client = site_->clone();
        const jms::Topic topic{"prices"};
        const jms::MessageConsumer consumer =
            isDurable ? client.session.createDurableSubscriber(topic, "audit") : client.session.createConsumer(queue_);
        const jms::Destination source = isDurable ? jms::Destination{topic} : jms::Destination{queue_};
        isPersistent ? client.send(source, "poison good") : sendNonPersistent(client, source, "poison good");
        consumer.setMessageListener(failingOnPoison(log));
        QCOMPARE(log.await(4), "poison poison* poison* good");
        QCOMPARE(site_->browse("BACKOUT"), "poison");
    }

    void aFailingMessageRestsAndOutlivesItsConsumer_data() {
        QTest::addColumn<bool>("isPersistent");
        QTest::addRow("persistent") << true;
        QTest::addRow("non-persistent") << false;
    }

    void aFailingMessageRestsAndOutlivesItsConsumer() {
        QFETCH(bool, isPersistent);
        Log log;
        const Client client = site_->clone();
        isPersistent ? client.send(queue_, "poison") : sendNonPersistent(client, queue_, "poison");
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        const auto began = std::chrono::steady_clock::now();
        consumer.setMessageListener(failingOnPoison(log));
        QVERIFY(log.await(8).count("poison") >= 8);
        QVERIFY(std::chrono::steady_clock::now() - began >= 100ms + 200ms);
        consumer.close();
        QCOMPARE(site_->browse("Q"), isPersistent ? "poison*" : "poison");
    }

    void aListenerThatFailsAfterANestedReceiveGoesOn() {
        site_->send(queue_, "one two");
        site_->send(jms::Queue{"DEAD"}, "nested");
        Log log;
        const Client client = site_->clone();
        const jms::MessageConsumer other = client.session.createConsumer(jms::Queue{"DEAD"});
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        consumer.setMessageListener([&](const jms::Message& message) {
            log.add(label(message));
            if (label(message) == "one") {
                log.add(next(other));
                throw std::domain_error("poison");
            }
        });
        QCOMPARE(log.await(4), "one nested one* two");
        QCOMPARE(site_->browse("DEAD"), "nested*");
    }

    void aListenerThatClosesItsConsumerAndFailsLosesNothing() {
        Log log;
        const Client client = site_->clone();
        sendNonPersistent(client, queue_, "poison");
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        consumer.setMessageListener([&](jms::Message& message) {
            consumer.close();
            failingOnPoison(log)(message);
        });
        log.await(1);
        QCOMPARE(next(Client{site_->factory()}.session.createConsumer(queue_)), "poison");
    }

    void aMessageThatTheProgramHasOnlyLookedAtHasNotFailed() {
        site_->broker.runMqsc("ALTER QLOCAL(Q) BOTHRESH(1) BOQNAME(BACKOUT)");
        site_->send(queue_, "text");
        const jms::JMSContext context = site_->factory().createContext();
        const jms::JMSConsumer consumer = context.createConsumer(queue_);
        const jms::JMSConsumer other = context.createConsumer(jms::Queue{"DEAD"});
        for (int round = 0; round < 2; ++round) {
            QVERIFY_THROWS_EXCEPTION(jms::MessageFormatException, consumer.receiveBody<jms::Bytes>(patience));
            context.stop();
            context.start();
            QVERIFY(!other.receiveNoWait());
        }
        QCOMPARE(next(consumer), "text");
    }

    void aFailingMessageExpiresInTheClient() {
        Log log;
        const Client client = site_->clone();
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        client.session.createProducer(queue_).send(jms::TextMessage{"poison"}, DeliveryMode::Persistent, 4, 500ms);
        client.send(queue_, "good");
        consumer.setMessageListener(failingOnPoison(log));
        QVERIFY(orchard::test::waitUntil([&] { return log.entries().endsWith("good"); }));
    }

    void aCloseKeepsANonPersistentMessageOfASubscription_data() {
        QTest::addColumn<bool>("isDurable");
        QTest::addRow("durable") << true;
        QTest::addRow("shared") << false;
    }

    void aCloseKeepsANonPersistentMessageOfASubscription() {
        QFETCH(bool, isDurable);
        const jms::Topic topic{"prices"};
        const auto subscribe = [&](const Client& clone) {
            return isDurable ? clone.session.createDurableSubscriber(topic, "audit")
                             : clone.session.createSharedConsumer(topic, "audit");
        };
        Log log;
        const Client client = site_->clone({{"REDELIVERYDELAY", 0}});
        const Client heir = site_->clone();
        const jms::MessageConsumer consumer = subscribe(client);
        const jms::MessageConsumer other = subscribe(heir);
        sendNonPersistent(client, topic, "poison good");
        consumer.setMessageListener(failingOnPoison(log));
        log.await(2);
        consumer.close();
        QCOMPARE(next(other), "poison*");
        QCOMPARE(next(other), "good");
    }

    void aCloseSaysWhenItCannotKeepANonPersistentMessage() {
        Log log, errors;
        const Client client = site_->clone({{"REDELIVERYDELAY", 0}});
        client.connection.setExceptionListener([&](const jms::JMSException& error) {
            if (QString{error.what()}.contains("could not be put back")) {
                errors.add("told");
            }
        });
        sendNonPersistent(client, queue_, "poison");
        site_->broker.runMqsc("ALTER QLOCAL(Q) PUT(DISABLED)");
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        consumer.setMessageListener(failingOnPoison(log));
        log.await(2);
        consumer.close();
        QCOMPARE(errors.await(1), "told");
    }

    void aListenerIsToldOfAnInhibitedQueueAndGoesOn() {
        Log log, errors;
        const Client client = site_->clone();
        client.connection.setExceptionListener(
            [&](const jms::JMSException& error) { errors.add(QString::number(error.reason())); });
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        consumer.setMessageListener(failingOnPoison(log));
        site_->broker.runMqsc("ALTER QLOCAL(Q) GET(DISABLED)");
        QCOMPARE(errors.await(1), "2016");
        site_->send(queue_, "again");
        site_->broker.runMqsc("ALTER QLOCAL(Q) GET(ENABLED)");
        QCOMPARE(log.await(1), "again");
    }
};

QTEST_GUILESS_MAIN(BackoutTest)
#include "backout_test.moc"
