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
    refreshDescriptors(held);
}

void SessionCore::recover() {
    const SessionLock held = enter();
    if (mode_ == jms::SessionMode::Transacted) {
        throw jms::IllegalStateException("a transacted session has no recover(): call rollback()");
    }
    provider_->rollback();
    refreshDescriptors(held);
}

void SessionCore::acknowledge() {
    requireOwn(connection_->home()); // Message::acknowledge() comes here without a handle's check.
    const SessionLock held = enter();
    if (mode_ == jms::SessionMode::ClientAcknowledge) {
        provider_->commit();
    } else if (mode_ == jms::SessionMode::IndividualAcknowledge) {
        throw jms::IllegalStateException("the session is in IndividualAcknowledge mode: acknowledge each message");
    }
}

void SessionCore::settle(DeliveryTag& tag, Settlement settlement) {
    requireOwn(connection_->home());
    SessionLock held = enter();
    if (tag.settlement && tag.settlement != settlement) {
        throw jms::IllegalStateException(settlement == Settlement::Rejected
                                             ? "cannot reject the message: it has been acknowledged"
                                             : "cannot acknowledge the message: it has been rejected");
    }
    settle(held, tag, settlement);
}

/// It waits without the lock, so that the acknowledgements of several threads share one write to the disk.
void SessionCore::settle(SessionLock& lock, DeliveryTag& tag, Settlement settlement) {
    if (tag.settlement) {
        return;
    }
    const ProviderSession::Confirmation confirm = provider_->settle(tag, settlement);
    if (settlement == Settlement::Rejected) {
        refreshDescriptors(lock);
    }
    if (confirm) {
        lock.unlock();
        const std::shared_ptr<void> relock{nullptr, [&](void*) { lock.lock(); }};
        confirm();
    }
    tag.settlement = settlement;
}

void SessionCore::finishHandling(SessionLock& lock, const std::shared_ptr<DeliveryTag>& tag, bool hasFailed) {
    if (hasFailed) {
        Observation::count(connection_->observation().handlerFailures);
    }
    if (state_.under(lock).tornDown) {
        return;
    }
    // If this fails, the connection is lost, and the broker has taken the message back by itself.
    ignoringFailure([&] {
        if (hasFailed) {
            tag ? settle(lock, *tag, Settlement::Rejected) : provider_->rollback();
        } else if (acknowledgesAutomatically()) {
            provider_->acknowledgeTaken();
        }
    });
}

void SessionCore::watch(const SessionLock& lock, std::shared_ptr<ConsumerCore> consumer) {
    startThreadIfNeeded(lock);
    state_.under(lock).watched.push_back(std::move(consumer));
    wakeWaiters();
}

void SessionCore::refreshDescriptors(const SessionLock& lock, const ConsumerCore* except) {
    for (const auto& consumer : state_.under(lock).watched) {
        if (consumer.get() != except) {
            consumer->watch(lock).refreshAfterCall(lock);
        }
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
        return dispatcher(held).running() == nullptr && !mustAwaitHandler(held) &&
               std::ranges::none_of(draining, isDraining);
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
    refreshDescriptors(held);
    wakeWaiters();
}

void SessionCore::removeChild(const SessionLock& lock, const SessionChild& child) {
    const auto isIt = [&](const auto& held) { return held.get() == &child; };
    std::erase_if(state_.under(lock).watched, isIt);
    std::erase_if(state_.under(lock).children, isIt);
}

void SessionCore::startThreadIfNeeded(const SessionLock& lock) {
    endRest();
    if (std::thread& thread = state_.under(lock).thread; !thread.joinable() && !lifecycle_.isClosed()) {
        thread = startThread("orchard-session", [self = shared_from_this()] { self->run(); });
    }
}

/// The program's thread then reads the socket itself.
bool SessionCore::mayRest(const SessionLock& lock) {
    const State& state = state_.under(lock);
    return !state.watched.empty() && state.dispatcher.consumers().empty() && state.completions.isEmpty() &&
           lifecycle_.isOpen() &&
           std::ranges::all_of(state.watched, [&](auto& each) { return each->watch(lock).isReadable(); });
}

void SessionCore::run() {
    // It clears a descriptor whose message has expired, or has gone with the link, within this time.
    constexpr std::chrono::milliseconds longestRest{100};
    callingThread = {.inCallback = true, .session = this};
    const PendingClose::Scope scope{pendingClose_};
    SessionLock held = lock();
    while (!lifecycle_.isClosed()) {
        const std::uint64_t mark = provider_->activity();
        Deadline retry = never;
        const bool completed = completions(held).completeNext(held, *provider_);
        if (completed) {
            changed_.notify_all();
        }
        for (const auto& consumer : state_.under(held).watched) {
            consumer->watch(held).refresh(held, retry);
        }
        if (!lifecycle_.isClosed() && dispatcher(held).deliverNext(held, retry)) {
            changed_.notify_all();
        } else if (!completed && mayRest(held)) {
            resting_.wait_for(held, longestRest);
        } else if (!completed) {
            awaitActivity(held, mark, retry);
        }
    }
    if (!state_.under(held).tornDown) {
        const CloseTimeoutGuard timeout{*this};
        tearDownAndUnlock(held);
        connection_->keepUnreported(unreported_.take());
    }
}

Deadline SessionCore::closeDeadline(Deadline since) const {
    return callingThread.inCallback || callingThread.inHandler ? provider_->closeDeadline(since) : never;
}

/// The close would do that only after the callback has returned.
void SessionCore::settleSendsIfClosing(const SessionLock& lock) {
    if (closeDeadline(Clock::now()) != never) {
        settleSends(lock);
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
        while (!done() && !state_.under(lock).tornDown) {
            settleSendsIfClosing(lock);
            const Deadline look = PendingClose::nextLook();
            look == never ? changed_.wait(lock) : void(changed_.wait_until(lock, look));
        }
        return;
    }
    while (!done() && !completions(lock).isEmpty()) {
        const std::uint64_t mark = provider_->activity();
        settleSendsIfClosing(lock);
        if (completions(lock).completeNext(lock, *provider_)) {
            changed_.notify_all();
        } else {
            awaitActivity(lock, mark, PendingClose::nextLook());
        }
    }
}

void SessionCore::wakeWaiters() {
    changed_.notify_all();
    endRest();
    provider_->wake();
}

void SessionCore::reportLostSend(const std::exception_ptr& failure) {
    Observation::count(connection_->observation().sendFailures);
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

void SessionCore::limitWaits() {
    provider_->limitWaits();
    if (!callingThread.inCallback) { // A callback's close waits for no callback.
        pendingClose_.begin();
    }
}

void SessionCore::unlimitWaits() {
    if (!callingThread.inCallback) {
        pendingClose_.end();
    }
    provider_->unlimitWaits();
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
            return state.dispatcher.running() == nullptr && !mustAwaitHandler(held) &&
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
    const CloseTimeoutGuard timeout{*this};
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
        state.watched.clear();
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
