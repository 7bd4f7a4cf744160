#include "kit/kit.hpp"

#include <deque>

using namespace kit;

class IndividualTest : public QObject {
    Q_OBJECT

    std::optional<Provider> provider_;
    jms::Queue queue_;
    std::optional<Client> client_;
    jms::MessageConsumer consumer_;

    std::vector<jms::Message> takeAll(const QString& words) const {
        client_->send(queue_, words);
        std::vector<jms::Message> messages(words.split(' ').size());
        std::ranges::generate(messages, [this] { return take(consumer_); });
        return messages;
    }
    /// Artemis may leave out the flag.
    QString leftAfterClose() const {
        client_->connection.close();
        return drain(provider_->factory(), queue_).remove('*');
    }

private slots:
    void init() {
        queue_ = provider_.emplace().queue();
        if (Provider::isStandard()) {
            VERIFY_THROWS(JMSException, Client(provider_->factory(), SessionMode::IndividualAcknowledge));
            QSKIP("MQ has no such mode");
        }
        consumer_ =
            client_.emplace(provider_->factory(), SessionMode::IndividualAcknowledge).session.createConsumer(queue_);
    }
    void cleanup() {
        consumer_ = {};
        client_.reset();
    }

    void onlyTheAcknowledgedAreGone() {
        const std::vector<jms::Message> messages = takeAll("a b c d");
        messages[2].acknowledge();
        messages[0].acknowledge();
        messages[0].acknowledge();
        VERIFY_THROWS(IllegalStateException, messages[0].reject());
        VERIFY_THROWS(IllegalStateException, client_->session.acknowledge());
        QCOMPARE(leftAfterClose(), "b d");
        VERIFY_THROWS(IllegalStateException, messages[1].acknowledge());
    }

    void anAcknowledgementOutlastsARestart() {
        takeAll("a b c")[1].acknowledge();
        provider_->restart();
        QCOMPARE(leftAfterClose(), "a c");
    }

    void aRejectedMessageComesAgainAlone() {
        const std::vector<jms::Message> messages = takeAll("a b c");
        messages[1].reject();
        VERIFY_THROWS(IllegalStateException, messages[1].acknowledge());
        const jms::Message again = take(consumer_);
        QCOMPARE(label(again), "b*");
        again.acknowledge();
        messages[2].acknowledge();
        QCOMPARE(leftAfterClose(), "a");
    }

    void aCopyFromBeforeARecoveryCannotAcknowledge() {
        const std::vector<jms::Message> messages = takeAll("a b");
        messages[0].acknowledge();
        client_->session.recover();
        QCOMPARE(next(consumer_), "b*");
        VERIFY_THROWS(TransactionRolledBackException, messages[1].acknowledge());
        messages[1].reject();
        QCOMPARE(drain(consumer_), "");
        QCOMPARE(leftAfterClose(), "b");
    }

    void aMessageOutlivesItsConsumer() {
        const std::vector<jms::Message> messages = takeAll("a b");
        consumer_.close();
        if (Provider::isArtemis()) {
            VERIFY_THROWS(TransactionRolledBackException, messages[1].acknowledge());
            QCOMPARE(leftAfterClose(), "a b");
        } else {
            messages[1].acknowledge();
            QCOMPARE(leftAfterClose(), "a");
        }
    }

    void aListenerThatThrowsGivesBackOnlyItsOwnMessage() {
        Log log;
        client_->connection.setExceptionListener([](const jms::JMSException&) {});
        consumer_.setMessageListener([&](const jms::Message& message) {
            if (label(message) == "b*") {
                message.acknowledge();
            }
            log.add(label(message));
            if (label(message) == "b") {
                throw std::runtime_error{"once"};
            }
        });
        client_->send(queue_, "a b");
        QCOMPARE(log.await(3), "a b b*");
        QCOMPARE(leftAfterClose(), "a");
    }

    void threadsAcknowledgeWhileAReceiveWaits() {
        const std::vector<jms::Message> messages = takeAll(numbers(200));
        Task waiting{[&] { take(consumer_).acknowledge(); }};
        std::deque<Task> workers;
        for (std::size_t first = 0; first < 4; ++first) {
            workers.emplace_back([&, first] {
                for (std::size_t index = first; index < messages.size(); index += 4) {
                    messages[index].acknowledge();
                }
            });
        }
        QVERIFY(std::ranges::all_of(workers, [](Task& worker) { return worker.finishes(); }));
        Client{provider_->factory()}.send(queue_, "last");
        QVERIFY(waiting.finishes());
        QCOMPARE(leftAfterClose(), "");
    }

    void otherModesCannotRejectAlone() {
        const Client other{provider_->factory(), SessionMode::ClientAcknowledge};
        VERIFY_THROWS(IllegalStateException, other.echo(provider_->queue(), jms::TextMessage{"a"}).reject());
    }
};

QTEST_GUILESS_MAIN(IndividualTest)
#include "individual_test.moc"
