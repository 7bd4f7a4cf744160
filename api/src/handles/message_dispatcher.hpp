#pragma once

#include "handles/session_lock.hpp"

#include <api/provider.hpp>

namespace orchard::api {

class ConsumerCore;

/// Serves the consumers of a session that have a message listener, in round-robin order.
class MessageDispatcher {
public:
    using Consumers = std::vector<std::shared_ptr<ConsumerCore>>;

    void add(std::shared_ptr<ConsumerCore> consumer) { consumers_.push_back(std::move(consumer)); }
    void remove(const std::shared_ptr<ConsumerCore>& consumer) { std::erase(consumers_, consumer); }
    const Consumers& consumers() const { return consumers_; }
    /// The consumer whose listener is running, or null.
    const ConsumerCore* running() const { return running_; }

    /// Runs one listener, with the lock released meanwhile. Returns false if no consumer has a message, and then
    /// brings `retry` forward to the time when a consumer that had an error wants to try again.
    bool deliverNext(SessionLock& lock, Deadline& retry);

private:
    Consumers consumers_;
    std::size_t turn_ = 0;
    int deliveredInTurn_ = 0;
    const ConsumerCore* running_ = nullptr;
};

} // namespace orchard::api
