#pragma once

#include "core/topics/subscriptions.hpp"

namespace orchard::core {

/// Traces a shortage of memory to a subscription, which the budget and the queues cannot, and reports it in the log.
class MemoryShortage {
public:
    /// Sets the budget's nameOwner, for as long as it lives.
    MemoryShortage(Environment& env, const Objects& objects, const Subscriptions& subscriptions);
    MemoryShortage(const MemoryShortage&) = delete;
    MemoryShortage& operator=(const MemoryShortage&) = delete;
    ~MemoryShortage() { env_.memory.nameOwner = nullptr; }

    /// Null unless the queue is a subscription's own.
    const Subscription* ownerOf(std::string_view queue) const;
    /// A queue has refused a message for this reason.
    void noteRefused(Reason reason);

private:
    Environment& env_;
    const Objects& objects_;
    const Subscriptions& subscriptions_;
    Millis quietUntil_ = 0;
};

} // namespace orchard::core
