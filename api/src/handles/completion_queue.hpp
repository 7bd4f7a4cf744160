#pragma once

#include "handles/session_lock.hpp"

#include <api/provider.hpp>
#include <orchard/jms/listeners.hpp>

#include <deque>

namespace orchard::api {

class ProducerCore;

/// The asynchronous sends of a session whose completion listeners have not started, oldest first.
class CompletionQueue {
public:
    struct Send {
        std::shared_ptr<ProducerCore> producer;
        jms::Message message;
        jms::CompletionListener listener;
    };

    /// Returns the sequence number of the send, which counts from 1.
    std::uint64_t add(Send send);
    bool isPending(std::uint64_t sequence) const { return sequence > started_; }
    bool isEmpty() const { return sends_.empty(); }
    bool isFull() const { return sends_.size() >= capacity; }
    /// The producer whose completion listener is running, or null.
    const ProducerCore* running() const { return running_; }

    /// Completes the oldest send, with the lock released meanwhile. Returns false if its outcome is not yet known.
    bool completeNext(SessionLock& lock, ProviderSession& provider);
    std::deque<Send> takeAll() { return std::exchange(sends_, {}); }

private:
    /// Limits the memory that is used when the listeners are slower than the sender.
    static constexpr std::size_t capacity = 10'000;

    std::deque<Send> sends_;
    std::uint64_t started_ = 0;
    const ProducerCore* running_ = nullptr;
};

} // namespace orchard::api
