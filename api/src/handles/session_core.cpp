#include "handles/session_core.hpp"

#include "handles/consumer_core.hpp"
#include "handles/producer_core.hpp"

#include <algorithm>

namespace orchard::api {

bool SessionChild::isClosed() const noexcept {
    return phase_ != Phase::Open || session_.isClosed();
}

void SessionChild::requireOpen() const {
    session_.requireOpen();
    const Phase phase = phase_;
    if (phase == Phase::Closed || (phase == Phase::Closing && !callingThread.inCallback)) {
        throw jms::IllegalStateException(std::string("the ") + kind_ + " is closed");
    }
}

Lock SessionChild::enter() const {
    Lock lock = session_.lock();
    requireOpen();
    return lock;
}

void SessionChild::beginClosing() {
    Phase open = Phase::Open;
    phase_.compare_exchange_strong(open, Phase::Closing);
}

SessionCore::SessionCore(std::shared_ptr<ConnectionCore> connection, jms::SessionMode mode)
    : connection_{std::move(connection)}, mode_{mode},
      provider_{connection_->provider().openSession(
          mode, [this](const std::exception_ptr& failure) { reportLostSend(failure); })} {}

void SessionCore::requireOpen() const {
    const Phase phase = phase_;
    if (phase == Phase::Open || (phase == Phase::Closing && callingThread.inCallback) ||
        (callbackMayFinish_ && onOwnThread())) {
        return;
    }
    throw jms::IllegalStateException("the session is closed");
}

Lock SessionCore::enter() {
    Lock held = lock();
    requireOpen();
    return held;
}

void SessionCore::refuseInCompletion(const char* action) const {
    if (onOwnThread() && completing_ != nullptr) {
        throw jms::IllegalStateException(std::string("a completion listener cannot ") + action +
                                         ": do it from another thread");
    }
}

Lock SessionCore::endTransaction(const char* action) {
    Lock held = enter();
    if (mode_ != jms::SessionMode::Transacted) {
        throw jms::IllegalStateException("the session is not transacted: create it with SessionMode::Transacted");
    }
    refuseInCompletion(action);
    awaitCompletions(held, [this] { return pendingSends_.empty() && completing_ == nullptr; });
    requireOpen();
    return held;
}

void SessionCore::commit() {
    const Lock held = endTransaction("commit its own session");
    provider_->commit();
}

void SessionCore::rollback() {
    const Lock held = endTransaction("roll back its own session");
    provider_->rollback();
}

void SessionCore::recover() {
    const Lock held = enter();
    if (mode_ == jms::SessionMode::Transacted) {
        throw jms::IllegalStateException("a transacted session has no recover(): call rollback()");
    }
    provider_->rollback();
}

void SessionCore::acknowledge() {
    requireOwn(connection_->home()); // A message leads here without a handle.
    const Lock held = enter();
    if (mode_ == jms::SessionMode::ClientAcknowledge) {
        provider_->commit();
    }
}

void SessionCore::unsubscribe(const std::string& name) {
    const Lock held = enter();
    connection_->use();
    if (name.empty()) {
        throw jms::InvalidDestinationException("unsubscribe needs the name of a durable subscription");
    }
    provider_->unsubscribe(name);
}

void SessionCore::adopt(std::shared_ptr<SessionChild> child) {
    children_.push_back(std::move(child));
}

void SessionCore::release(const SessionChild& child) {
    std::erase_if(children_, [&](const auto& held) { return held.get() == &child; });
}

jms::Message SessionCore::take(Receiver& receiver) {
    jms::Message message = receiver.take();
    MessageAccess::edit(message).acknowledger = weak_from_this();
    return message;
}

void SessionCore::awaitActivity(Lock& lock, std::uint64_t mark, Deadline deadline) {
    ++waiting_;
    lock.unlock();
    provider_->awaitActivity(mark, deadline);
    lock.lock();
    --waiting_;
    changed_.notify_all();
}

void SessionCore::announce() {
    changed_.notify_all();
    provider_->wake();
}

void SessionCore::pause() {
    Lock held = lock();
    changed_.wait(held, [this] { return delivering_ == nullptr || connection_->isStarted(); });
    for (const auto& child : children_) {
        if (auto* consumer = dynamic_cast<ConsumerCore*>(child.get())) {
            consumer->pause();
        }
    }
    announce();
}

void SessionCore::reportLostSend(const std::exception_ptr& failure) {
    if (!connection_->tellOfLostSend(failure)) {
        untold_.keep(failure);
    }
}

void SessionCore::settleSends() {
    try {
        provider_->settleSends();
    } catch (const jms::JMSException&) {
        // An exception listener has heard of a broken connection already.
        if (!(connection_->hasFailed() && connection_->notifier().hasExceptionListener())) {
            reportLostSend(std::current_exception());
        }
    }
}

void SessionCore::finishSends(Lock& lock, ProducerCore& producer) {
    settleSends();
    if (!callingThread.inCallback || onOwnThread()) {
        awaitCompletions(lock,
                         [&] { return producer.pendingSends == 0 && (onOwnThread() || !isCompleting(producer)); });
    }
    producer.silenced = true;
}

void SessionCore::close(CloseCause cause) {
    if (cause == CloseCause::Call) {
        refuseInCompletion("close its own session");
    }
    const std::exception_ptr untold = shutDown(cause);
    if (untold && cause == CloseCause::Call) {
        std::rethrow_exception(untold);
    }
    connection_->inherit(untold);
}

void SessionCore::beginClose(CloseCause cause) {
    const Lock held = lock();
    if (phase_ != Phase::Open) {
        return;
    }
    phase_ = Phase::Closing;
    for (const auto& consumer : listening_) {
        consumer->startDraining(cause);
    }
    announce();
}

void SessionCore::awaitCallbacks() {
    Lock held = lock();
    if (!callingThread.inCallback) {
        changed_.wait(held, [this] {
            return delivering_ == nullptr && std::ranges::none_of(listening_, &ConsumerCore::isDraining);
        });
    }
    if (!tornDown_) {
        settleSends();
    }
    if (!callingThread.inCallback) {
        changed_.wait(held, [this] { return pendingSends_.empty() && !isRunningCallback(); });
    } else if (onOwnThread() && phase_ != Phase::Closed) {
        awaitCompletions(held, [this] { return pendingSends_.empty(); });
    }
}

std::exception_ptr SessionCore::shutDown(CloseCause cause) {
    const Hurry hurry(*this);
    beginClose(cause);
    awaitCallbacks();

    Lock held = lock();
    const bool wasClosed = phase_.exchange(Phase::Closed) == Phase::Closed;
    callbackMayFinish_ = isRunningCallback() && !onOwnThread() && (callbackMayFinish_ || !wasClosed);
    std::thread thread = std::move(thread_);
    announce();
    // Only a callback can find another still running. The session's thread then tears down, when that returns.
    if (!isRunningCallback()) {
        tearDown(held);
    } else {
        held.unlock();
    }
    retire(std::move(thread));
    return untold_.take();
}

/// Leaves the lock released.
void SessionCore::tearDown(Lock& lock) {
    Leftovers listeners;
    std::deque<PendingSend> unheard;
    if (!std::exchange(tornDown_, true)) {
        callbackMayFinish_ = false;
        settleSends();
        unheard.swap(pendingSends_);
        while (const std::optional<std::exception_ptr> outcome = provider_->takeOutcome()) {
            if (*outcome) {
                reportLostSend(*outcome);
            }
        }
        provider_->close();
        listening_.clear();
        for (const auto& child : std::exchange(children_, {})) {
            child->discard(listeners);
        }
        announce();
    }
    changed_.wait(lock, [this] { return waiting_ == 0; });
    lock.unlock();
    connection_->sessionEnded(*this);
}

} // namespace orchard::api
