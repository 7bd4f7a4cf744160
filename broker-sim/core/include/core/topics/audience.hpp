#pragma once

#include "core/topics/subscription.hpp"

namespace orchard::core {

/// Subscriptions that match the very same topics, indexed so that a publication is not tried against every selector.
/// They share one topic string and pattern. A subscription's settings must not change while it is here.
class Audience {
public:
    void add(Subscription& subscription);
    void remove(Subscription& subscription);

    std::size_t size() const { return size_; }
    std::size_t unindexedCount() const { return unindexed_.size(); }
    /// Rises with each call of select().
    std::uint64_t selections() const { return selections_; }
    bool matchesTopic(std::string_view topic) const { return anyMember().settings().matchesTopic(topic); }
    void appendAll(std::vector<Subscription*>& all) const;
    void appendProxies(std::vector<Subscription*>& proxies) const;
    /// Appends those whose selectors take the message, proxies apart.
    void select(const match::Fields& fields, std::vector<Subscription*>& chosen) const;

private:
    using Candidates = std::vector<Subscription*>;
    /// Subscriptions whose selectors require one identifier to equal a literal.
    struct Index {
        std::map<std::int64_t, Candidates> byNumber;
        std::map<std::string, Candidates, std::less<>> byText;
    };

    const Subscription& anyMember() const;
    Candidates& listFor(const Subscription& subscription, const std::optional<match::Equality>& equality);

    std::size_t size_ = 0;
    mutable std::uint64_t selections_ = 0;
    Candidates unindexed_;
    Sparse<Candidates> proxies_;
    Sparse<std::map<std::string, Index>> indexes_;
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
    /// Returns how many it has tried.
    std::size_t appendMatching(std::string_view topic, std::vector<const Audience*>& found) const;

private:
    /// A key starts with a level that all the audience's topics have, if one is known, and a slash. So a topic is not
    /// tried against every pattern like `+/device17/status`.
    using ByPattern = std::map<std::string, Audience>;
    struct Members {
        ByPattern byPattern;
        std::size_t count = 0;
    };

    /// Makes it if need be.
    ByPattern::iterator audienceOf(const Subscription& subscription);

    std::unique_ptr<Members> members_;
};

} // namespace orchard::core
