// The thread of a session, which runs its message listeners and completion listeners.
#include "handles/consumer_core.hpp"
#include "handles/producer_core.hpp"

#include <api/thread.hpp>

namespace orchard::api {
namespace {

/// A busy consumer keeps its turn for this many messages, so that idle ones cost it little.
constexpr int longestTurn = 64;
/// Bounds the memory behind completion listeners that are slower than their sender.
constexpr std::size_t mostPendingSends = 10'000;

} // namespace

void SessionCore::startThreadIfNeeded() {
    if (!thread_.joinable() && phase_ != Phase::Closed) {
        thread_ = startThread("orchard-session", [self = shared_from_this()] { self->run(); });
    }
}

void SessionCore::addListening(std::shared_ptr<ConsumerCore> consumer) {
    startThreadIfNeeded();
    listening_.push_back(std::move(consumer));
    announce();
}

void SessionCore::removeListening(const ConsumerCore& consumer) {
    std::erase_if(listening_, [&](const auto& held) { return held.get() == &consumer; });
}

bool SessionCore::admitsPendingSend() {
    startThreadIfNeeded();
    return pendingSends_.size() < mostPendingSends || onOwnThread();
}

void SessionCore::addPendingSend(PendingSend send) {
    ++send.producer->pendingSends;
    pendingSends_.push_back(std::move(send));
}

void SessionCore::run() {
    callingThread = {.inCallback = true, .session = this};
    Lock held = lock();
    while (phase_ != Phase::Closed) {
        const std::uint64_t mark = provider_->activity();
        Deadline retry = never;
        const bool completed = completeNext(held);
        if (!deliverNext(held, retry) && !completed) {
            awaitActivity(held, mark, retry);
        }
    }
    if (!tornDown_) {
        const Hurry hurry(*this);
        tearDown(held);
        connection_->inherit(untold_.take());
    }
}

void SessionCore::awaitCompletions(Lock& lock, const std::function<bool()>& done) {
    if (!onOwnThread()) {
        changed_.wait(lock, [&] { return done() || tornDown_; });
        return;
    }
    // The caller is a listener on the very thread that would run them.
    while (!done() && !pendingSends_.empty()) {
        const std::uint64_t mark = provider_->activity();
        if (!completeNext(lock)) {
            awaitActivity(lock, mark, never);
        }
    }
}

bool SessionCore::completeNext(Lock& lock) {
    const std::optional<std::exception_ptr> outcome = pendingSends_.empty() ? std::nullopt : provider_->takeOutcome();
    if (!outcome) {
        return false;
    }
    const std::shared_ptr<ProducerCore> producer = std::move(pendingSends_.front().producer);
    const ProducerCore* const outer = std::exchange(completing_, producer.get());
    const bool heard = !producer->silenced && phase_ != Phase::Closed;
    --producer->pendingSends;
    {
        PendingSend send = std::move(pendingSends_.front());
        pendingSends_.pop_front();
        if (pendingSends_.size() == mostPendingSends / 2) {
            provider_->wake();
        }
        lock.unlock();
        try {
            if (*outcome && !(heard && send.listener.onException)) {
                reportLostSend(*outcome);
            } else if (*outcome) {
                withException(*outcome, [&](const auto& error) { send.listener.onException(send.message, error); });
            } else if (heard) {
                send.listener.onCompletion(send.message);
            }
        } catch (...) {
            connection_->notifier().tell(currentAsJmsException("a completion listener"));
        }
    }
    endIfInherited(connection_->home());
    lock.lock();
    completing_ = outer;
    changed_.notify_all();
    return true;
}

bool SessionCore::deliverNext(Lock& lock, Deadline& retry) {
    if (deliveredInTurn_ >= longestTurn) {
        deliveredInTurn_ = 0;
        ++turn_;
    }
    for (std::size_t asked = 0; asked < listening_.size() && phase_ != Phase::Closed; ++asked) {
        turn_ = turn_ < listening_.size() ? turn_ : 0;
        if (listening_[turn_]->hasMessageForListener(retry)) {
            ++deliveredInTurn_;
            deliver(lock, listening_[turn_]);
            return true;
        }
        deliveredInTurn_ = 0;
        ++turn_;
    }
    return false;
}

void SessionCore::deliver(Lock& lock, std::shared_ptr<ConsumerCore> consumer) {
    std::exception_ptr failure;
    {
        std::optional<jms::Message> message = consumer->takeForListener();
        if (!message) {
            return;
        }
        const jms::MessageListener listener = consumer->listener();
        delivering_ = consumer.get();
        lock.unlock();
        try {
            listener(*message);
        } catch (...) {
            failure = currentAsJmsException("the message listener on " + consumer->source().toString());
        }
    }
    endIfInherited(connection_->home());
    lock.lock();
    concludeDelivery(failure);
    if (failure) {
        lock.unlock(); // The exception, too, may hold a handle.
        connection_->notifier().tell(std::exchange(failure, nullptr));
        lock.lock();
    }
    delivering_ = nullptr;
    changed_.notify_all();
}

void SessionCore::concludeDelivery(const std::exception_ptr& failure) {
    // If this fails the broker is gone, and has itself taken the message back.
    ignoringFailure([&] {
        if (failure) {
            provider_->rollback();
        } else if (acknowledgesByItself()) {
            provider_->acknowledgeTaken();
        }
    });
}

} // namespace orchard::api
