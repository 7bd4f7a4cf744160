#include "kit/kit.hpp"

#include <list>

using namespace kit;

class SessionTest : public QObject {
    Q_OBJECT

    Provider provider_;

private slots:
    void j021_factoriesConnectionsAndDestinationsServeManyThreads() {
        const jms::Queue queue = provider_.queue();
        const jms::ConnectionFactory factory = provider_.factory();
        const Client shared{factory};
        std::list<Task> tasks;
        for (int number = 0; number < 16; number += 2) {
            tasks.emplace_back([&, number] { Client{factory}.send(queue, QString::number(number)); });
            tasks.emplace_back([&, number] {
                shared.connection.createSession().createProducer(queue).send(
                    jms::TextMessage{std::to_string(number + 1)});
            });
        }
        for (Task& task : tasks) {
            QVERIFY(task.finishes());
        }
        const jms::MessageConsumer consumer = shared.session.createConsumer(queue);
        QString first;
        QVERIFY(Task{[&] { first = next(consumer, 8); }}.finishes());
        QCOMPARE(sorted(first + " " + drain(consumer)), numbers(16));
    }

    void j022_closeIsAllowedWhileAnotherThreadUsesTheSession() {
        for (int closed = 0; closed < 3; ++closed) {
            const jms::Queue queue = provider_.queue();
            const Client client{provider_.factory()};
            const jms::MessageProducer producer = client.session.createProducer(queue);
            const jms::MessageConsumer consumer = client.session.createConsumer(queue);
            Gate busy;
            QString outcome;
            Task user{[&] {
                outcome = attempt([&] {
                    for (;; busy.open()) {
                        producer.send(jms::TextMessage{"a"});
                        consumer.receive();
                    }
                });
            }};
            QVERIFY(busy.await());
            closed == 0 ? consumer.close() : closed == 1 ? client.session.close() : client.connection.close();
            QVERIFY(user.finishes());
            QCOMPARE(outcome, "refused");
        }
    }

    void j023_listenersRunOneAtATimeInASessionAndInParallelAcrossSessions() {
        const jms::Topic topic = provider_.topic(), meeting = provider_.topic();
        Overlap overlap;
        Log log, met;
        std::array<Gate, 2> arrived;
        const Client client{provider_.factory()}, sender{provider_.factory()};
        client.connection.stop();
        std::vector<jms::MessageConsumer> consumers;
        for (std::size_t side = 0; side < 2; ++side) {
            consumers.push_back(client.session.createConsumer(topic));
            consumers.back().setMessageListener([&](jms::Message&) {
                overlap.pass();
                log.add("x");
            });
            consumers.push_back(client.connection.createSession().createConsumer(meeting));
            consumers.back().setMessageListener([&, side](jms::Message&) {
                arrived[side].open();
                met.add(arrived[1 - side].await() ? "met" : "alone");
            });
        }
        sender.send(topic, numbers(20));
        sender.send(meeting, "a");
        client.connection.start();
        QCOMPARE(log.await(40).count('x'), 40);
        QVERIFY(!overlap.happened());
        QCOMPARE(met.await(2), "met met");
    }

    void j024_aSessionWithListenersBelongsToOneDeliveryThread() {
        const jms::Topic topic = provider_.topic();
        Log log;
        std::vector<std::thread::id> threads;
        const Client client{provider_.factory()};
        const auto listener = [&](const jms::Message& message) {
            threads.push_back(std::this_thread::get_id());
            log.add(label(message));
        };
        const jms::MessageConsumer one = client.session.createConsumer(topic),
                                   two = client.session.createConsumer(topic);
        one.setMessageListener(listener);
        two.setMessageListener(listener);
        VERIFY_THROWS(IllegalStateException, one.receiveNoWait());
        Client{provider_.factory()}.send(topic, "a b");
        QCOMPARE(sorted(log.await(4)), "a a b b");
        QCOMPARE(std::ranges::count(threads, threads.front()), 4);
        QVERIFY(threads.front() != std::this_thread::get_id());
    }

    void j025_theDefaultSessionAcknowledgesAutomatically() {
        const jms::Connection connection = provider_.factory().createConnection();
        QVERIFY(!connection.createSession().getTransacted());
        QCOMPARE(connection.createSession().getAcknowledgeMode(), SessionMode::AutoAcknowledge);
        const jms::Session transacted = connection.createSession(true, SessionMode::ClientAcknowledge);
        QVERIFY(transacted.getTransacted());
        QCOMPARE(transacted.getAcknowledgeMode(), SessionMode::Transacted);
        QCOMPARE(connection.createSession(false, SessionMode::DupsOkAcknowledge).getAcknowledgeMode(),
                 SessionMode::DupsOkAcknowledge);
    }

    void j026_receiveWaitsWithoutLimitForATimeOrNotAtAll() {
        const jms::Queue queue = provider_.queue();
        const Client client{provider_.factory()}, sender{provider_.factory()};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue);
        QVERIFY(!consumer.receiveNoWait());
        QVERIFY(!consumer.receive(0s)); // JMS would wait here
        QVERIFY(!consumer.receive(-1s));
        const auto before = std::chrono::steady_clock::now();
        QVERIFY(!consumer.receive(moment));
        QVERIFY(std::chrono::steady_clock::now() - before >= moment);

        QString got;
        Task receiving{[&] { got = label(consumer.receive().value()); }};
        QVERIFY(!receiving.finishes(moment));
        sender.send(queue, "a b");
        QVERIFY(receiving.finishes());
        QCOMPARE(got, "a");
        QCOMPARE(label(consumer.receiveNoWait().value()), "b");
    }

    void j027_aQueueKeepsMessagesAndGivesEachToOneConsumer() {
        const jms::Queue queue = provider_.queue();
        Log log;
        Client{provider_.factory()}.send(queue, numbers(50));
        const Client first{provider_.factory()}, second{provider_.factory()};
        const jms::MessageConsumer one = first.session.createConsumer(queue),
                                   two = second.session.createConsumer(queue);
        one.setMessageListener(log.listener());
        two.setMessageListener(log.listener());
        log.await(50);
        first.connection.close();
        second.connection.close();
        QCOMPARE(sorted(log.entries()), numbers(50));
        QCOMPARE(drain(provider_.factory(), queue), "");
    }

    void j028_oneSessionsMessagesArriveInOrder() {
        for (const jms::Destination& destination :
             std::vector<jms::Destination>{provider_.queue(), provider_.topic()}) {
            for (const DeliveryMode mode : {DeliveryMode::Persistent, DeliveryMode::NonPersistent}) {
                const Client client{provider_.factory()}, sender{provider_.factory()};
                const jms::MessageConsumer consumer = client.session.createConsumer(destination);
                const std::array producers{sender.session.createProducer(destination),
                                           sender.session.createProducer(destination)};
                for (std::size_t number = 0; number < 100; ++number) {
                    producers[number % 2].send(jms::TextMessage{std::to_string(number)}, mode, 4, 0s);
                }
                QCOMPARE(next(consumer, 100), numbers(100));
            }
        }
    }

    void j029_theFormOfSendMustFitTheProducer() {
        const jms::Queue queue = provider_.queue();
        const Client client{provider_.factory()};
        const jms::MessageProducer bound = client.session.createProducer(queue), free = client.session.createProducer();
        QVERIFY(bound.getDestination() == queue);
        QVERIFY(!free.getDestination());
        VERIFY_THROWS(UnsupportedOperationException, bound.send(queue, jms::TextMessage{"no"}));
        VERIFY_THROWS(UnsupportedOperationException, free.send(jms::TextMessage{"no"}));
        bound.send(jms::TextMessage{"a"});
        free.send(queue, jms::TextMessage{"b"});
        QCOMPARE(drain(provider_.factory(), queue), "a b");
    }

    void j030_optionsGivenToASendApplyToItAlone() {
        const jms::Queue queue = provider_.queue();
        const Client client{provider_.factory()};
        const jms::MessageProducer producer = client.session.createProducer(queue);
        const jms::MessageConsumer consumer = client.session.createConsumer(queue);
        producer.send(jms::Message{}, DeliveryMode::NonPersistent, 7, 1h);
        const jms::Message special = take(consumer);
        QCOMPARE(special.getJMSDeliveryMode(), DeliveryMode::NonPersistent);
        QCOMPARE(special.getJMSPriority(), 7);
        QVERIFY(special.getJMSExpiration() > now());

        QCOMPARE(producer.getDeliveryMode(), DeliveryMode::Persistent);
        QCOMPARE(producer.getPriority(), 4);
        QVERIFY(producer.getTimeToLive() == 0s && producer.getDeliveryDelay() == 0s);
        producer.send(jms::Message{});
        const jms::Message usual = take(consumer);
        QCOMPARE(usual.getJMSDeliveryMode(), DeliveryMode::Persistent);
        QCOMPARE(usual.getJMSPriority(), 4);
        QVERIFY(usual.getJMSExpiration() == jms::Timestamp{});
    }

    void j031_persistentMessagesSurviveARestartExactlyOnce() {
        const jms::Queue queue = provider_.queue(), fleeting = provider_.queue();
        const jms::Topic topic = provider_.topic();
        {
            const Client client{provider_.factoryWithClientId("j31")};
            client.session.createDurableConsumer(topic, "kept").close();
            client.session.createProducer(fleeting).send(jms::TextMessage{"n"}, DeliveryMode::NonPersistent, 4, 0s);
            client.send(queue, "a b");
            client.send(topic, "c d");
        }
        for (const bool isFirst : {true, false}) {
            provider_.restart();
            const Client client{provider_.factoryWithClientId("j31")};
            QCOMPARE(drain(client.session.createConsumer(queue)), isFirst ? "a b" : "");
            QCOMPARE(drain(client.session.createDurableConsumer(topic, "kept")), isFirst ? "c d" : "");
            QVERIFY(drain(client.session.createConsumer(fleeting)).count('n') <= (isFirst ? 1 : 0));
        }
    }

    void j032_aMessageCanBeChangedAndSentAgainByAnySession() {
        const jms::Queue queue = provider_.queue();
        const Client maker{provider_.factory(), SessionMode::Transacted}, other{provider_.factory()};
        jms::TextMessage message = maker.session.createTextMessage("a");
        message.setIntProperty("n", 1);
        maker.session.createProducer(queue).send(message);
        message.setText("b");
        message.setIntProperty("n", 2);
        maker.session.commit();
        other.session.createProducer(queue).send(message);
        const jms::MessageConsumer consumer = other.session.createConsumer(queue);
        const jms::Message first = take(consumer), second = take(consumer);
        QCOMPARE(label(first) + label(second), "ab");
        QCOMPARE(first.getIntProperty("n"), 1);
        QCOMPARE(second.getIntProperty("n"), 2);
    }
};

QTEST_GUILESS_MAIN(SessionTest)
#include "session_test.moc"
