#pragma once

/// Receives and sends that take Asio's completion tokens. All of it is in this header, so the library needs no Asio.
/// It uses the Asio that was included before it; if there is none, the standalone one if that is installed, else
/// Boost's.
#include <orchard/jms.hpp>

#include <exception>
#include <mutex>
#include <utility>

#include <fcntl.h>

#if defined(ASIO_VERSION) || (!defined(BOOST_ASIO_VERSION) && __has_include(<asio.hpp>))
#include <asio.hpp>
#define ORCHARD_ASIO_VERSION ASIO_VERSION
namespace orchard::jms::detail {
namespace net = ::asio;
using ErrorCode = ::asio::error_code;
using SystemError = ::asio::system_error;
} // namespace orchard::jms::detail
#else
#include <boost/asio.hpp>
#define ORCHARD_ASIO_VERSION BOOST_ASIO_VERSION
namespace orchard::jms::detail {
namespace net = ::boost::asio;
using ErrorCode = ::boost::system::error_code;
using SystemError = ::boost::system::system_error;
} // namespace orchard::jms::detail
#endif

namespace orchard::jms {
namespace detail {

// Cancellation slots came with Asio 1.19, which is in Boost 1.77.
#if ORCHARD_ASIO_VERSION >= 101900
void allowEveryCancellation(auto& operation) {
    operation.reset_cancellation_state(net::enable_total_cancellation());
}
bool isCancelled(auto& operation) {
    return operation.get_cancellation_state().cancelled() != net::cancellation_type::none;
}
#else
void allowEveryCancellation(auto&) {}
bool isCancelled(auto&) {
    return false;
}
#endif

inline std::exception_ptr failureOf(const ErrorCode& error) {
    return std::make_exception_ptr(SystemError{error ? error : ErrorCode{net::error::operation_aborted}});
}

} // namespace detail

/// Receives through a consumer's readyDescriptor(). Like Asio's own objects, it is used by one thread or strand at a
/// time. A receive completes with a std::exception_ptr, which `co_await` throws: a JMSException, or a system_error with
/// operation_aborted. One that is cancelled has taken no message.
class AsyncConsumer {
public:
    AsyncConsumer(const detail::net::any_io_executor& executor, MessageConsumer consumer)
        : state_{std::make_shared<State>(executor, std::move(consumer))} {}
    AsyncConsumer(AsyncConsumer&&) noexcept = default;
    AsyncConsumer& operator=(AsyncConsumer&&) = delete;
    ~AsyncConsumer() { cancel(); }

    /// Completes as void(std::exception_ptr, Message).
    template <class Token>
    auto asyncReceive(Token&& token) {
        return start<Message>([](const MessageConsumer& consumer) { return consumer.receiveNoWait(); },
                              std::forward<Token>(token));
    }

    /// Completes as void(std::exception_ptr, std::vector<Message>), with at least one message.
    template <class Token>
    auto asyncReceiveBatch(std::size_t most, Token&& token) {
        const auto take = [most](const MessageConsumer& consumer) {
            std::vector<Message> batch = consumer.receiveBatch(most, std::chrono::seconds{0});
            return batch.empty() ? std::nullopt : std::optional{std::move(batch)};
        };
        return start<std::vector<Message>>(take, std::forward<Token>(token));
    }

    /// Ends the receives that are under way.
    void cancel() noexcept {
        if (state_) {
            ++state_->cancellations;
            detail::ErrorCode ignored;
            state_->ready.cancel(ignored);
        }
    }

private:
    struct State {
        State(const detail::net::any_io_executor& executor, MessageConsumer given)
            : consumer{std::move(given)}, ready{executor, ::fcntl(consumer.readyDescriptor(), F_DUPFD_CLOEXEC, 0)} {}

        MessageConsumer consumer;
        /// A duplicate, because Asio closes it.
        detail::net::posix::stream_descriptor ready;
        std::uint64_t cancellations = 0;
    };

    template <class Result, class Take>
    struct Receiving {
        std::shared_ptr<State> state;
        Take take;
        std::uint64_t cancellations = state->cancellations;
        bool hasBegun = false;

        /// It takes a message only when it can complete there and then, so that no cancellation comes in between.
        void operator()(auto& self, const detail::ErrorCode& error = {}) {
            State& held = *state;
            if (!std::exchange(hasBegun, true)) {
                detail::allowEveryCancellation(self);
                return detail::net::post(held.ready.get_executor(), std::move(self));
            }
            if (error || cancellations != held.cancellations || detail::isCancelled(self)) {
                return self.complete(detail::failureOf(error), Result{});
            }
            std::optional<Result> result;
            std::exception_ptr failure;
            try {
                result = take(held.consumer);
            } catch (const JMSException&) {
                failure = std::current_exception();
            }
            if (result || failure) {
                return self.complete(failure, std::move(result).value_or(Result{}));
            }
            held.ready.async_wait(detail::net::posix::descriptor_base::wait_read, std::move(self));
        }
    };

    template <class Result, class Take, class Token>
    auto start(Take take, Token&& token) {
        return detail::net::async_compose<Token, void(std::exception_ptr, Result)>(
            Receiving<Result, Take>{state_, take}, token, state_->ready);
    }

    std::shared_ptr<State> state_;
};

/// Sends on a thread of its own, in order, so that flow control or a reconnection never holds up the event loop. Give
/// it a producer whose session nothing else uses. Its destructor waits for the one send that may have begun; closing
/// the producer ends that wait.
class AsyncProducer {
public:
    AsyncProducer(detail::net::any_io_executor executor, MessageProducer producer)
        : executor_{std::move(executor)}, producer_{std::move(producer)} {}

    /// Completes as void(std::exception_ptr, Message) when the broker has the message, whose headers are then filled
    /// in. A send that is cancelled may have been made all the same.
    template <class Token>
    auto asyncSend(Message message, Token&& token) {
        return asyncSend(std::nullopt, std::move(message), std::forward<Token>(token));
    }

    /// The same, for a producer that has no destination of its own.
    template <class Token>
    auto asyncSend(std::optional<Destination> destination, Message message, Token&& token) {
        return detail::net::async_compose<Token, void(std::exception_ptr, Message)>(
            Sending{this, std::move(destination), std::move(message)}, token, executor_);
    }

private:
    /// Where the library's threads leave the outcome of a send.
    struct Mailbox {
        std::mutex mutex;
        std::optional<std::pair<std::exception_ptr, Message>> outcome;
        /// Empty once nobody waits, since the executor may then be gone.
        std::function<void()> wake;

        void put(const std::exception_ptr& failure, const Message& message) {
            if (const std::scoped_lock lock{mutex}; !outcome && wake) {
                outcome.emplace(failure, message);
                wake();
            }
        }
    };

    /// The operation's side. The timer never expires: cancelling it is how the operation is woken.
    struct Waiter {
        explicit Waiter(const detail::net::any_io_executor& executor)
            : timer{executor, detail::net::steady_timer::time_point::max()} {}
        Waiter(const Waiter&) = delete;
        ~Waiter() { leave(); }

        std::optional<std::pair<std::exception_ptr, Message>> leave() {
            const std::scoped_lock lock{mailbox->mutex};
            mailbox->wake = nullptr;
            return std::move(mailbox->outcome);
        }

        detail::net::steady_timer timer;
        std::shared_ptr<Mailbox> mailbox = std::make_shared<Mailbox>();
    };

    /// The sender's side. However it is dropped, the operation ends.
    struct Reporter {
        explicit Reporter(std::shared_ptr<Mailbox> given) : mailbox{std::move(given)} {}
        Reporter(const Reporter&) = delete;
        ~Reporter() {
            if (!hasReported) {
                report(detail::failureOf({}), Message{});
            }
        }

        void report(const std::exception_ptr& failure, const Message& message) {
            hasReported = true;
            mailbox->put(failure, message);
        }
        bool isAwaited() const {
            const std::scoped_lock lock{mailbox->mutex};
            return mailbox->wake != nullptr;
        }

        std::shared_ptr<Mailbox> mailbox;
        bool hasReported = false;
    };

    struct Sending {
        AsyncProducer* owner;
        std::optional<Destination> destination;
        Message message;
        std::shared_ptr<Waiter> waiter{};

        void operator()(auto& self) {
            const std::shared_ptr<Waiter> made = waiter = std::make_shared<Waiter>(owner->executor_);
            made->mailbox->wake = [executor = owner->executor_, weak = std::weak_ptr{made}] {
                detail::net::post(executor, [weak] {
                    if (const std::shared_ptr<Waiter> waiting = weak.lock()) {
                        waiting->timer.cancel();
                    }
                });
            };
            auto work = [producer = owner->producer_, to = std::move(destination), outgoing = std::move(message),
                         reporter = std::make_shared<Reporter>(made->mailbox)] {
                send(producer, to, outgoing, reporter);
            };
            detail::net::thread_pool& thread = owner->thread_;
            made->timer.async_wait(std::move(self));
            detail::net::post(thread, std::move(work));
        }

        void operator()(auto& self, const detail::ErrorCode&) {
            auto outcome = waiter->leave();
            outcome ? self.complete(outcome->first, std::move(outcome->second))
                    : self.complete(detail::failureOf({}), Message{});
        }
    };

    static void send(const MessageProducer& producer, const std::optional<Destination>& destination,
                     const Message& message, const std::shared_ptr<Reporter>& reporter) {
        if (!reporter->isAwaited()) {
            return;
        }
        // The library calls onException while it handles that exception, so its kind can be kept.
        const CompletionListener listener{
            [reporter](const Message& sent) { reporter->report(nullptr, sent); },
            [reporter](const Message& sent, const JMSException&) { reporter->report(std::current_exception(), sent); }};
        try {
            destination ? producer.send(*destination, message, listener) : producer.send(message, listener);
        } catch (...) {
            reporter->report(std::current_exception(), message);
        }
    }

    detail::net::any_io_executor executor_;
    MessageProducer producer_;
    detail::net::thread_pool thread_{1};
};

} // namespace orchard::jms

#undef ORCHARD_ASIO_VERSION
