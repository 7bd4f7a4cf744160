#pragma once

#include "core/base/peer.hpp"
#include "core/objects/sparse.hpp"
#include "core/queues/unit_of_work.hpp"
#include "match/selector.hpp"
#include "match/topic_pattern.hpp"
#include "wire/extension.hpp"

namespace orchard::core {

class Audience;
struct MulticastUse;
using wire::extension::Sharing;

/// Starts the name of every proxy subscription, and of no other.
constexpr std::string_view proxyPrefix = "SYSTEM.PROXY.";

/// What a subscription puts on its copies.
struct CopyMarks {
    wire::Id correlationId;
    /// The rest of their envelope.
    Sparse<Envelope> others;
};

/// What a subscription's definition means for each publication. It holds while that definition is unchanged.
struct SubscriptionSettings {
    /// The topic object's string and the given one, joined.
    SharedText topic;
    std::string_view queue;
    /// DESTQMGR.
    SharedText manager;
    match::TopicPattern pattern;
    match::Selector selector;
    /// These two are as in RareState.
    Sparse<std::vector<std::string>> blocked;
    SharedText excludedOrigin;
    bool durable : 1 = false;
    bool managed : 1 = false;
    bool onRequestOnly : 1 = false;
    bool grouped : 1 = false;
    bool dropsOldest : 1 = false;
    bool givesNewMessageIds : 1 = false;
    /// It stands for another queue manager's subscribers.
    bool isProxy : 1 = false;
    /// Takes nothing from other queue managers.
    bool staysLocal : 1 = false;
    bool newPublicationsOnly : 1 = false;
    std::int32_t level : 8 = 1;
    std::int32_t priority : 8 = wire::priority::asPublished;
    /// It gets every publication as it is, on a queue of its own, so frames can reach it whole.
    bool takesAllUnchanged : 1 = false;
    /// Of its copies. Absent when they keep the publication's.
    std::optional<std::int8_t> persistence;
    /// Absent when copies equal the publication.
    Sparse<CopyMarks> envelope;

    /// Throws Refusal.
    static SubscriptionSettings of(const Definition& definition);
    /// The topic up to its first level with a wildcard.
    std::string stem() const { return api::joined(pattern.stem(), "/"); }
    bool matchesTopic(std::string_view published) const;
    /// An estimate of what the topic and its pattern take.
    std::size_t topicBytes(const Definition& definition) const;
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
    Subscription(const Environment& env, Definition definition);

    const Definition& definition() const { return definition_; }
    const SubscriptionSettings& settings() const { return settings_; }
    /// Its name in quotes, or else its id.
    std::string label() const;
    bool isRemoved() const { return removed_; }
    /// Whether something has been published on its topic since it last got a copy.
    bool wasPassedOver() const;
    BatchNumber onPlaced(Queue& queue, EntryKey key, const Message& message) override;
    /// Drops the oldest message of a queue that is over its MAXDEPTH. False if none has gone.
    bool dropIfOverfull(Queue& queue);

    SubscriptionStatus status;
    /// Found by name when it is needed, because a provided queue may be deleted and defined again.
    std::shared_ptr<Queue> destination;
    /// Set with the destination, if that is a transmission queue.
    Sparse<Remote> remote;
    /// Set while only older clones are attached than the one that last changed it.
    std::unique_ptr<Alarm> reverting;
    /// The destination is the very queue that the settings name, so it holds until that is deleted.
    bool isDirect = false;

private:
    friend class Audience;
    friend class SubscriptionLifecycle;
    friend class Subscriptions;

    /// False if consumers hold all that is there.
    bool dropOldest(Queue& queue);
    void trim(Queue& queue);

    bool removed_ : 1 = false;
    bool isInTree_ : 1 = false;
    /// Its successor has the same name.
    bool hasLostName_ : 1 = false;
    /// Its selector is just the equality by which its audience finds it, so it need not be evaluated.
    bool isSelectedByIndex_ : 1 = false;
    /// Where it stands in its audience's list.
    std::uint32_t place_ = 0;
    const Audience* audience_ = nullptr;
    std::uint64_t selectionsAtLastCopy_ = 0;
    Definition definition_;
    SubscriptionSettings settings_;
    /// By EXPIRY or IDLETIME; 0 for never.
    Millis endsAt_ = 0;
    /// Set while it is on its way down to a lowered MAXDEPTH.
    std::unique_ptr<Alarm> trimming_;
};

} // namespace orchard::core
