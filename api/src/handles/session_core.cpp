#include "handles/session_core.hpp"

#include "handles/consumer_core.hpp"

#include <api/thread.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace orchard::api {

bool SessionChild::isClosed() const noexcept {
    return !lifecycle_.isOpen() || session_.isClosed();
}

bool SessionChild::hasFinishedClosing() const noexcept {
    return lifecycle_.isClosed() || session_.hasFinishedClosing();
}

void SessionChild::requireOpen() const {
    session_.requireOpen();
    if (!lifecycle_.isUsable()) {
        throw jms::IllegalStateException(fmt::format("the {} is closed", kind_));
    }
}

SessionLock SessionChild::enter() const {
    SessionLock lock = session_.lock();
    requireOpen();
    return lock;
}

SessionCore::SessionCore(std::shared_ptr<ConnectionCore> connection, jms::SessionMode mode)
    : connection_{std::move(connection)}, mode_{mode},
      provider_{connection_->provider().openSession(
          mode, [this](const std::exception_ptr& failure) { reportLostSend(failure); })} {}

void SessionCore::requireOpen() const {
    if (!lifecycle_.isUsable() && !(callbackMayFinish_ && onOwnThread())) {
        throw jms::IllegalStateException("the session is closed");
    }
}

SessionLock SessionCore::enter() {
    SessionLock held = lock();
    requireOpen();
    return held;
}

void SessionCore::refuseInCompletion(const char* action) const {
    if (onOwnThread() && callingThread.completingFor != nullptr) {
        throw jms::IllegalStateException(
            fmt::format("a completion listener cannot {}: do it from another thread", action));
    }
}

SessionLock SessionCore::endTransaction(const char* action) {
    SessionLock held = enter();
    if (mode_ != jms::SessionMode::Transacted) {
        throw jms::IllegalStateException("the session is not transacted: create it with SessionMode::Transacted");
    }
    refuseInCompletion(action);
    awaitCompletions(held, [&] { return completions(held).isEmpty() && completions(held).running() == nullptr; });
    requireOpen();
    return held;
}

void SessionCore::commit() {
    const SessionLock held = endTransaction("commit its own session");
    provider_->commit();
}

void SessionCore::rollback() {
    const SessionLock held = endTransaction("roll back its own session");
    provider_->rollback();
}

void SessionCore::recover() {
    const SessionLock held = enter();
    if (mode_ == jms::SessionMode::Transacted) {
        throw jms::IllegalStateException("a transacted session has no recover(): call rollback()");
    }
    provider_->rollback();
}

void SessionCore::acknowledge() {
    requireOwn(connection_->home()); // Message::acknowledge() comes here without a handle's check.
    const SessionLock held = enter();
    if (mode_ == jms::SessionMode::ClientAcknowledge) {
        provider_->commit();
    }
}

void SessionCore::unsubscribe(const std::string& name) {
    const SessionLock held = enter();
    connection_->use();
    if (name.empty()) {
        throw jms::InvalidDestinationException("unsubscribe needs the name of a durable subscription");
    }
    provider_->unsubscribe(name);
}

void SessionCore::pause() {
    SessionLock held = lock();
    std::vector<std::shared_ptr<ConsumerCore>> draining;
    const auto isQuiet = [&] {
        const auto isDraining = [&](const auto& consumer) { return consumer->isDraining(held); };
        return dispatcher(held).running() == nullptr && std::ranges::none_of(draining, isDraining);
    };
    const auto awaitListeners = [&] { changed_.wait(held, [&] { return isQuiet() || connection_->isStarted(); }); };
    awaitListeners();
    std::ranges::copy_if(dispatcher(held).consumers(), std::back_inserter(draining),
                         [&](const auto& consumer) { return consumer->startDrainingForStop(held); });
    wakeWaiters();
    awaitListeners();
    for (const auto& child : state_.under(held).children) {
        child->pause(held);
    }
    wakeWaiters();
}

void SessionCore::removeChild(const SessionLock& lock, const SessionChild& child) {
    std::erase_if(state_.under(lock).children, [&](const auto& held) { return held.get() == &child; });
}

void SessionCore::startThreadIfNeeded(const SessionLock& lock) {
    if (std::thread& thread = state_.under(lock).thread; !thread.joinable() && !lifecycle_.isClosed()) {
        thread = startThread("orchard-session", [self = shared_from_this()] { self->run(); });
    }
}

void SessionCore::run() {
    callingThread = {.inCallback = true, .session = this};
    SessionLock held = lock();
    while (!lifecycle_.isClosed()) {
        const std::uint64_t mark = provider_->activity();
        Deadline retry = never;
        const bool completed = completions(held).completeNext(held, *provider_);
        if (completed) {
            changed_.notify_all();
        }
        if (!lifecycle_.isClosed() && dispatcher(held).deliverNext(held, retry)) {
            changed_.notify_all();
        } else if (!completed) {
            awaitActivity(held, mark, retry);
        }
    }
    if (!state_.under(held).tornDown) {
        const CloseTimeoutGuard timeout{*provider_};
        tearDownAndUnlock(held);
        connection_->keepUnreported(unreported_.take());
    }
}

void SessionCore::awaitActivity(SessionLock& lock, std::uint64_t mark, Deadline deadline) {
    ++state_.under(lock).threadsAwaitingActivity;
    lock.unlock();
    provider_->awaitActivity(mark, deadline);
    lock.lock();
    --state_.under(lock).threadsAwaitingActivity;
    changed_.notify_all();
}

void SessionCore::awaitCompletions(SessionLock& lock, const std::function<bool()>& done) {
    if (!onOwnThread()) {
        changed_.wait(lock, [&] { return done() || state_.under(lock).tornDown; });
        return;
    }
    while (!done() && !completions(lock).isEmpty()) {
        const std::uint64_t mark = provider_->activity();
        if (completions(lock).completeNext(lock, *provider_)) {
            changed_.notify_all();
        } else {
            awaitActivity(lock, mark, never);
        }
    }
}

void SessionCore::wakeWaiters() {
    changed_.notify_all();
    provider_->wake();
}

void SessionCore::reportLostSend(const std::exception_ptr& failure) {
    if (!connection_->reportLoss(failure)) {
        unreported_.keep(failure);
    }
}

void SessionCore::settleSends(const SessionLock&) try { provider_->settleSends(); } catch (const jms::JMSException&) {
    // A broken connection has already been reported to the exception listener, if there is one.
    if (!(connection_->hasFailed() && connection_->notifier().hasExceptionListener())) {
        reportLostSend(std::current_exception());
    }
}

void SessionCore::close(CloseCause cause) {
    if (cause == CloseCause::Call) {
        refuseInCompletion("close its own session");
    }
    const std::exception_ptr unreported = shutDown(cause);
    if (unreported && cause == CloseCause::Call) {
        std::rethrow_exception(unreported);
    }
    connection_->keepUnreported(unreported);
}

void SessionCore::beginClose(CloseCause cause) {
    const SessionLock held = lock();
    if (lifecycle_.beginClosing()) {
        for (const auto& consumer : dispatcher(held).consumers()) {
            consumer->startDraining(held, cause);
        }
        wakeWaiters();
    }
}

void SessionCore::awaitCallbacks() {
    SessionLock held = lock();
    const State& state = state_.under(held);
    if (!callingThread.inCallback) {
        const auto isDraining = [&](const auto& consumer) { return consumer->isDraining(held); };
        changed_.wait(held, [&] {
            return state.dispatcher.running() == nullptr &&
                   std::ranges::none_of(state.dispatcher.consumers(), isDraining);
        });
    }
    if (!state.tornDown) {
        settleSends(held);
    }
    if (!callingThread.inCallback) {
        changed_.wait(held, [&] { return state.completions.isEmpty() && !state.isRunningCallback(); });
    } else if (onOwnThread() && !lifecycle_.isClosed()) {
        awaitCompletions(held, [&] { return state.completions.isEmpty(); });
    }
}

std::exception_ptr SessionCore::shutDown(CloseCause cause) {
    const CloseTimeoutGuard timeout{*provider_};
    beginClose(cause);
    awaitCallbacks();

    SessionLock held = lock();
    State& state = state_.under(held);
    const bool wasClosed = lifecycle_.isClosed();
    lifecycle_.finishClosing();
    callbackMayFinish_ = state.isRunningCallback() && !onOwnThread() && (callbackMayFinish_ || !wasClosed);
    std::thread thread = std::move(state.thread);
    wakeWaiters();
    // A listener can still be running only if the caller is a listener too. Then run() tears down when it returns.
    if (!state.isRunningCallback()) {
        tearDownAndUnlock(held);
    } else {
        held.unlock();
    }
    joinUnlessInCallback(std::move(thread));
    return unreported_.take();
}

void SessionCore::tearDownAndUnlock(SessionLock& lock) {
    State& state = state_.under(lock);
    RemovedListeners listeners;
    std::deque<CompletionQueue::Send> uncompleted; // These hold listeners too.
    if (!std::exchange(state.tornDown, true)) {
        callbackMayFinish_ = false;
        settleSends(lock);
        uncompleted = state.completions.takeAll();
        while (const std::optional<std::exception_ptr> outcome = provider_->takeOutcome()) {
            if (*outcome) {
                reportLostSend(*outcome);
            }
        }
        provider_->close();
        state.dispatcher = {};
        for (const auto& child : std::exchange(state.children, {})) {
            child->discard(lock, listeners);
        }
        wakeWaiters();
    }
    changed_.wait(lock, [&] { return state.threadsAwaitingActivity == 0; });
    lock.unlock();
    connection_->sessionEnded(*this);
}

} // namespace orchard::api
