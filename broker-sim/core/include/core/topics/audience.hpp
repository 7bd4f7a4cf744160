#pragma once

#include "core/topics/subscription.hpp"

namespace orchard::core {

/// Subscriptions that match the very same topics, indexed so that a publication is not tried against every selector.
/// A subscription's settings must not change while it is here.
class Audience {
public:
    void add(Subscription& subscription);
    void remove(Subscription& subscription);

    std::size_t size() const { return places_.size(); }
    bool matchesTopic(std::string_view topic) const { return places_.begin()->first->settings().matchesTopic(topic); }
    void appendAll(std::vector<Subscription*>& all) const;
    void appendProxies(std::vector<Subscription*>& proxies) const;
    /// Appends those whose selectors take the message, proxies apart.
    void select(const match::Fields& fields, std::vector<Subscription*>& chosen) const;

private:
    struct Candidate {
        Subscription* subscription;
        /// Its selector is just the equality, so it need not be evaluated.
        bool isCertain;
    };
    using Candidates = std::vector<Candidate>;
    /// Subscriptions whose selectors require one identifier to equal a literal.
    struct Index {
        std::map<std::int64_t, Candidates> byNumber;
        std::map<std::string, Candidates, std::less<>> byText;
    };

    Candidates& listFor(const Subscription& subscription, const std::optional<match::Equality>& equality);

    /// Where each one stands in its list.
    std::map<Subscription*, std::size_t> places_;
    Candidates proxies_;
    Candidates unindexed_;
    std::map<std::string, Index> indexes_;
};

/// The audiences that have their home at one topic. Most topics have none, and then this takes only a pointer.
class Audiences {
public:
    /// True if the subscription has started an audience, or ended one.
    bool add(Subscription& subscription);
    bool remove(Subscription& subscription);

    bool empty() const { return !members_; }
    /// Counts subscriptions.
    std::size_t size() const { return members_ ? members_->count : 0; }
    void appendMatching(std::string_view topic, std::vector<const Audience*>& found) const;

private:
    struct Members {
        std::map<std::string, Audience> byPattern;
        std::size_t count = 0;
    };
    std::unique_ptr<Members> members_;
};

} // namespace orchard::core
