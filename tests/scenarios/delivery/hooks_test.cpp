#include "site.hpp"

using namespace kit;

class HooksTest : public QObject {
    Q_OBJECT

    std::optional<Site> site_;
    const jms::Queue queue_{"Q"};

private slots:
    void init() { site_.emplace().broker.runMqsc("DEFINE QLOCAL(Q) MAXDEPTH(2)"); }

    void countersCoverAllSessionsAndOutlastTheClose() {
        const Client client{site_->factory()};
        client.send(queue_, "a b");
        VERIFY_THROWS(ResourceAllocationException, client.send(queue_, "c"));
        const jms::MessageConsumer consumer = client.connection.createSession().createConsumer(queue_);
        QVERIFY_THROWS_EXCEPTION(std::range_error,
                                 consumer.handleNext([](auto&) { throw std::range_error{""}; }, patience));
        QCOMPARE(drain(consumer), "a* b");
        client.connection.close();
        const auto [sent, sendFailures, received, redelivered, handlerFailures, losses, reconnections] =
            client.connection.getCounters();
        QCOMPARE((QList{sent, sendFailures, received, redelivered, handlerFailures, losses, reconnections}),
                 (QList<std::uint64_t>{2, 1, 3, 1, 1, 0, 0}));
    }

    void aSendHookMayMarkAReceivedMessageAndUseTheSession() {
        const Client client{site_->factory()};
        jms::Message received = client.echo(queue_, jms::TextMessage{"a"});
        std::string id;
        client.connection.setHooks(
            {.aroundSend = [&](jms::Message& message, const jms::Destination& to, const auto& proceed) {
                message.setStringProperty("to", client.session.createQueue(to.toString()).getQueueName());
                proceed();
                id = message.getJMSMessageID();
            }});
        const jms::Message forwarded = client.echo(queue_, received);
        QCOMPARE(forwarded.getStringProperty("to"), "Q");
        QCOMPARE(forwarded.getJMSMessageID(), id);
        VERIFY_THROWS(MessageNotWriteableException, received.setStringProperty("later", "x"));
    }

    void aHookCannotSkipASendOrHideItsFailure() {
        const Client client{site_->factory()};
        client.connection.setHooks({.aroundSend = [](auto&, const auto&, const auto&) {}});
        VERIFY_THROWS(IllegalStateException, client.send(queue_, "a"));
        client.connection.setHooks({.aroundSend = [](auto&, const auto&, const auto& proceed) { attempt(proceed); }});
        VERIFY_THROWS(ResourceAllocationException, client.send(queue_, "a b c"));
        QCOMPARE(site_->browse("Q"), "a b");
    }

    void aHookCannotHideAListenersFailure() {
        const Client client = site_->clone();
        Log log;
        client.connection.setHooks({.aroundHandling = [&](const jms::Message& message, const auto& proceed) {
            log.add(label(message) + ":" + attempt(proceed));
        }});
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        consumer.setMessageListener([](const jms::Message& message) {
            if (!message.getJMSRedelivered()) {
                throw jms::IllegalStateException{"once"};
            }
        });
        site_->send(queue_, "a");
        QCOMPARE(log.await(2), "a:refused a*:done");
    }
};

QTEST_GUILESS_MAIN(HooksTest)
#include "hooks_test.moc"
