#include "kit/kit.hpp"

using namespace kit;

namespace {

std::vector<jms::Destination> temporaries(const jms::Session& session) {
    return {session.createTemporaryQueue(), session.createTemporaryTopic()};
}

void removeTemporary(const jms::Destination& destination) {
    destination.is<jms::Queue>() ? destination.as<jms::TemporaryQueue>().remove()
                                 : destination.as<jms::TemporaryTopic>().remove();
}

QString browse(const jms::QueueBrowser& browser) {
    QStringList labels;
    for (const jms::Message& message : browser) {
        labels += label(message);
    }
    return labels.join(' ');
}

} // namespace

class DestinationTest : public QObject {
    Q_OBJECT

    Provider provider_;

private slots:
    void j126_aTemporaryDestinationBelongsToItsConnection() {
        const Client owner{provider_.factory()}, other{provider_.factory()};
        const jms::Session maker = owner.connection.createSession();
        const std::vector<jms::Destination> made = temporaries(maker), more = temporaries(maker),
                                            foreign = temporaries(other.session);
        maker.close();
        for (std::size_t kind = 0; kind < made.size(); ++kind) {
            QVERIFY(made[kind] != more[kind] && made[kind] != foreign[kind]);
            const jms::MessageConsumer consumer = owner.session.createConsumer(made[kind]);
            other.send(made[kind], "a");
            QCOMPARE(drain(consumer), "a");
        }
        owner.connection.close();
        VERIFY_THROWS(InvalidDestinationException, other.send(made.front(), "late"));
    }

    void j127_othersCanSendToATemporaryDestinationButNotConsume() {
        const jms::Queue requests = provider_.queue();
        const Client owner{provider_.factory()}, replier{provider_.factory()};
        for (const jms::Destination& temporary : temporaries(owner.session)) {
            const jms::MessageConsumer replies = owner.connection.createSession().createConsumer(temporary);
            jms::Message request;
            request.setJMSReplyTo(temporary);
            owner.session.createProducer(requests).send(request);
            const jms::Destination replyTo = take(replier.session.createConsumer(requests)).getJMSReplyTo().value();
            QVERIFY(replyTo == temporary);
            QVERIFY(replyTo.is<jms::TemporaryQueue>() || replyTo.is<jms::TemporaryTopic>());
            VERIFY_THROWS(JMSException, replier.session.createConsumer(replyTo));
            VERIFY_THROWS(JMSException, replier.session.createConsumer(temporary));
            replier.send(replyTo, "reply");
            QCOMPARE(drain(replies), "reply");
        }
    }

    void j128_aTemporaryDestinationIsRemovedOnlyWithoutConsumers() {
        const Client client{provider_.factory()};
        for (const jms::Destination& temporary : temporaries(client.session)) {
            const jms::MessageConsumer consumer = client.session.createConsumer(temporary);
            client.send(temporary, "unread");
            VERIFY_THROWS(JMSException, removeTemporary(temporary));
            consumer.close();
            removeTemporary(temporary);
            VERIFY_THROWS(InvalidDestinationException, client.session.createConsumer(temporary));
            VERIFY_THROWS(InvalidDestinationException, client.send(temporary, "late"));
        }
    }

    void j129_aBrowserShowsMessagesInOrderAndRemovesNone() {
        const jms::Queue queue = provider_.queue();
        const Client client{provider_.factory()};
        client.send(queue, "a b");
        client.session.createProducer(queue).send(jms::TextMessage{"urgent"}, DeliveryMode::Persistent, 9, 0s);
        const jms::QueueBrowser browser = client.session.createBrowser(queue);
        QVERIFY(browser.getQueue() == queue);
        const QString shown = browse(browser);
        QCOMPARE(sorted(shown), "a b urgent");
        QCOMPARE(browse(browser), shown);
        QCOMPARE(browse(client.session.createBrowser(queue, "JMSPriority = 4")), "a b");
        QCOMPARE(drain(client.session.createConsumer(queue)), shown);
        QCOMPARE(browse(browser), "");
    }

    void j130_aBrowserShowsNothingBeforeItsDeliveryTime() {
        const jms::Queue queue = provider_.queue();
        const Client client{provider_.factory()};
        const jms::MessageProducer producer = client.session.createProducer(queue);
        producer.setDeliveryDelay(1h);
        producer.send(jms::TextMessage{"late"});
        producer.setDeliveryDelay(moment);
        producer.send(jms::TextMessage{"soon"});
        QTRY_COMPARE_WITH_TIMEOUT(browse(client.session.createBrowser(queue)), "soon", 30'000);
    }

    void j131_errorsShareABaseWithTextCodeAndCause() {
        static_assert(std::is_base_of_v<jms::JMSException, jms::InvalidDestinationException>);
        try {
            Client{provider_.factory()}.send(provider_.missingQueue(), "a");
            QFAIL("nothing was thrown");
        } catch (const jms::JMSException& error) {
            QVERIFY(QString(error.what()).contains(provider_.missingQueue().getQueueName().c_str()));
            QVERIFY(!error.getErrorCode().empty());
        }
        const std::exception_ptr cause = std::make_exception_ptr(std::runtime_error("cause"));
        QVERIFY(jms::JMSException("effect", 0, cause).getLinkedException() == cause);
    }

    void j132_anInvalidOrFullDestinationIsRefused() {
        const Client client{provider_.factory()};
        for (const jms::Queue& invalid : {provider_.missingQueue(), jms::Queue{}}) {
            VERIFY_THROWS(InvalidDestinationException, client.session.createProducer(invalid));
            VERIFY_THROWS(InvalidDestinationException, client.session.createProducer().send(invalid, jms::Message{}));
            VERIFY_THROWS(InvalidDestinationException, client.session.createConsumer(invalid));
            VERIFY_THROWS(InvalidDestinationException, client.session.createBrowser(invalid));
        }
        VERIFY_THROWS(ResourceAllocationException, client.send(provider_.fullQueue(), "a"));
    }
};

QTEST_GUILESS_MAIN(DestinationTest)
#include "destination_test.moc"
