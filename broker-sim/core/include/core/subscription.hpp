#pragma once

#include "core/queue.hpp"
#include "match/selector.hpp"
#include "match/topic_pattern.hpp"
#include "wire/extension.hpp"

namespace orchard::core {

class Session;
struct MulticastUse;
using wire::extension::Sharing;

/// What a subscription's definition means for each publication.
struct SubscriptionSettings {
    /// The topic object's string and the given one, joined.
    std::string topic;
    std::string queue;
    /// DESTQMGR.
    std::string manager;
    match::TopicPattern pattern;
    match::Selector selector;
    /// Topics that had WILDCARD(BLOCK) when the subscription was made, and hide their subtrees from it.
    std::vector<std::string> blocked;
    /// Publications from this connection or client id are left out.
    std::string excludedOrigin;
    bool durable = false;
    bool managed = false;
    bool onRequestOnly = false;
    bool grouped = false;
    bool dropsOldest = false;
    bool givesNewMessageIds = false;
    /// It stands for another queue manager's subscribers.
    bool isProxy = false;
    /// Takes nothing from other queue managers.
    bool staysLocal = false;
    bool newPublicationsOnly = false;
    std::int32_t level = 1;
    std::int32_t priority = wire::priority::asPublished;
    /// Of its copies. Absent when they keep the publication's.
    std::optional<std::int32_t> persistence;
    /// Absent when copies equal the publication.
    std::optional<Stamp> stamp;

    /// Throws Refusal.
    static SubscriptionSettings of(const Definition& definition);
    /// The topic up to its first level with a wildcard.
    std::string stem() const;
    bool matchesTopic(std::string_view published) const;
};

/// One handle of a subscription.
struct SubscriptionUser {
    const Session* session = nullptr;
    /// Tells apart the selectors and options that clones ask for. 0 for one that has no say in them.
    std::int64_t statement = 0;
    /// What it would have the subscription be. Null with the statement 0.
    std::shared_ptr<const Definition> wanted;
};

struct SubscriptionStatus {
    std::vector<SubscriptionUser> users;
    Sharing sharing = Sharing::Exclusive;
    Millis resumedAt = 0;
    /// When its last user left; before that, when it was made or recovered.
    Millis leftAt = 0;
    Millis lastMessageAt = 0;
    std::uint64_t messages = 0;
    /// By FULLACT(DROPOLD).
    std::uint64_t dropped = 0;
    /// Publications that its queue could not take, and that succeeded without it.
    std::uint64_t missed = 0;
    /// Set while its consumer is one that can join multicast groups.
    const MulticastUse* multicast = nullptr;
};

class Subscription : public std::enable_shared_from_this<Subscription> {
public:
    Subscription(Context& context, Definition definition, std::function<void(Subscription&)> onTimeout);

    const Definition& definition() const { return definition_; }
    const SubscriptionSettings& settings() const { return settings_; }
    /// Its name in quotes, or else its id.
    std::string label() const;

    SubscriptionStatus status;
    /// Found by name when it is needed, because a provided queue may be deleted and defined again.
    std::shared_ptr<Queue> destination;
    /// Set with the destination, if that is a transmission queue.
    std::optional<Remote> remote;
    /// The destination is the very queue that the settings name, so it holds until that is deleted.
    bool isDirect = false;

private:
    friend class Subscriptions;
    Definition definition_;
    SubscriptionSettings settings_;
    /// For EXPIRY and IDLETIME.
    Alarm timeout_;
    /// Set while only older clones are attached than the one that last changed it.
    std::unique_ptr<Alarm> reverting_;
    bool removed_ = false;
};

} // namespace orchard::core
