#pragma once

#include "core/topics/subscriptions.hpp"

namespace orchard::core {

/// Traces a shortage of memory or disk to a subscription, which the budget and the queues cannot, and logs it.
class Shortage {
public:
    /// Sets the budget's nameOwner, for as long as it lives.
    Shortage(Environment& env, const Objects& objects, const Subscriptions& subscriptions);
    Shortage(const Shortage&) = delete;
    Shortage& operator=(const Shortage&) = delete;
    ~Shortage() { env_.memory.nameOwner = nullptr; }

    /// Null unless the queue is a subscription's own.
    const Subscription* ownerOf(std::string_view queue) const;
    /// The queue has refused a message for this reason.
    void noteRefused(const Queue& queue, Reason reason);
    /// The largest of the queues that have been refused for the disk they take, for as long as it still would be.
    std::shared_ptr<const Queue> diskFiller() const;
    /// Says what is short, and with `names` what takes the most of it. Empty if nothing is.
    std::string describe(bool names) const;

private:
    std::string explainDisk(const Queue& filler) const;

    Environment& env_;
    const Objects& objects_;
    const Subscriptions& subscriptions_;
    std::weak_ptr<const Queue> diskFiller_;
    Millis quietUntil_ = 0;
};

} // namespace orchard::core
