#include <orchard/asio.hpp>
#include <orchard/broker.hpp>
#include <support/proxy.hpp>
#include <support/wait.hpp>

#include <QTest>

#include <asio/experimental/awaitable_operators.hpp>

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

/// Gives each receive a timeout so short that the two often end together.
asio::awaitable<void> receiveWithTimeouts(jms::AsyncConsumer& consumer, int& received, int& timeouts) {
    using namespace asio::experimental::awaitable_operators;
    asio::steady_timer timer{co_await asio::this_coro::executor};
    for (int round = 0;; ++round) {
        timer.expires_after(std::chrono::microseconds{round % 50});
        const auto outcome =
            co_await (consumer.asyncReceive(asio::use_awaitable) || timer.async_wait(asio::use_awaitable));
        if (outcome.index() == 1) {
            ++timeouts;
        } else if (std::get<0>(outcome).getBody<std::string>() == "end") {
            co_return;
        } else {
            ++received;
        }
    }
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

    void aReceiveThatRacesATimerLosesNoMessage() {
        broker_->runMqsc("ALTER QLOCAL(Q) MAXDEPTH(5000)");
        const jms::JMSContext context = broker_->connectionFactory().createContext(jms::SessionMode::Transacted);
        for (int number = 0; number <= 2000; ++number) {
            context.createProducer().send(queue_, number < 2000 ? "a" : "end");
        }
        context.commit();
        jms::AsyncConsumer consumer = makeConsumer();
        int received = 0;
        int timeouts = 0;
        asio::co_spawn(*loop_, receiveWithTimeouts(consumer, received, timeouts), asio::detached);
        loop_->run_for(patience);
        QCOMPARE(received, 2000);
        QVERIFY(timeouts > 0);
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
