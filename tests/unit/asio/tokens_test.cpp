#include <orchard/asio.hpp>
#include <orchard/broker.hpp>
#include <support/proxy.hpp>
#include <support/wait.hpp>

#include <QTest>

namespace jms = orchard::jms;
using namespace orchard::test;

namespace {

/// The body, or what has gone wrong.
std::string describe(const std::exception_ptr& failure, const jms::Message& message) try {
    failure ? std::rethrow_exception(failure) : void();
    return message.getBody<std::string>();
} catch (const jms::JMSException& error) {
    return std::to_string(error.reason());
} catch (const asio::system_error& error) {
    return error.code() == asio::error::operation_aborted ? "aborted" : error.what();
}

asio::awaitable<void> echo(jms::AsyncProducer& producer, jms::AsyncConsumer& consumer, std::string& log) {
    for (const char* text : {"a", "b"}) {
        const jms::TextMessage message{text};
        co_await producer.asyncSend(message, asio::use_awaitable);
    }
    while (log.size() < 2) {
        const std::vector<jms::Message> batch = co_await consumer.asyncReceiveBatch(5, asio::use_awaitable);
        for (const jms::Message& message : batch) {
            log += message.getBody<std::string>();
        }
    }
    co_await consumer.asyncReceive(asio::use_awaitable);
}

} // namespace

class TokensTest : public QObject {
    Q_OBJECT

    jms::Session newSession(const jms::ConnectionFactory& factory) const {
        const jms::Connection connection = factory.createConnection();
        connection.start();
        return connection.createSession();
    }
    jms::AsyncConsumer makeConsumer() {
        return {loop_->get_executor(), newSession(broker_->connectionFactory()).createConsumer(queue_)};
    }
    auto logging() {
        return [this](const std::exception_ptr& failure, const jms::Message& message) {
            log_ += describe(failure, message) + ' ';
        };
    }
    [[nodiscard]] bool logBecomes(const std::string& text) {
        loop_->restart();
        while (log_.size() < text.size() && loop_->run_one_for(patience) > 0) {
        }
        return QTest::qCompare(log_, text, "log", "text", __FILE__, __LINE__);
    }

    std::optional<orchard::EmbeddedBroker> broker_;
    std::optional<asio::io_context> loop_;
    const jms::Queue queue_{"Q"};
    std::string log_;

private slots:
    void init() {
        broker_.emplace().runMqsc("DEFINE QLOCAL(Q) MAXDEPTH(2)");
        loop_.emplace();
        log_.clear();
    }
    void cleanup() { loop_.reset(); }

    void aCoroutineSendsReceivesAndIsCancelled() {
        jms::AsyncConsumer consumer = makeConsumer();
        jms::AsyncProducer producer{loop_->get_executor(),
                                    newSession(broker_->connectionFactory()).createProducer(queue_)};
        asio::cancellation_signal stop;
        asio::co_spawn(*loop_, echo(producer, consumer, log_),
                       asio::bind_cancellation_slot(
                           stop.slot(), [this](const std::exception_ptr& end) { log_ += describe(end, {}); }));
        QVERIFY(logBecomes("ab"));
        stop.emit(asio::cancellation_type::terminal);
        QVERIFY(logBecomes("ababorted"));
    }

    void aCancelledReceiveTakesNoMessage() {
        jms::AsyncConsumer consumer = makeConsumer();
        broker_->connectionFactory().createContext().createProducer().send(queue_, "a");
        asio::cancellation_signal stop;
        consumer.asyncReceive(asio::bind_cancellation_slot(stop.slot(), logging()));
        stop.emit(asio::cancellation_type::total);
        QVERIFY(logBecomes("aborted "));
        consumer.asyncReceive(logging());
        consumer.cancel();
        consumer.asyncReceive(logging());
        QVERIFY(logBecomes("aborted aborted a "));
    }

    void aFailureEndsAReceiveAndDestructionDoesToo() {
        makeConsumer().asyncReceive(logging());
        jms::AsyncConsumer consumer = makeConsumer();
        consumer.asyncReceive(logging());
        loop_->poll();
        broker_.reset();
        QVERIFY(logBecomes("aborted 2009 "));
    }

    void sendsCompleteInOrderWithTheirOwnErrors() {
        jms::AsyncProducer producer{loop_->get_executor(), newSession(broker_->connectionFactory()).createProducer()};
        producer.asyncSend(jms::Queue{"ABSENT"}, jms::TextMessage{"x"}, logging());
        for (const char* text : {"a", "b", "c"}) {
            producer.asyncSend(queue_, jms::TextMessage{text}, logging());
        }
        QVERIFY(logBecomes("2085 a b 2053 "));
    }

    void aSendThatWaitsCanBeCancelledAndOutliveItsLoop() {
        Proxy proxy{broker_->port()};
        const jms::MessageProducer plain =
            newSession(proxy.through(broker_->connectionFactory())).createProducer(queue_);
        {
            jms::AsyncProducer producer{loop_->get_executor(), plain};
            asio::cancellation_signal stop;
            proxy.stall();
            producer.asyncSend(jms::TextMessage{"a"}, asio::bind_cancellation_slot(stop.slot(), logging()));
            QVERIFY(waitUntil([&] { return proxy.heldBack(Proxy::Way::ToBroker) > 0; }));
            stop.emit(asio::cancellation_type::terminal);
            QVERIFY(logBecomes("aborted "));
        }
        loop_.reset();
        proxy.resume();
        plain.close();
        QCOMPARE(broker_->connectionFactory().createContext().createConsumer(queue_).receiveBodyNoWait<std::string>(),
                 "a");
    }
};

QTEST_GUILESS_MAIN(TokensTest)
#include "tokens_test.moc"
