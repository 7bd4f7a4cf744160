// readyDescriptor(), handleNext() and receiveBatch().
#include "kit/kit.hpp"

#include <poll.h>

using namespace kit;

namespace {

bool isReadable(int descriptor, std::chrono::milliseconds limit = patience) {
    pollfd wanted{descriptor, POLLIN, 0};
    return poll(&wanted, 1, static_cast<int>(limit.count())) == 1;
}

/// As an event loop gets them.
QString whenReady(const jms::MessageConsumer& consumer, int count) {
    QStringList labels;
    while (labels.size() < count && isReadable(consumer.readyDescriptor())) {
        const std::optional<jms::Message> message = consumer.receiveNoWait();
        labels << (message ? label(*message) : "nothing");
    }
    return labels.join(' ');
}

QString labelsOf(const std::vector<jms::Message>& batch) {
    QStringList labels;
    std::ranges::transform(batch, std::back_inserter(labels), label);
    return labels.join(' ');
}

} // namespace

class EventLoopTest : public QObject {
    Q_OBJECT

    std::optional<Provider> provider_;
    jms::Queue queue_;

    static void withAndWithoutReadAhead() {
        QTest::addColumn<bool>("readsAhead");
        QTest::newRow("one by one") << false;
        QTest::newRow("read ahead") << true;
    }
    jms::Queue source() const {
        QFETCH(bool, readsAhead);
        jms::Queue queue = queue_;
        queue.setProperty("READAHEADALLOWED", readsAhead ? "YES" : "NO");
        return queue;
    }

private slots:
    void init() { queue_ = provider_.emplace().queue(); }

    void theDescriptorIsReadableJustWhileAMessageWaits_data() { withAndWithoutReadAhead(); }
    void theDescriptorIsReadableJustWhileAMessageWaits() {
        const Client client{provider_->factory()};
        const jms::MessageConsumer consumer = client.session.createConsumer(source());
        const int descriptor = consumer.readyDescriptor();
        QVERIFY(!isReadable(descriptor, moment));
        QVERIFY(!consumer.receiveNoWait());
        client.send(queue_, numbers(50));
        QVERIFY(isReadable(descriptor) && isReadable(descriptor, 0ms));
        QCOMPARE(whenReady(consumer, 50), numbers(50));
        QVERIFY(!isReadable(descriptor, 0ms));
        QVERIFY(!consumer.receive(moment)); // A wait that runs out must leave the request standing.
        Client{provider_->factory()}.send(queue_, "later");
        QCOMPARE(whenReady(consumer, 1), "later");
        QCOMPARE(consumer.readyDescriptor(), descriptor);
    }

    void aTopicHasOneToo() {
        const Client client{provider_->factory()};
        const jms::Topic topic = provider_->topic();
        const jms::MessageConsumer consumer = client.session.createConsumer(topic);
        consumer.readyDescriptor();
        Client{provider_->factory()}.send(topic, "a b c");
        QCOMPARE(whenReady(consumer, 3), "a b c");
    }

    void itFollowsStopAndStart() {
        const Client client{provider_->factory()};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        client.send(queue_, "a");
        QVERIFY(isReadable(consumer.readyDescriptor()));
        client.connection.stop();
        QVERIFY(!isReadable(consumer.readyDescriptor(), 0ms));
        client.connection.start();
        QCOMPARE(whenReady(consumer, 1), "a");
    }

    void aFailureOrACloseMakesItReadable() {
        const Client client{provider_->factory()};
        const jms::MessageConsumer closed = client.connection.createSession().createConsumer(queue_);
        const jms::MessageConsumer broken = client.session.createConsumer(queue_);
        const std::array descriptors{closed.readyDescriptor(), broken.readyDescriptor()};
        closed.close();
        QVERIFY(isReadable(descriptors[0], 0ms));
        QVERIFY(!isReadable(descriptors[1], 0ms));
        provider_->restart();
        for (int time = 0; time < 2; ++time) {
            QVERIFY(isReadable(descriptors[1]));
            VERIFY_THROWS(JMSException, broken.receiveNoWait());
        }
    }

    void aCommitLeavesTheMessageThatIsOnlyReady_data() { withAndWithoutReadAhead(); }
    void aCommitLeavesTheMessageThatIsOnlyReady() {
        const Client client{provider_->factory(), SessionMode::Transacted};
        const jms::MessageConsumer consumer = client.session.createConsumer(source());
        if (Provider::isStandard()) {
            VERIFY_THROWS(JMSException, consumer.readyDescriptor());
            return;
        }
        Client{provider_->factory()}.send(queue_, "a b c");
        QCOMPARE(whenReady(consumer, 1), "a");
        client.session.rollback();
        QCOMPARE(whenReady(consumer, 1), "a*");
        QVERIFY(isReadable(consumer.readyDescriptor()));
        client.session.commit();
        client.connection.close();
        QCOMPARE(drain(provider_->factory(), queue_).remove('*'), "b c");
    }

    void itExcludesAListener() {
        const Client client{provider_->factory()};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        consumer.setMessageListener([](const jms::Message&) {});
        VERIFY_THROWS(IllegalStateException, consumer.readyDescriptor());
        consumer.setMessageListener(nullptr);
        consumer.readyDescriptor();
        VERIFY_THROWS(IllegalStateException, consumer.setMessageListener([](const jms::Message&) {}));
    }

    void aHandlerThatThrowsGetsItsMessageAgain_data() { withAndWithoutReadAhead(); }
    void aHandlerThatThrowsGetsItsMessageAgain() {
        const Client client{provider_->factory()};
        const jms::MessageConsumer consumer = client.session.createConsumer(source());
        client.send(queue_, "a b");
        QStringList seen;
        const auto handler = [&](const jms::Message& message) {
            if (seen << label(message); seen.back() == "a") {
                throw std::range_error{"not yet"};
            }
        };
        QVERIFY(isReadable(consumer.readyDescriptor()));
        QVERIFY_THROWS_EXCEPTION(std::range_error, consumer.handleNext(handler));
        while (seen.size() < 3 && isReadable(consumer.readyDescriptor())) {
            consumer.handleNext(handler);
        }
        QCOMPARE(seen.join(' ').remove('*'), "a a b");
        QCOMPARE(seen[1], "a*");
        QVERIFY(!consumer.handleNext(handler, moment));
        client.connection.close();
        QCOMPARE(drain(provider_->factory(), queue_), "");
    }

    void aMessageIsNotAcknowledgedWhileItsHandlerRuns() {
        const Client client{provider_->factory()};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        client.send(queue_, "a");
        QString nested;
        const auto closing = [&](const jms::Message&) {
            nested = attempt([&] { consumer.handleNext([](const jms::Message&) {}); });
            client.connection.close();
        };
        QVERIFY(consumer.handleNext(closing, patience));
        QCOMPARE(nested, "refused");
        QCOMPARE(drain(provider_->factory(), queue_).remove('*'), "a");
    }

    void aCloseWaitsForAHandlerOnAnotherThread() {
        const Client client{provider_->factory()};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        const jms::Queue answers = provider_->queue();
        client.send(queue_, "a");
        Gate entered, released;
        const auto handler = [&](const jms::Message&) {
            entered.open();
            released.await();
            client.send(answers, "done");
        };
        Task loop{[&] { consumer.handleNext(handler, patience); }};
        QVERIFY(entered.await());
        Task closing{[&] { client.connection.close(); }};
        const bool wasEarly = closing.finishes(moment);
        released.open();
        QVERIFY(loop.finishes() && closing.finishes() && !wasEarly);
        QCOMPARE(drain(provider_->factory(), queue_) + drain(provider_->factory(), answers), "done");
    }

    void aBatchHasWhatWaitsUpToItsLimit_data() { withAndWithoutReadAhead(); }
    void aBatchHasWhatWaitsUpToItsLimit() {
        const Client client{provider_->factory()};
        const Client sender{provider_->factory(), SessionMode::Transacted};
        sender.send(queue_, numbers(300) + " x y");
        sender.session.commit();
        const jms::MessageConsumer consumer = client.session.createConsumer(source());
        QCOMPARE(labelsOf(consumer.receiveBatch(300, patience)), numbers(300));
        QCOMPARE(labelsOf(consumer.receiveBatch(300, patience)), "x y");
        QCOMPARE(labelsOf(consumer.receiveBatch(300, 0s)), "");
        QCOMPARE(labelsOf(consumer.receiveBatch(300, moment)), "");
        VERIFY_THROWS(IllegalArgumentException, consumer.receiveBatch(0, moment));
        client.connection.close();
        QCOMPARE(drain(provider_->factory(), queue_), "");
    }

    void aBatchWaitsForItsFirstMessageOrAClose() {
        const Client client{provider_->factory()};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        Log log;
        Task receiver{[&] {
            log.add(labelsOf(consumer.receiveBatch(10, 2 * patience)));
            attempt([&] { log.add(labelsOf(consumer.receiveBatch(10, 2 * patience))); });
        }};
        QVERIFY(!receiver.finishes(moment));
        Client{provider_->factory()}.send(queue_, "a");
        QCOMPARE(log.await(1), "a");
        consumer.close();
        QVERIFY(receiver.finishes());
    }

    void aBatchWithoutReadAheadLeavesTheRestToOthers() {
        const Client client{provider_->factory(), SessionMode::Transacted};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        Client{provider_->factory()}.send(queue_, "a b c d e");
        QCOMPARE(labelsOf(consumer.receiveBatch(3, patience)), "a b c");
        QCOMPARE(drain(provider_->factory(), queue_), "d e");
        client.session.rollback();
        QCOMPARE(labelsOf(consumer.receiveBatch(9, patience)), "a* b* c*");
    }
};

QTEST_GUILESS_MAIN(EventLoopTest)
#include "event_loop_test.moc"
