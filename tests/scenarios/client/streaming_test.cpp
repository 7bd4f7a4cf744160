// Read ahead, asynchronous puts and clones.
#include "fixture.hpp"

#include <atomic>
#include <future>

using jms::SessionMode;

class StreamingTest : public QObject {
    Q_OBJECT

    std::optional<orchard::EmbeddedBroker> broker;
    jms::ConnectionFactory factory;
    const jms::Queue plain{"Q"};
    const jms::Queue ahead{"queue:///Q?readAheadAllowed=1"};
    const jms::Queue streamed{"queue:///Q?putAsyncAllowed=1&persistence=1"};

    Texts remaining() { return drain(factory.createContext().createConsumer(plain)); }

private slots:
    void init() {
        broker.emplace();
        broker->runMqsc("DEFINE QLOCAL(Q) MAXDEPTH(100000)\nDEFINE QLOCAL(SMALL) MAXDEPTH(2)");
        factory = broker->connectionFactory();
    }

    void readAheadKeepsOrderAcrossWindows_data() {
        QTest::addColumn<int>("mode");
        for (const int mode : {0, 1, 2, 3}) {
            QTest::addRow("mode %d", mode) << mode;
        }
    }
    void readAheadKeepsOrderAcrossWindows() {
        QFETCH(int, mode);
        const Texts sent = numbers(0, 5000);
        const jms::JMSContext context = factory.createContext(static_cast<SessionMode>(mode));
        const jms::JMSConsumer consumer = context.createConsumer(ahead);
        const jms::JMSContext sender = factory.createContext();
        for (const std::string& body : sent) {
            sender.createProducer().send(streamed, body);
        }
        for (const std::string& body : sent) {
            QCOMPARE(next(consumer), body);
        }
        context.getTransacted() ? context.commit() : context.acknowledge();
        context.close();
        QCOMPARE(remaining(), Texts{});
    }

    /// Enough pass it for its body to be sent to the store, though memory is not short.
    void aMessageOutlastsTheManyThatPassIt() {
        const jms::JMSContext context = factory.createContext();
        jms::JMSProducer producer = context.createProducer();
        producer.send(jms::Queue{"queue:///SMALL?persistence=1"}, "left behind");
        const jms::JMSConsumer consumer = context.createConsumer(ahead);
        for (const std::string& body : numbers(0, 30)) {
            for (int count = 0; count < 500; ++count) {
                producer.send(streamed, body);
            }
            for (int count = 0; count < 500; ++count) {
                QCOMPARE(next(consumer), body);
            }
        }
        QCOMPARE(drain(context.createConsumer(jms::Queue{"SMALL"})), Texts{"left behind"});
    }

    void closingGivesBackWhatWasNotSeenUnflagged() {
        sendAll(factory, plain, numbers(0, 100));
        const jms::JMSContext context = factory.createContext();
        const jms::JMSConsumer consumer = context.createConsumer(ahead);
        QCOMPARE(next(consumer), "0");
        QCOMPARE(remaining(), Texts{}); // all are read ahead
        consumer.close();
        QCOMPARE(remaining(), numbers(1, 100));
    }

    void stoppingGivesBackWhatWasNotSeen() {
        sendAll(factory, plain, numbers(0, 10));
        const jms::JMSContext context = factory.createContext();
        const jms::JMSConsumer consumer = context.createConsumer(ahead);
        QCOMPARE(next(consumer), "0");
        context.stop();
        QCOMPARE(next(factory.createContext().createConsumer(plain)), "1");
        context.start();
        QCOMPARE(drain(consumer), numbers(2, 10));
    }

    void rollbackFlagsOnlyWhatWasSeen() {
        sendAll(factory, plain, numbers(0, 4));
        const jms::JMSContext context = factory.createContext(SessionMode::Transacted);
        const jms::JMSConsumer consumer = context.createConsumer(ahead);
        QCOMPARE(next(consumer), "0");
        QCOMPARE(next(consumer), "1");
        context.rollback();
        QCOMPARE(drain(consumer), (Texts{"0*", "1*", "2", "3"}));
    }

    void anIdleConsumersAcknowledgementStillArrives() {
        sendAll(factory, plain, numbers(0, 3));
        const jms::JMSConsumer consumer = factory.createContext(SessionMode::DupsOkAcknowledge).createConsumer(ahead);
        QCOMPARE(next(consumer), "0");
        QCOMPARE(next(consumer), "1");
        QVERIFY(waitUntil([&] { return occurrences(broker->runMqsc("DISPLAY QLOCAL(Q) CURDEPTH"), "CURDEPTH(1)"); }));
    }

    void closePolicyDecidesWhatAListenerGets_data() {
        QTest::addColumn<QString>("policy");
        QTest::addColumn<int>("heard");
        QTest::newRow("all") << "DELIVER_ALL" << 20;
        QTest::newRow("current") << "DELIVER_CURRENT" << 1;
    }
    void closePolicyDecidesWhatAListenerGets() {
        QFETCH(QString, policy);
        QFETCH(int, heard);
        sendAll(factory, plain, numbers(0, 20));
        jms::Queue queue = ahead;
        queue.setProperty("READAHEADCLOSEPOLICY", policy.toStdString());
        Collected<std::string> bodies;
        const jms::JMSConsumer consumer = factory.createContext().createConsumer(queue);
        consumer.setMessageListener([&](jms::Message& message) {
            bodies.add(message.getBody<std::string>());
            (void)waitUntil([&] { return consumer.isClosed(); });
        });
        QVERIFY(bodies.reaches(1));
        consumer.close();
        QCOMPARE(bodies.all(), numbers(0, heard));
        QCOMPARE(remaining(), numbers(heard, 20));
    }

    void messagesExpireWhileReadAhead() {
        const jms::JMSContext context = factory.createContext();
        const jms::JMSConsumer consumer = context.createConsumer(ahead);
        QCOMPARE(drain(consumer), Texts{});
        context.createProducer().setTimeToLive(200ms).send(plain, "brief");
        context.createProducer().send(plain, "lasting");
        const auto expired = std::chrono::steady_clock::now() + 400ms;
        QVERIFY(waitUntil([&] { return std::chrono::steady_clock::now() > expired; }));
        QCOMPARE(drain(consumer), Texts{"lasting"});
    }

    void withoutReadAheadABusyCloneHoldsNoSecondMessage() {
        const auto clones = with(factory, {{"CLIENTID", "a:b"}, {"CLONESUP", "ENABLED"}});
        const jms::Topic topic{"work"};
        const jms::JMSConsumer busy = clones.createContext().createDurableConsumer(topic, "s");
        const jms::JMSConsumer idle = clones.createContext().createDurableConsumer(topic, "s");
        sendAll(factory, topic, numbers(0, 5));
        QCOMPARE(next(busy), "0");
        QCOMPARE(drain(idle), numbers(1, 5));
        QCOMPARE(next(busy, 1ms), "(none)");
        sendAll(factory, topic, {"late"}); // a receive that ran out has left no request behind
        QCOMPARE(drain(idle), Texts{"late"});
    }

    void aLoneAsynchronousPutIsSentWithoutAnotherCall() {
        const jms::JMSContext sender = factory.createContext();
        const jms::JMSConsumer consumer = factory.createContext().createConsumer(plain);
        sender.createProducer().send(streamed, "1").send(streamed, "2");
        QCOMPARE(next(consumer), "1");
        QCOMPARE(next(consumer), "2");
    }

    void aFailedAsynchronousPutReachesTheExceptionListener() {
        Collected<int> reasons;
        const jms::JMSContext context = factory.createContext();
        context.setExceptionListener([&](const jms::JMSException& error) { reasons.add(error.reason()); });
        for (const std::string& body : numbers(0, 3)) {
            context.createProducer().send(jms::Queue{"queue:///SMALL?putAsyncAllowed=1&persistence=1"}, body);
        }
        QVERIFY(reasons.reaches(1));
        QCOMPARE(reasons.all(), std::vector{2053});
    }

    void sendCheckCountFindsAFailureByThatSend() {
        const jms::JMSContext context = with(factory, {{"SENDCHECKCOUNT", 4}}).createContext();
        const auto send = [&] {
            context.createProducer().send(jms::Queue{"queue:///SMALL?putAsyncAllowed=1&persistence=1"}, "x");
        };
        for (int count = 0; count < 4; ++count) {
            QCOMPARE(reasonOf(send), -1);
        }
        QCOMPARE(reasonOf(send), 2053);
        send();
        QCOMPARE(reasonOf([&] { context.close(); }), 2053);
    }

    void aFailedAsynchronousPutRollsItsTransactionBack() {
        const jms::JMSContext context = factory.createContext(SessionMode::Transacted);
        const jms::Queue small{"queue:///SMALL?putAsyncAllowed=1"};
        context.createProducer().send(small, "1").send(small, "2").send(small, "3");
        QVERIFY_THROWS_EXCEPTION(jms::TransactionRolledBackException, context.commit());
        context.createProducer().send(small, "4");
        context.commit();
        QCOMPARE(drain(context.createConsumer(small)), Texts{"4"});
    }

    void aPersistentSendOutsideATransactionAlwaysWaits() {
        const jms::JMSContext context = factory.createContext();
        const jms::Queue small{"queue:///SMALL?putAsyncAllowed=1"};
        context.createProducer().send(small, "1").send(small, "2");
        QCOMPARE(reasonOf([&] { context.createProducer().send(small, "3"); }), 2053);
    }

    void completionsComeInOrderPastTheWindow() {
        Collected<std::string> completed;
        const jms::JMSContext context = factory.createContext();
        jms::JMSProducer producer = context.createProducer();
        producer.setAsync({[&](jms::Message& message) { completed.add(message.getBody<std::string>()); }});
        for (const std::string& body : numbers(0, 3000)) {
            producer.send(plain, body);
        }
        context.close();
        QCOMPARE(completed.all(), numbers(0, 3000));
    }

    void aSaturatedForwardingLoopOnOneSocketFlows() {
        constexpr int count = 3000;
        const std::string filler(8 << 10, 'x');
        const jms::Topic first{"topic://first?putAsyncAllowed=1&persistence=1"};
        const jms::JMSContext source = factory.createContext();
        const jms::JMSContext forwarder = source.createContext();
        const jms::JMSConsumer input = forwarder.createConsumer(first);
        input.setMessageListener([&](jms::Message& message) { forwarder.createProducer().send(streamed, message); });
        const jms::JMSConsumer output = source.createContext().createConsumer(ahead);
        const auto sending = std::async(std::launch::async, [&] {
            for (const std::string& number : numbers(0, count)) {
                source.createProducer().send(first, number + filler);
            }
        });
        for (const std::string& number : numbers(0, count)) {
            QVERIFY(next(output) == number + filler);
        }
    }
};

QTEST_GUILESS_MAIN(StreamingTest)
#include "streaming_test.moc"
