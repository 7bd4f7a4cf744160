#pragma once

#include "core/base/peer.hpp"
#include "core/queues/unit_of_work.hpp"
#include "match/selector.hpp"
#include "match/topic_pattern.hpp"
#include "wire/extension.hpp"

namespace orchard::core {

struct MulticastUse;
using wire::extension::Sharing;

/// Starts the name of every proxy subscription, and of no other.
constexpr std::string_view proxyPrefix = "SYSTEM.PROXY.";

/// Like std::optional, but small while it is absent.
struct OptionalEnvelope : std::shared_ptr<const Envelope> {
    Envelope value_or(const Envelope& otherwise) const { return *this ? **this : otherwise; }
};

/// What a subscription's definition means for each publication.
struct SubscriptionSettings {
    /// The topic object's string and the given one, joined.
    std::string topic;
    std::string queue;
    /// DESTQMGR.
    std::string manager;
    match::TopicPattern pattern;
    match::Selector selector;
    /// These two are as in ObjectState.
    std::vector<std::string> blocked;
    SharedText excludedOrigin;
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
    OptionalEnvelope envelope;

    /// Throws Refusal.
    static SubscriptionSettings of(const Definition& definition);
    /// The topic up to its first level with a wildcard.
    std::string stem() const { return api::joined(pattern.stem(), "/"); }
    bool matchesTopic(std::string_view published) const;
};

/// One handle of a subscription.
struct SubscriptionUser {
    const Peer* peer = nullptr;
    /// A hash of the selector and options that it has asked for. 0 if it may not change them.
    std::int64_t version = 0;
    /// The definition that it has asked for. Null with the version 0.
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

/// It observes its own copies, to count them and to apply FULLACT(DROPOLD).
class Subscription final : public PutObserver, public std::enable_shared_from_this<Subscription> {
public:
    Subscription(Environment& env, Definition definition, std::function<void(Subscription&)> onTimeout = {});

    const Definition& definition() const { return definition_; }
    const SubscriptionSettings& settings() const { return settings_; }
    /// Its name in quotes, or else its id.
    std::string label() const;
    bool isRemoved() const { return removed_; }
    BatchNumber onPlaced(Queue& queue, EntryKey key, const Message& message) override;

    SubscriptionStatus status;
    /// Found by name when it is needed, because a provided queue may be deleted and defined again.
    std::shared_ptr<Queue> destination;
    /// Set with the destination, if that is a transmission queue.
    std::optional<Remote> remote;
    /// The destination is the very queue that the settings name, so it holds until that is deleted.
    bool isDirect = false;
    /// Set while only older clones are attached than the one that last changed it.
    std::unique_ptr<Alarm> reverting;

private:
    friend class SubscriptionLifecycle;
    BatchNumber dropOldestIfOverfull(Queue& queue);

    Environment& env_;
    Definition definition_;
    SubscriptionSettings settings_;
    /// For EXPIRY and IDLETIME.
    Alarm timeout_;
    /// What it has of the memory budget, while it is in the tree.
    std::uint32_t cost_ = 0;
    bool removed_ = false;
};

} // namespace orchard::core
