#include "handles/receive_call.hpp"

namespace orchard::api {
namespace {

using namespace std::chrono_literals;

/// How long a receive waits, after its timeout, for the broker to confirm that it has no message.
constexpr auto confirmationTimeout = 1s;

} // namespace

ReceiveCall::ReceiveCall(ConsumerCore& consumer)
    : consumer_{consumer}, session_{consumer.session()}, lock_{consumer.enter()}, state_{consumer.state_.under(lock_)} {
    if (state_.listener) {
        throw jms::IllegalStateException("the consumer on " + consumer.source().toString() +
                                         " has a listener: remove that before calling receive");
    }
    if (const std::exception_ptr failure = std::exchange(state_.deferred, nullptr)) {
        if (state_.ready) {
            state_.ready->refreshAfterCall(lock_);
        }
        std::rethrow_exception(failure);
    }
}

ReceiveCall::~ReceiveCall() {
    if (lock_.owns_lock() && state_.ready) {
        state_.ready->refreshAfterReceive(lock_);
    }
}

std::optional<jms::Message> ReceiveCall::receive(std::chrono::nanoseconds timeout, Filter accepts) {
    const jms::Message* next = awaitNext(timeout);
    return next != nullptr ? std::optional{takeIf(*next, accepts)} : std::nullopt;
}

const jms::Message* ReceiveCall::awaitNext(std::chrono::nanoseconds timeout) {
    ProviderSession& provider = session_.provider();
    std::optional<Deadline> deadline; // The clock is read only when there is a wait.
    while (!consumer_.isClosed()) {
        const std::uint64_t mark = provider.activity();
        const bool started = session_.connection().isStarted();
        if (const jms::Message* next = started ? consumer_.peek(state_) : nullptr) {
            return next;
        }
        if (!started || (state_.ready && timeout == 0ns)) {
            provider.requireWorking();
        } else {
            state_.receiver->setTimeout(timeout);
            state_.receiver->request();
        }
        if (timeout == 0ns && (!started || state_.ready)) {
            return nullptr;
        }
        const Deadline now = Clock::now();
        deadline = deadline.value_or(now + timeout);
        if (now >= *deadline && !started) {
            session_.connection().warnOfMissingStart(consumer_.source());
            return nullptr;
        }
        if (now >= *deadline) {
            state_.receiver->catchUp(timeout == 0ns ? never : now + confirmationTimeout);
            return consumer_.peek(state_);
        }
        consumer_.awaitActivity(lock_, mark, started ? *deadline : std::min(*deadline, consumer_.watchStart(state_)));
    }
    if (state_.receiver && !state_.receiver->canGiveBack() && !session_.isClosed() &&
        session_.connection().isStarted()) {
        state_.receiver->withdraw();
        return consumer_.peek(state_); // It may have crossed the close.
    }
    return nullptr;
}

std::vector<jms::Message> ReceiveCall::receiveBatch(std::size_t most, std::chrono::nanoseconds timeout) {
    if (most == 0) {
        throw jms::IllegalArgumentException("a batch has room for at least one message");
    }
    const Deadline deadline = Clock::now() + timeout;
    std::vector<jms::Message> batch;
    if (!consumer_.isClosed() && session_.connection().isStarted() && !state_.ready) {
        fill(batch, most, timeout == 0ns ? never : deadline + confirmationTimeout);
        timeout = deadline - Clock::now();
        if (!batch.empty() || timeout <= 0ns) {
            return batch;
        }
    }
    if (awaitNext(timeout) != nullptr) {
        fill(batch, consumer_.isClosed() ? 1 : most, deadline);
    }
    return batch;
}

void ReceiveCall::fill(std::vector<jms::Message>& batch, std::size_t most, Deadline deadline) {
    const auto takeArrived = [&] {
        const std::size_t before = batch.size();
        while (batch.size() < most && consumer_.peek(state_) != nullptr) {
            batch.push_back(consumer_.take(state_));
        }
        if (batch.size() > before) {
            acknowledgeReceived();
        }
        return batch.size() > before;
    };
    try {
        takeArrived();
        // An event loop waits for the broker only if there is no other way to a batch.
        for (bool mayHaveMore = !state_.ready || !state_.receiver->readsAhead(); mayHaveMore && batch.size() < most;) {
            mayHaveMore =
                state_.receiver->fetch(most - batch.size(), std::max(deadline, Clock::now() + confirmationTimeout));
            mayHaveMore = takeArrived() && mayHaveMore;
        }
    } catch (const jms::JMSException&) {
        if (batch.empty()) {
            throw;
        }
        state_.deferred = std::current_exception(); // The messages in hand must reach the program first.
        ignoringFailure([&] { acknowledgeReceived(); });
    }
}

bool ReceiveCall::handleNext(const std::function<void(jms::Message&)>& handler, std::chrono::nanoseconds timeout) {
    if (!handler) {
        throw jms::IllegalArgumentException("handleNext needs a handler");
    }
    // The outcome of one handler or listener would acknowledge the other's message too.
    if (session_.isHandling(lock_) || !session_.dispatcher(lock_).consumers().empty()) {
        throw jms::IllegalStateException("handleNext cannot be used inside a handler of the same session, nor in a "
                                         "session that has a message listener");
    }
    if (awaitNext(timeout) == nullptr) {
        return false;
    }
    std::exception_ptr failure;
    std::shared_ptr<DeliveryTag> tag;
    {
        jms::Message message = consumer_.take(state_);
        tag = MessageAccess::data(message).tag;
        session_.isHandling(lock_) = true;
        lock_.unlock();
        const bool wasInHandler = std::exchange(callingThread.inHandler, true);
        try {
            const PendingClose::Scope scope{session_.pendingClose()};
            session_.connection().observation().handle(message, handler);
        } catch (...) {
            failure = std::current_exception();
        }
        callingThread.inHandler = wasInHandler;
    }
    if (!session_.connection().home().isInherited()) { // The handler may have called fork().
        lock_.lock();
        session_.finishHandling(lock_, tag, failure != nullptr);
        session_.isHandling(lock_) = false;
        session_.noteChange();
        session_.refreshDescriptors(lock_, &consumer_);
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
    return true;
}

jms::Message ReceiveCall::takeIf(const jms::Message& next, Filter accepts) {
    if (accepts != nullptr && !accepts(next)) {
        // In IndividualAcknowledge mode, nobody could acknowledge a message that the program has never had.
        if (!session_.acknowledgesAutomatically() && session_.mode() != jms::SessionMode::IndividualAcknowledge) {
            state_.receiver->take();
        }
        throw jms::MessageFormatException("the next message from " + consumer_.source().toString() +
                                          " has no body of the type asked for: use receive() to get it whole");
    }
    jms::Message message = consumer_.take(state_);
    acknowledgeReceived();
    return message;
}

void ReceiveCall::acknowledgeReceived() {
    // While a listener or handler runs, this would acknowledge its message too. So both then wait for its outcome.
    if (session_.acknowledgesAutomatically() && session_.dispatcher(lock_).running() == nullptr &&
        !session_.isHandling(lock_)) {
        session_.provider().acknowledgeTaken();
    }
}

} // namespace orchard::api
