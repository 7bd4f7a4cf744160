#pragma once

#include "core/dead_letters.hpp"
#include "core/objects.hpp"
#include "core/queued_interface.hpp"
#include "core/router.hpp"
#include "core/security.hpp"
#include "core/subscriptions.hpp"

namespace orchard::core {

class Outside;

/// The attributes of the queue manager object that are read for every message.
struct ManagerSettings {
    std::size_t maxLength = 0;
    std::size_t maxPropertyLength = 0;
    std::size_t maxUncommitted = 0;
    std::size_t maxHandles = 0;
    bool publishSubscribe = true;
};

/// A message that was put on SYSTEM.ADMIN.COMMAND.QUEUE.
struct Command {
    Principal principal;
    wire::Descriptor descriptor;
    std::string data;
};

/// The whole state of a queue manager, with no socket, thread or clock. One thread drives it: that sets the time,
/// makes operations, calls dispatch(), and carries the journal's batches to the store. Methods throw Refusal.
class QueueManager {
public:
    static constexpr const char* commandQueue = "SYSTEM.ADMIN.COMMAND.QUEUE";

    /// Recovers from the store. Throws StoreError.
    QueueManager(Store& store, const CoreOptions& options);
    QueueManager(const QueueManager&) = delete;
    QueueManager& operator=(const QueueManager&) = delete;
    ~QueueManager();

    const std::string& name() const { return context_.name; }
    Context& context() { return context_; }
    const ManagerSettings& settings() const { return settings_; }
    Objects& objects() { return objects_; }
    TopicTree& topics() { return topics_; }
    Subscriptions& subscriptions() { return subscriptions_; }
    Security& security() { return security_; }
    Router& router() { return router_; }
    DeadLetters& deadLetters() { return deadLetters_; }
    const std::set<Session*>& sessions() const { return sessions_; }

    /// The records of this kind that recovery found, for the part of the broker that wrote them. Given once.
    std::vector<Record> takeRecovered(std::string_view kind);

    /// Without one, everybody may do everything. Whoever lets clients in sets security().
    void setAuthority(const Authority* authority) { authority_ = authority; }
    void authorize(const Principal& principal, Right right, ObjectKind kind, std::string_view name) const;
    /// A grant on any topic object at or above the topic is enough.
    void authorizeTopic(const Principal& principal, Right right, std::string_view topic);
    /// Authority over a subscription is authority on its topic, or on the level above its first wildcard.
    void authorizeSubscription(const Principal& principal, Right right, const SubscriptionSettings& subscription);
    bool allowsTopic(const Principal& principal, Right right, std::string_view topic);

    /// Null without a network.
    Outside* outside() const { return outside_; }
    void setOutside(Outside* outside) { outside_ = outside; }

    /// Runs the waiting commands, puts the waiting events, and offers messages to consumers.
    void dispatch();
    bool needsDispatch() const {
        return !commands_.empty() || !context_.stirred.empty() || context_.events.isWaiting();
    }
    /// The oldest batch that was taken from the journal is on disk.
    void markSynced();

    /// Carries out commands. Its answers go through putOwn().
    std::function<void(const Command&)> onCommand;
    /// Told of each object that is defined or altered, and with `removed` of each that is deleted.
    std::function<void(const Definition&, bool removed)> onObjectChange;
    /// Told of a topic or pattern within `$SYS/MQ` before it is subscribed to or displayed. It may publish.
    std::function<void(std::string_view topic)> onAdminTopicInterest;
    void noteInterest(std::string_view topic) const;
    /// Complete, for a non-persistent message that the queue manager makes now.
    wire::Descriptor ownDescriptor(const char* format);
    /// Puts a message of the queue manager's own, which nobody sees until every change so far is synced.
    void putOwn(const Principal& onBehalfOf, std::string_view queue, wire::Descriptor descriptor,
                std::string_view data);

    /// CLEAR QLOCAL. Refused while consumers hold messages or puts are uncommitted. Returns how many went.
    std::size_t clearQueue(const Principal& principal, std::string_view queue);
    /// Moves the ready and resting messages that match, unchanged and all or none. Returns their number.
    std::size_t moveMessages(const Principal& principal, std::string_view from, std::string_view to,
                             const Filter& filter);

private:
    friend class Objects;
    friend class Session;
    void recover();
    void applySettings(const Definition& definition);
    void pruneTopics();
    std::shared_ptr<Queue> requireLocalQueue(std::string_view name);

    Context context_;
    ManagerSettings settings_;
    const Authority* authority_ = nullptr;
    Outside* outside_ = nullptr;
    Security security_{*this};
    Objects objects_{*this};
    TopicTree topics_{context_};
    Subscriptions subscriptions_{*this};
    Router router_{*this};
    DeadLetters deadLetters_{*this};
    QueuedInterface queued_{*this};
    std::set<Session*> sessions_;
    std::deque<Command> commands_;
    std::vector<Record> otherRecords_;
    Alarm pruning_{context_.alarms, [this] { pruneTopics(); }};
};

} // namespace orchard::core
