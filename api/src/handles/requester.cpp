#include <orchard/jms/requester.hpp>

#include <api/guarded.hpp>
#include <api/log.hpp>
#include <api/provider.hpp>

#include <condition_variable>
#include <list>

namespace orchard::api {

/// The waiting callers take turns at receiving, so it needs no thread, and each learns when the connection fails.
class RequesterCore {
public:
    explicit RequesterCore(const jms::Connection& connection)
        : sending_{connection.createSession()}, receiving_{connection.createSession()},
          producer_{sending_.createProducer()}, inbox_{receiving_.createTemporaryQueue()},
          replies_{receiving_.createConsumer(inbox_)} {}
    RequesterCore(const RequesterCore&) = delete;
    RequesterCore& operator=(const RequesterCore&) = delete;
    ~RequesterCore() { close(); }

    std::optional<jms::Message> request(const jms::Destination& service, jms::Message& message,
                                        std::chrono::nanoseconds timeout) {
        const Waiters::iterator own = send(service, message);
        const std::shared_ptr<void> leave{nullptr, [&](void*) { state_.lock()->waiters.erase(own); }};
        const Deadline deadline = Clock::now() + timeout;
        auto state = state_.lock();
        while (changed_.wait_until(state, deadline, [&] { return own->reply || !state->isReceiving; }) && !own->reply &&
               Clock::now() < deadline) {
            state->isReceiving = true;
            state.unlock();
            receiveOne(deadline);
            state.lock();
        }
        return std::move(own->reply);
    }

    void close() noexcept {
        try {
            sending_.close();
        } catch (const jms::JMSException& error) { // An asynchronous put has failed.
            log(LogLevel::Error, error.what());
        }
        try {
            receiving_.close();
            inbox_.remove();
        } catch (const jms::JMSException&) {
            return; // The connection is closed or lost, and the queue has gone with it.
        }
    }

private:
    struct Waiter {
        std::string messageId;
        std::optional<std::string> correlationId;
        std::optional<jms::Message> reply;
    };
    using Waiters = std::list<Waiter>;

    struct State {
        Waiters waiters;
        bool isReceiving = false;
        bool isSending = false;
        /// Any of these may have overtaken the end of that send, which gives the request its id.
        std::vector<jms::Message> early;
    };

    Waiters::iterator send(const jms::Destination& service, jms::Message& message) {
        message.setJMSReplyTo(inbox_);
        if (sending_.isClosed()) { // After a fork, the locks may be held for ever.
            throw jms::IllegalStateException("the requester is closed");
        }
        const auto producer = producer_.lock();
        state_.lock()->isSending = true;
        const auto endSend = [this](void*) {
            const auto state = state_.lock();
            state->isSending = false;
            for (const jms::Message& reply : std::exchange(state->early, {})) {
                handOver(*state, reply);
            }
        };
        const std::shared_ptr<void> sending{nullptr, endSend};
        producer->send(service, message);
        const auto state = state_.lock();
        return state->waiters.insert(state->waiters.end(),
                                     {message.getJMSMessageID(), message.getJMSCorrelationID(), {}});
    }

    void receiveOne(Deadline deadline) {
        const auto endTurn = [this](void*) {
            state_.lock()->isReceiving = false;
            changed_.notify_all();
        };
        const std::shared_ptr<void> turn{nullptr, endTurn};
        const std::optional<jms::Message> reply = replies_.receive(deadline - Clock::now());
        if (!reply && replies_.isClosed()) {
            throw jms::IllegalStateException("the requester is closed");
        }
        if (reply) {
            handOver(*state_.lock(), *reply);
        }
    }

    static void handOver(State& state, const jms::Message& reply) {
        const std::optional<std::string> id = reply.getJMSCorrelationID();
        for (Waiter& waiter : state.waiters) {
            if (id && !waiter.reply && (id == waiter.messageId || id == waiter.correlationId)) {
                waiter.reply = reply;
                return;
            }
        }
        if (state.isSending) {
            state.early.push_back(reply);
        } else {
            log(LogLevel::Info, "a reply is discarded, because no request waits for its JMSCorrelationID");
        }
    }

    const jms::Session sending_;
    const jms::Session receiving_;
    /// Locked before `state_`.
    const Guarded<jms::MessageProducer> producer_;
    const jms::TemporaryQueue inbox_;
    const jms::MessageConsumer replies_;
    Guarded<State> state_;
    std::condition_variable changed_;
};

} // namespace orchard::api

namespace orchard::jms {

Requester::Requester(const Connection& connection) : core_{std::make_shared<api::RequesterCore>(connection)} {}

std::optional<Message> Requester::request(const Destination& service, Message message, Timeout timeout) const {
    if (!core_) {
        throw IllegalStateException("the requester has been moved from");
    }
    return core_->request(service, message, timeout.length());
}

void Requester::close() const {
    if (core_) {
        core_->close();
    }
}

} // namespace orchard::jms
