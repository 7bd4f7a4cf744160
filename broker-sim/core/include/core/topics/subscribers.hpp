#pragma once

#include "core/topics/subscription.hpp"

namespace orchard::core {

/// The subscriptions that match one topic, indexed so that a publication is not tried against every selector.
class Subscribers {
public:
    void add(Subscription& subscription);

    /// In the order in which they were added.
    const std::vector<Subscription*>& all() const { return all_; }
    const std::vector<Subscription*>& proxies() const { return proxies_; }
    /// Appends those whose selectors take the message, proxies apart.
    void select(const match::Fields& fields, std::vector<Subscription*>& chosen) const;

private:
    struct Candidate {
        Subscription* subscription;
        /// Its selector is just the equality, so it need not be evaluated.
        bool isCertain;
    };
    /// Subscriptions whose selectors require one identifier to equal a literal.
    struct Index {
        std::map<std::int64_t, std::vector<Candidate>> byNumber;
        std::map<std::string, std::vector<Candidate>, std::less<>> byText;
    };

    std::vector<Subscription*> all_;
    std::vector<Subscription*> proxies_;
    std::vector<Subscription*> unindexed_;
    std::map<std::string, Index> indexes_;
};

} // namespace orchard::core
