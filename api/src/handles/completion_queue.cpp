#include "handles/completion_queue.hpp"

#include "handles/producer_core.hpp"

namespace orchard::api {

std::uint64_t CompletionQueue::add(Send send) {
    sends_.push_back(std::move(send));
    return started_ + sends_.size();
}

bool CompletionQueue::completeNext(SessionLock& lock, ProviderSession& provider) {
    const std::optional<std::exception_ptr> outcome = sends_.empty() ? std::nullopt : provider.takeOutcome();
    if (!outcome) {
        return false;
    }
    const std::shared_ptr<ProducerCore> producer = std::move(sends_.front().producer);
    // Completions nest when a listener closes another producer, which has to wait for its own.
    const ProducerCore* const outer = std::exchange(running_, producer.get());
    const bool mayCallListener = !producer->hasFinishedClosing();
    ++started_;
    {
        Send send = std::move(sends_.front());
        sends_.pop_front();
        if (sends_.size() == capacity / 2) {
            provider.wake(); // A sender may be waiting for room.
        }
        callingThread.completingFor = running_;
        lock.unlock();
        producer->complete(send.message, mayCallListener ? &send.listener : nullptr, *outcome);
    }
    endIfInherited(producer->session().connection().home());
    lock.lock();
    callingThread.completingFor = running_ = outer;
    return true;
}

} // namespace orchard::api
