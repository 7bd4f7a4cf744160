#include "kit/kit.hpp"

using namespace kit;

class ConnectionTest : public QObject {
    Q_OBJECT

    Provider provider_;

    /// Checks that `wait` outlasts a running listener, which meanwhile has the use of its session.
    void verifyWaitsForListener(const std::function<void(const Client&, const jms::MessageConsumer&)>& wait) {
        const jms::Queue in = provider_.queue(), out = provider_.queue();
        Gate entered, release;
        Log log;
        const Client client{provider_.factory()};
        client.send(in, "a");
        const jms::MessageConsumer consumer = client.session.createConsumer(in);
        consumer.setMessageListener([&](jms::Message&) {
            entered.open();
            release.await();
            log.add(attempt([&] { client.send(out, "reply"); }));
        });
        QVERIFY(entered.await());
        Task waiting{[&] {
            wait(client, consumer);
            log.add("returned");
        }};
        const bool returnedEarly = waiting.finishes(moment);
        release.open();
        QVERIFY(waiting.finishes());
        QVERIFY(!returnedEarly);
        QCOMPARE(log.entries(), "done returned");
        QCOMPARE(drain(provider_.factory(), out), "reply");
        QCOMPARE(drain(provider_.factory(), in), "");
    }

    void verifyEndsReceive(const std::function<void(const Client&, const jms::MessageConsumer&)>& close) {
        const Client client{provider_.factory()};
        const jms::MessageConsumer consumer = client.session.createConsumer(provider_.queue());
        Gate calling;
        bool gotOne = true;
        Task receiving{[&] {
            calling.open();
            gotOne = consumer.receive().has_value();
        }};
        QVERIFY(calling.await());
        QVERIFY(!receiving.finishes(3 * moment));
        close(client, consumer);
        QVERIFY(receiving.finishes());
        QVERIFY(!gotOne);
    }

private slots:
    void j001_credentialsAreCheckedOnConnecting() {
        Provider secured;
        if (!secured.requireLogin("alice", "right horse")) {
            QSKIP("This broker cannot check passwords.");
        }
        VERIFY_THROWS(JMSSecurityException, secured.factory().createConnection("alice", "wrong"));
        VERIFY_THROWS(JMSSecurityException, secured.factory().createConnection("bob", "right horse"));
        VERIFY_THROWS(JMSSecurityException, secured.factory().createContext("alice", "wrong"));
        QVERIFY(!secured.factory().createConnection("alice", "right horse").createSession().isClosed());
    }

    void j002_aClientIdIsSetOnlyAsTheFirstAction() {
        const jms::Connection fresh = provider_.factory().createConnection();
        QVERIFY(!fresh.getClientID());
        const jms::Connection named = provider_.factory().createConnection();
        named.setClientID("j2");
        QVERIFY(named.getClientID() == "j2");
        VERIFY_THROWS(IllegalStateException, named.setClientID("again"));

        fresh.createSession();
        VERIFY_THROWS(IllegalStateException, fresh.setClientID("late"));
        const jms::Connection started = provider_.factory().createConnection();
        started.start();
        VERIFY_THROWS(IllegalStateException, started.setClientID("late"));
    }

    void j003_aFactorysClientIdIsInheritedAndFixed() {
        const jms::Connection connection = provider_.factoryWithClientId("j3").createConnection();
        VERIFY_THROWS(IllegalStateException, connection.setClientID("other"));
        QVERIFY(connection.getClientID() == "j3");
    }

    void j004_twoConnectionsOfAProcessNeverShareAClientId() {
        const jms::Connection holder = provider_.factoryWithClientId("j4").createConnection();
        VERIFY_THROWS(InvalidClientIDException, provider_.factory().createConnection().setClientID("j4"));
        VERIFY_THROWS(InvalidClientIDException, provider_.factoryWithClientId("j4").createConnection());
        VERIFY_THROWS(InvalidClientIDException, provider_.factory().createConnection().setClientID(""));
        holder.close();
        QVERIFY(provider_.factoryWithClientId("j4").createConnection().getClientID() == "j4");
    }

    void j005_metadataNamesTheVersionsAndProperties() {
        const jms::ConnectionMetaData about = provider_.factory().createConnection().getMetaData();
        QVERIFY(about.getJMSVersion() == "3.1");
        QCOMPARE(about.getJMSMajorVersion(), 3);
        QCOMPARE(about.getJMSMinorVersion(), 1);
        QVERIFY(!about.getJMSProviderName().empty());
        QVERIFY(about.getProviderVersion().starts_with(std::to_string(about.getProviderMajorVersion()) + "." +
                                                       std::to_string(about.getProviderMinorVersion())));
        for (const char* name : {"JMSXGroupID", "JMSXGroupSeq", "JMSXDeliveryCount"}) {
            QCOMPARE(std::ranges::count(about.getJMSXPropertyNames(), name), 1);
        }
    }

    void j006_onlyFailuresThatNoCallReportsGoToTheExceptionListener() {
        Log log;
        std::string thrown;
        const Client client{provider_.factory()};
        client.connection.setExceptionListener([&](const jms::JMSException& error) { log.add(error.what()); });
        try {
            client.send(provider_.missingQueue(), "a");
        } catch (const jms::JMSException& error) {
            thrown = error.what();
        }
        QVERIFY(!thrown.empty());
        provider_.restart();
        QVERIFY(!log.await(1).isEmpty());
        QVERIFY(!log.entries().contains(QString::fromStdString(thrown)));
    }

    void j007_theExceptionListenerNeverRunsTwiceAtOnce() {
        constexpr int sessions = 6;
        Overlap overlap;
        Log log;
        const jms::Topic topic = provider_.topic();
        const Client client{provider_.factory()};
        client.connection.setExceptionListener([&](const jms::JMSException&) {
            overlap.pass();
            log.add("x");
        });
        std::vector<jms::MessageConsumer> consumers;
        for (int made = 0; made < sessions; ++made) {
            consumers.push_back(client.connection.createSession().createConsumer(topic));
            consumers.back().setMessageListener([](const jms::Message& message) {
                if (!message.getJMSRedelivered()) {
                    throw std::runtime_error("first try");
                }
            });
        }
        client.send(topic, "a");
        QCOMPARE(log.await(sessions).count('x'), sessions);
        QVERIFY(!overlap.happened());
        client.connection.close();
    }

    void j008_aNewConnectionIsStopped() {
        const jms::Queue pulled = provider_.queue(), pushed = provider_.queue();
        Log log;
        const Client sender{provider_.factory()};
        sender.send(pulled, "a");
        sender.send(pushed, "b");
        const jms::Connection connection = provider_.factory().createConnection();
        const jms::MessageConsumer listening = connection.createSession().createConsumer(pushed);
        listening.setMessageListener(log.listener());
        const jms::MessageConsumer consumer = connection.createSession().createConsumer(pulled);
        QVERIFY(!consumer.receiveNoWait());
        QVERIFY(!consumer.receive(moment));
        QCOMPARE(log.entries(), "");
        connection.start();
        QCOMPARE(next(consumer), "a");
        QCOMPARE(log.await(1), "b");
    }

    void j009_sendingWorksStartedOrStopped() {
        const jms::Queue queue = provider_.queue();
        const Client client{provider_.factory()};
        client.connection.start();
        client.send(queue, "started");
        client.connection.stop();
        client.connection.stop();
        client.send(queue, "stopped");
        client.connection.start();
        QCOMPARE(drain(client.session.createConsumer(queue)), "started stopped");
    }

    void j010_nothingIsDeliveredBetweenStopAndStart() {
        const jms::Queue queue = provider_.queue();
        const jms::Topic topic = provider_.topic();
        Log pulled, pushed;
        const Client client{provider_.factory()}, sender{provider_.factory()};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue);
        const jms::MessageConsumer listening = client.connection.createSession().createConsumer(topic);
        listening.setMessageListener(pushed.listener());
        client.connection.stop();
        sender.send(queue, "a");
        sender.send(topic, "b");
        QVERIFY(!consumer.receive(moment));
        Task receiving{[&] { pulled.add(next(consumer)); }};
        QVERIFY(!receiving.finishes(moment));
        QCOMPARE(pushed.entries(), "");
        client.connection.start();
        QCOMPARE(pulled.await(1), "a");
        QCOMPARE(pushed.await(1), "b");
    }

    void j011_stopAndCloseWaitForRunningListeners() {
        verifyWaitsForListener([](const Client& client, const auto&) { client.connection.stop(); });
        verifyWaitsForListener([](const Client& client, const auto&) { client.session.close(); });
        verifyWaitsForListener([](const Client& client, const auto&) { client.connection.close(); });
    }

    void j012_stopFromAListenerIsRefused() {
        const jms::Queue queue = provider_.queue();
        Log log;
        const Client client{provider_.factory()};
        client.send(queue, "a b");
        const jms::MessageConsumer consumer = client.session.createConsumer(queue);
        consumer.setMessageListener([&](jms::Message&) { log.add(attempt([&] { client.connection.stop(); })); });
        QCOMPARE(log.await(2), "refused refused");
    }

    void j013_closingEndsAPendingReceive() {
        verifyEndsReceive([](const Client& client, const auto&) { client.session.close(); });
        verifyEndsReceive([](const Client& client, const auto&) { client.connection.close(); });
    }

    void j014_aListenerCanCloseItsOwnSessionOrConnection() {
        for (const bool wholeConnection : {false, true}) {
            const jms::Queue queue = provider_.queue();
            Log log;
            const Client client{provider_.factory()}, other{provider_.factory()};
            client.send(queue, "a b");
            const jms::MessageConsumer consumer = client.session.createConsumer(queue);
            consumer.setMessageListener([&](jms::Message&) {
                log.add(attempt([&] { wholeConnection ? client.connection.close() : client.session.close(); }));
            });
            QCOMPARE(log.await(1), "done");
            QVERIFY(client.session.isClosed());
            client.connection.close();
            const jms::MessageConsumer successor = other.session.createConsumer(queue);
            QCOMPARE(next(successor), "b");
            QVERIFY(!successor.receive(moment));
        }
    }

    void j015_closingAParentClosesItsChildren() {
        for (const bool wholeConnection : {false, true}) {
            const jms::Queue queue = provider_.queue();
            const Client client{provider_.factory()};
            const jms::MessageProducer producer = client.session.createProducer(queue);
            const jms::MessageConsumer consumer = client.session.createConsumer(queue);
            const jms::QueueBrowser browser = client.session.createBrowser(queue);
            QVERIFY(!producer.isClosed() && !consumer.isClosed() && !browser.isClosed());
            wholeConnection ? client.connection.close() : client.session.close();
            QVERIFY(client.session.isClosed() && producer.isClosed() && consumer.isClosed() && browser.isClosed());
            QCOMPARE(client.connection.isClosed(), wholeConnection);
        }
    }

    void j016_aClosedObjectRefusesAllButClose() {
        const jms::Queue queue = provider_.queue();
        const Client client{provider_.factory(), SessionMode::Transacted};
        const jms::MessageProducer producer = client.session.createProducer(queue);
        const jms::MessageConsumer consumer = client.session.createConsumer(queue);
        const jms::QueueBrowser browser = client.session.createBrowser(queue);
        client.connection.close();

        VERIFY_THROWS(IllegalStateException, client.connection.createSession());
        VERIFY_THROWS(IllegalStateException, client.connection.start());
        VERIFY_THROWS(IllegalStateException, client.connection.stop());
        VERIFY_THROWS(IllegalStateException, client.connection.getClientID());
        VERIFY_THROWS(IllegalStateException, client.connection.getMetaData());
        VERIFY_THROWS(IllegalStateException, client.connection.setExceptionListener(nullptr));
        VERIFY_THROWS(IllegalStateException, client.session.createTextMessage());
        VERIFY_THROWS(IllegalStateException, client.session.createProducer(queue));
        VERIFY_THROWS(IllegalStateException, client.session.createConsumer(queue));
        VERIFY_THROWS(IllegalStateException, client.session.createTemporaryQueue());
        VERIFY_THROWS(IllegalStateException, client.session.getTransacted());
        VERIFY_THROWS(IllegalStateException, client.session.commit());
        VERIFY_THROWS(IllegalStateException, client.session.rollback());
        VERIFY_THROWS(IllegalStateException, producer.send(jms::Message{}));
        VERIFY_THROWS(IllegalStateException, producer.getPriority());
        VERIFY_THROWS(IllegalStateException, consumer.receiveNoWait());
        VERIFY_THROWS(IllegalStateException, consumer.receive());
        VERIFY_THROWS(IllegalStateException, consumer.getMessageSelector());
        VERIFY_THROWS(IllegalStateException, browser.getEnumeration());
        browser.close();
        consumer.close();
        producer.close();
        client.session.close();
        client.connection.close();
    }

    void j017_messagesOutliveTheirSessionButCannotBeAcknowledged() {
        const Client client{provider_.factory(), SessionMode::ClientAcknowledge};
        jms::TextMessage made = client.session.createTextMessage("a");
        const jms::Message received = client.echo(provider_.queue(), made);
        client.connection.close();
        QCOMPARE(label(received), "a");
        made.setText("b");
        QCOMPARE(label(made), "b");
        VERIFY_THROWS(IllegalStateException, received.acknowledge());
    }

    void j018_closingAConsumerEndsItsReceiveAndWaitsForItsListener() {
        verifyEndsReceive([](const Client&, const jms::MessageConsumer& consumer) { consumer.close(); });
        verifyWaitsForListener([](const Client&, const jms::MessageConsumer& consumer) { consumer.close(); });
    }

    void j019_aListenerCanCloseItsOwnConsumer() {
        const jms::Queue queue = provider_.queue();
        Log log;
        const Client client{provider_.factory()};
        client.send(queue, "a b");
        const jms::MessageConsumer consumer = client.session.createConsumer(queue);
        consumer.setMessageListener([&](const jms::Message& message) {
            log.add(attempt([&] { consumer.close(); }));
            log.add(label(message));
        });
        QCOMPARE(log.await(2), "done a");
        client.connection.close();
        QCOMPARE(drain(provider_.factory(), queue), "b");
    }

    void j020_closingAConsumerLeavesItsMessagesWithTheSession() {
        const jms::Queue queue = provider_.queue();
        const Client acknowledging{provider_.factory(), SessionMode::ClientAcknowledge};
        acknowledging.send(queue, "a");
        const jms::Message message = take(acknowledging.session.createConsumer(queue));
        QCOMPARE(drain(provider_.factory(), queue), "");
        message.acknowledge();
        acknowledging.send(queue, "b");
        acknowledging.connection.close();

        const Client transacted{provider_.factory(), SessionMode::Transacted};
        QCOMPARE(drain(transacted.session.createConsumer(queue)), "b");
        transacted.session.rollback();
        QCOMPARE(next(transacted.session.createConsumer(queue)), "b*");
        transacted.session.commit();
        transacted.connection.close();
        QCOMPARE(drain(provider_.factory(), queue), "");
    }
};

QTEST_GUILESS_MAIN(ConnectionTest)
#include "connection_test.moc"
