#pragma once

#include "core/topics/audience.hpp"

namespace orchard::core {

/// The subscriptions that match one topic. It holds until an audience starts or ends, or a proxy comes or goes.
class Subscribers {
public:
    explicit Subscribers(std::vector<const Audience*> audiences);

    std::size_t size() const;
    /// Those that every publication is tried against.
    std::size_t unindexedCount() const;
    std::vector<Subscription*> all() const;
    const std::vector<Subscription*>& proxies() const { return proxies_; }
    /// Appends those whose selectors take the message, proxies apart.
    void select(const match::Fields& fields, std::vector<Subscription*>& chosen) const {
        for (const Audience* audience : audiences_) {
            audience->select(fields, chosen);
        }
    }
    std::size_t heapBytes() const;

private:
    std::vector<const Audience*> audiences_;
    std::vector<Subscription*> proxies_;
};

} // namespace orchard::core
