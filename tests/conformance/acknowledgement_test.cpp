#include "kit/kit.hpp"

using namespace kit;

class AcknowledgementTest : public QObject {
    Q_OBJECT

    Provider provider_;

    /// What a listener sees of "a b" when it throws at its first call, and what the exception listener is told.
    void verifyRedeliveredAfterThrow(SessionMode mode) {
        const jms::Queue queue = provider_.queue();
        Log log, errors;
        Client{provider_.factory()}.send(queue, "a b");
        const Client client{provider_.factory(), mode};
        client.connection.setExceptionListener([&](const jms::JMSException& error) { errors.add(error.what()); });
        const jms::MessageConsumer consumer = client.session.createConsumer(queue);
        consumer.setMessageListener([&, calls = 0](const jms::Message& message) mutable {
            log.add(label(message) + QString::number(message.getIntProperty("JMSXDeliveryCount")));
            if (++calls == 1) {
                throw std::runtime_error("sour apple");
            }
        });
        QCOMPARE(log.await(3), "a1 a*2 b1");
        QVERIFY(errors.await(1).contains("sour apple"));
        client.connection.close();
    }

    /// What an automatic session left on a queue. Artemis does not always flag that, so there all counts as flagged.
    QString leftAfterFailure(const jms::Queue& queue) {
        QString labels = drain(provider_.factory(), queue);
        return Provider::isArtemis() && !labels.isEmpty() ? labels.remove('*').replace(" ", "* ") + "*" : labels;
    }

private slots:
    void j033_autoAcknowledgeActsWhenReceiveOrTheListenerReturns() {
        const jms::Queue pulled = provider_.queue(), pushed = provider_.queue();
        Gate entered, release;
        {
            const Client client{provider_.factory()};
            client.send(pulled, "a b");
            client.send(pushed, "c d");
            QCOMPARE(next(client.session.createConsumer(pulled)), "a");
            const jms::MessageConsumer consumer = client.session.createConsumer(pushed);
            consumer.setMessageListener([&](const jms::Message& message) {
                if (label(message) == "d") {
                    entered.open();
                    release.await();
                }
            });
            QVERIFY(entered.await());
            provider_.restart();
            release.open();
        }
        QCOMPARE(drain(provider_.factory(), pulled), "b");
        QCOMPARE(leftAfterFailure(pushed), "d*");
    }

    void j034_afterAFailureOnlyDupsOkRepeatsMoreThanTheLastMessage() {
        const jms::Queue exact = provider_.queue(), lazy = provider_.queue();
        const Client automatic{provider_.factory()}, dupsOk{provider_.factory(), SessionMode::DupsOkAcknowledge};
        automatic.send(exact, "a b c d");
        automatic.send(lazy, "a b c d");
        const jms::MessageConsumer one = automatic.session.createConsumer(exact),
                                   two = dupsOk.session.createConsumer(lazy);
        QCOMPARE(next(one, 3), "a b c");
        QCOMPARE(next(two, 3), "a b c");
        provider_.restart();
        const QString again = leftAfterFailure(exact);
        QVERIFY2(QStringList({"d", "d*", "c* d", "c* d*"}).contains(again), qPrintable(again));
        const QString lazyAgain = leftAfterFailure(lazy);
        QVERIFY2(lazyAgain.contains('d') && QString("a* b* c* d*").contains(lazyAgain), qPrintable(lazyAgain));
    }

    void j035_acknowledgeCoversTheWholeSession() {
        const jms::Queue left = provider_.queue(), right = provider_.queue();
        const Client client{provider_.factory(), SessionMode::ClientAcknowledge};
        client.send(left, "a b c");
        client.send(right, "x y");
        const jms::MessageConsumer one = client.session.createConsumer(left),
                                   two = client.session.createConsumer(right);
        const jms::Message first = take(one);
        QCOMPARE(next(one), "b");
        QCOMPARE(next(two), "x");
        first.acknowledge();
        QCOMPARE(next(two), "y");
        client.connection.close();
        QCOMPARE(drain(provider_.factory(), left), "c");
        QCOMPARE(drain(provider_.factory(), right), "y*");
    }

    void j036_acknowledgeIsIgnoredInOtherModes() {
        for (const SessionMode mode :
             {SessionMode::AutoAcknowledge, SessionMode::DupsOkAcknowledge, SessionMode::Transacted}) {
            const jms::Queue queue = provider_.queue();
            Client{provider_.factory()}.send(queue, "a");
            const Client client{provider_.factory(), mode};
            take(client.session.createConsumer(queue)).acknowledge();
            client.connection.close();
            QCOMPARE(drain(provider_.factory(), queue), mode == SessionMode::Transacted ? "a*" : "");
        }
    }

    void j037_closingAcknowledgesNothing() {
        const jms::Queue queue = provider_.queue();
        const jms::Topic topic = provider_.topic();
        const Client client{provider_.factoryWithClientId("j37"), SessionMode::ClientAcknowledge};
        const jms::MessageConsumer durable = client.session.createDurableConsumer(topic, "s");
        client.send(queue, "a");
        client.send(topic, "b");
        QCOMPARE(next(client.session.createConsumer(queue)), "a");
        QCOMPARE(next(durable), "b");
        client.session.close();
        const jms::Session second = client.connection.createSession(SessionMode::ClientAcknowledge);
        QCOMPARE(drain(second.createConsumer(queue)), "a*");
        QCOMPARE(drain(second.createDurableConsumer(topic, "s")), "b*");
        client.connection.close();
        const Client last{provider_.factoryWithClientId("j37")};
        QCOMPARE(drain(last.session.createConsumer(queue)), "a*");
        QCOMPARE(drain(last.session.createDurableConsumer(topic, "s")), "b*");
    }

    void j038_anAcknowledgedMessageNeverComesAgain() {
        const jms::Queue queue = provider_.queue();
        const Client client{provider_.factory(), SessionMode::ClientAcknowledge};
        client.send(queue, "a b");
        const jms::MessageConsumer consumer = client.session.createConsumer(queue);
        take(consumer).acknowledge();
        client.session.recover();
        QCOMPARE(drain(consumer), "b");
        provider_.restart();
        QCOMPARE(drain(provider_.factory(), queue), "b*");
    }

    void j039_recoverRestartsAtTheOldestUnacknowledgedMessage() {
        for (const jms::Destination& destination :
             std::vector<jms::Destination>{provider_.queue(), provider_.topic()}) {
            const Client client{provider_.factory(), SessionMode::ClientAcknowledge};
            const jms::MessageConsumer consumer = client.session.createConsumer(destination);
            client.send(destination, "a b c d");
            take(consumer).acknowledge();
            QCOMPARE(next(consumer, 2), "b c");
            client.session.recover();
            QCOMPARE(drain(consumer), "b* c* d");
        }
    }

    void j040_recoverIsRefusedInATransaction() {
        const Client client{provider_.factory(), SessionMode::Transacted};
        VERIFY_THROWS(IllegalStateException, client.session.recover());
    }

    void j041_aFirstDeliveryCountsOne() {
        const jms::Message message = Client{provider_.factory()}.echo(provider_.queue(), jms::Message{});
        QVERIFY(!message.getJMSRedelivered());
        QVERIFY(message.getObjectProperty("JMSXDeliveryCount") == jms::Value{std::int32_t{1}});
        QCOMPARE(std::ranges::count(message.getPropertyNames(), "JMSXDeliveryCount"), 1);
    }

    void j042_redeliveryIsFlaggedAndCounted() {
        for (const SessionMode mode : {SessionMode::ClientAcknowledge, SessionMode::Transacted}) {
            const jms::Queue queue = provider_.queue();
            Client{provider_.factory()}.send(queue, "a");
            const Client client{provider_.factory(), mode};
            const jms::MessageConsumer consumer = client.session.createConsumer(queue);
            for (int count = 1; count <= 3; ++count) {
                const jms::Message message = take(consumer);
                QCOMPARE(message.getJMSRedelivered(), count > 1);
                QCOMPARE(message.getIntProperty("JMSXDeliveryCount"), count);
                mode == SessionMode::Transacted ? client.session.rollback() : client.session.recover();
            }
            provider_.restart();
            const jms::Message survivor = take(Client{provider_.factory()}.session.createConsumer(queue));
            QVERIFY(survivor.getJMSRedelivered());
            QVERIFY(survivor.getIntProperty("JMSXDeliveryCount") >= 2);
        }
    }

    void j043_aRedeliveredMessageIsTheOriginal() {
        const jms::Queue queue = provider_.queue();
        const Client client{provider_.factory(), SessionMode::ClientAcknowledge};
        jms::TextMessage sent{"a"};
        sent.setStringProperty("color", "red");
        sent.setJMSType("price");
        jms::Message first = client.echo(queue, sent);
        first.clearBody();
        first.as<jms::TextMessage>().setText("spoilt");
        first.clearProperties();
        first.setJMSType("spoilt");
        client.session.recover();
        const jms::Message again = take(client.session.createConsumer(queue));
        QCOMPARE(label(again), "a*");
        QVERIFY(again.getStringProperty("color") == "red");
        QVERIFY(again.getJMSType() == "price");
        QVERIFY(again.getJMSMessageID() == sent.getJMSMessageID());
        QVERIFY(again.getJMSTimestamp() == sent.getJMSTimestamp());
    }

    void j044_aMessageComesAgainWhenItsListenerThrows() {
        verifyRedeliveredAfterThrow(SessionMode::AutoAcknowledge);
        verifyRedeliveredAfterThrow(SessionMode::DupsOkAcknowledge);
    }

    // JMS would move on to the next message.
    void j045_aListenerThatThrowsAlsoRecoversOrRollsBackItsSession() {
        verifyRedeliveredAfterThrow(SessionMode::ClientAcknowledge);
        verifyRedeliveredAfterThrow(SessionMode::Transacted);
    }

    void j046_nothingSentIsSeenBeforeCommit() {
        for (const jms::Destination& destination :
             std::vector<jms::Destination>{provider_.queue(), provider_.topic()}) {
            const Client client{provider_.factory(), SessionMode::Transacted}, other{provider_.factory()};
            const jms::MessageConsumer consumer = other.session.createConsumer(destination);
            client.send(destination, "a b");
            other.send(destination, "sentinel");
            QCOMPARE(drain(consumer), "sentinel");
            client.session.commit();
            QCOMPARE(drain(consumer), "a b");
        }
    }

    void j047_commitCoversEverySendAndReceiptOfTheSession() {
        const jms::Queue left = provider_.queue(), right = provider_.queue(), out = provider_.queue();
        const jms::Topic topic = provider_.topic();
        const Client client{provider_.factory(), SessionMode::Transacted}, other{provider_.factory()};
        const jms::MessageConsumer subscriber = other.session.createConsumer(topic);
        other.send(left, "a");
        other.send(right, "b");
        QCOMPARE(next(client.session.createConsumer(left)) + next(client.session.createConsumer(right)), "ab");
        client.send(out, "c");
        client.send(topic, "d");
        client.session.commit();
        client.connection.close();
        QCOMPARE(drain(subscriber), "d");
        QCOMPARE(drain(provider_.factory(), out), "c");
        QCOMPARE(drain(provider_.factory(), left) + drain(provider_.factory(), right), "");
    }

    void j048_rollbackDiscardsSendsAndReturnsReceipts() {
        const jms::Queue in = provider_.queue(), out = provider_.queue();
        Client{provider_.factory()}.send(in, "a b c");
        const Client client{provider_.factory(), SessionMode::Transacted};
        const jms::MessageConsumer consumer = client.session.createConsumer(in);
        QCOMPARE(next(consumer, 2), "a b");
        client.send(out, "x");
        client.session.rollback();
        QCOMPARE(drain(consumer), "a* b* c");
        client.session.commit();
        QCOMPARE(drain(provider_.factory(), out), "");
    }

    void j049_eachCommitOrRollbackOpensTheNextTransaction() {
        const jms::Queue queue = provider_.queue();
        const Client client{provider_.factory(), SessionMode::Transacted};
        client.session.commit();
        client.session.rollback();
        for (int number = 0; number < 4; ++number) {
            client.send(queue, QString::number(number));
            number % 2 == 0 ? client.session.commit() : client.session.rollback();
        }
        client.send(queue, "open");
        QCOMPARE(drain(provider_.factory(), queue), "0 2");
    }

    void j050_commitAndRollbackNeedATransactedSession() {
        for (const SessionMode mode :
             {SessionMode::AutoAcknowledge, SessionMode::ClientAcknowledge, SessionMode::DupsOkAcknowledge}) {
            const Client client{provider_.factory(), mode};
            VERIFY_THROWS(IllegalStateException, client.session.commit());
            VERIFY_THROWS(IllegalStateException, client.session.rollback());
        }
    }

    void j051_closingRollsBack() {
        for (const bool wholeConnection : {false, true}) {
            const jms::Queue queue = provider_.queue();
            Client{provider_.factory()}.send(queue, "a");
            const Client client{provider_.factory(), SessionMode::Transacted};
            QCOMPARE(next(client.session.createConsumer(queue)), "a");
            client.send(queue, "b");
            wholeConnection ? client.connection.close() : client.session.close();
            QCOMPARE(drain(provider_.factory(), queue), "a*");
        }
    }

    void j052_aCommitThatRollsBackSaysSo() {
        const jms::Queue queue = provider_.queue();
        Client{provider_.factory()}.send(queue, "a");
        const Client client{provider_.factory(), SessionMode::Transacted};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue);
        QCOMPARE(next(consumer), "a");
        client.send(queue, "b");
        const jms::MessageProducer doomed = client.session.createProducer(provider_.queueThatFailsAtCommit());
        doomed.send(jms::TextMessage{"c"});
        VERIFY_THROWS(TransactionRolledBackException, client.session.commit());
        QCOMPARE(drain(consumer), "a*");
    }
};

QTEST_GUILESS_MAIN(AcknowledgementTest)
#include "acknowledgement_test.moc"
