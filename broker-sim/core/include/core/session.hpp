#pragma once

#include "core/consumer.hpp"
#include "core/subscriptions.hpp"
#include "core/topic_tree.hpp"
#include "wire/calls.hpp"

namespace orchard::core {

struct Way;

/// Who is at the other end of a session.
struct Peer {
    Principal principal;
    std::string application;
    std::int32_t applicationType = 0;
    std::string channel;
    /// As `host(port)`.
    std::string address;
    std::int64_t processId = 0;
    /// Sessions with one number share a socket, which is one instance of the channel.
    std::uint64_t socketNumber = 0;
    /// These three are known for Orchard's client only.
    std::string clientId;
    std::string connectionKey;
    std::int32_t revision = 0;
};

/// An open queue, topic, subscription or queue manager.
struct Handle {
    std::int32_t number = 0;
    /// Of the object that was named.
    ObjectKind kind = ObjectKind::QueueManager;
    std::string name;
    /// wire::openOption bits.
    std::int32_t options = 0;
    /// These two are as they were when it was opened.
    wire::ObjectDefaults defaults;
    std::int32_t defaultPriority = 0;

    std::shared_ptr<Queue> queue;
    /// Set if the queue is a transmission queue on the way there.
    std::optional<Remote> remote;
    /// A temporary queue ends with the handle that made it.
    bool madeQueue = false;
    /// For input and browsing.
    std::unique_ptr<Consumer> consumer;
    std::optional<EntryKey> browsed;

    /// For a topic, or an alias of one.
    TopicNode* node = nullptr;
    std::string topic;
    /// The topic object and the string that `topic` is made of. It follows when that object moves.
    std::string anchor;
    std::string given;
    std::uint64_t publications = 0;
    Millis lastPublishedAt = 0;

    std::shared_ptr<Subscription> subscription;
    /// For a topic or a subscription's queue, if its client can use multicast.
    std::shared_ptr<MulticastUse> multicast;
};

enum class Ending {
    Orderly, ///< the client has said what it saw
    Stopped, ///< the queue manager ended it
    Lost,    ///< the client may have crashed on a message
};

enum class Verb { Open, Close, Put, Get, Subscribe };

/// A call, and what it named.
struct Attempt {
    Verb verb = Verb::Open;
    ObjectKind kind = ObjectKind::LocalQueue;
    std::string_view name;
    std::string_view topic;
    std::int32_t options = 0;
    /// The queue manager that it was looked for on.
    std::string_view owner = {};
};

/// One MQ connection: handles and a unit of work. Methods throw Refusal.
class Session {
public:
    struct Subscribed {
        Handle& subscription;
        /// Null when the application provided the queue.
        Handle* queue;
    };

    Session(QueueManager& manager, Peer peer);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    /// Ends as Stopped, unless end() was called.
    ~Session();

    const wire::Id& id() const { return id_; }
    const Peer& peer() const { return peer_; }
    void identify(wire::extension::Identify identity);
    /// Application, user, process and address, for messages.
    std::string describe() const;
    Millis startedAt() const { return startedAt_; }
    const std::map<std::int32_t, Handle>& handles() const { return handles_; }
    Handle& handle(std::int32_t number);
    bool hasUncommittedWork() const { return !work_.empty() || !commands_.empty(); }

    /// Fills in the resolved names, and the name of a dynamic queue.
    Handle& open(wire::ObjectName& object, std::int32_t options);
    Subscribed subscribe(SubscribeRequest request);
    /// Takes wire::closeOption bits.
    void close(Handle& handle, std::int32_t options);

    /// Completes the descriptor. Returns a warning, or Reason::None.
    Reason put(Handle& handle, wire::Descriptor& descriptor, const wire::PutOptions& options, std::string_view data,
               Millis delay = 0);
    /// Throws unless the handle may now take, or browse, one more message.
    void requireGet(const Handle& handle, bool browsing, bool inSyncpoint) const;
    /// Returns how many retained publications were sent.
    std::size_t requestPublications(Handle& handle);

    /// From now on its owner journals the outcome of each commit and persistent put, for a client that may repeat them
    /// after a crash. So their messages stay unseen until then, even those that are not stored.
    void recordOutcomes() { recordsOutcomes_ = true; }
    void commit();
    /// What is lent goes back too, so that order holds.
    void rollBack();
    void end(Ending ending);

    /// Counts the failure and raises its event. The session does so itself, except for gets.
    void noteRefused(Verb verb, const Handle& handle, const Refusal& refusal);

    /// Asks the owner to end the connection, as STOP CONN does. It does so after the current operation.
    std::function<void()> requestStop;

private:
    void noteRefused(const Attempt& attempt, const Refusal& refusal);
    Handle& add(Handle handle);
    Subscribed attachSubscription(SubscribeRequest request);
    Handle openQueue(wire::ObjectName& object, std::int32_t options);
    Handle openRemote(Way way, wire::ObjectDescriptor& descriptor, std::int32_t options);
    Handle openTopic(std::string_view object, std::string_view given, std::int32_t options);
    void attachQueue(Handle& handle, const match::Selector& selector);
    void requireDeletable(const Handle& handle, bool purge) const;
    void requirePut(const Handle& handle, const wire::Descriptor& descriptor, std::size_t size) const;
    void requireRoomInWork(std::size_t uncommitted) const;
    bool aliasForbids(const Handle& handle, std::string_view attribute) const;
    static bool isCommandQueue(const Handle& handle);
    void takeCommand(const wire::Descriptor& descriptor, std::string_view data, bool inSyncpoint);
    void dropCommands();
    void recallAll(Return how);
    void complete(wire::Descriptor& descriptor, const Handle& handle, std::int32_t options);
    void requireRoomForHandles(std::size_t count) const;

    QueueManager& manager_;
    Peer peer_;
    wire::Id id_;
    Millis startedAt_;
    UnitOfWork work_;
    std::size_t uncommittedPuts_ = 0;
    bool recordsOutcomes_ = false;
    /// For puts outside syncpoint.
    UnitOfWork immediate_;
    std::map<std::int32_t, Handle> handles_;
    std::int32_t lastHandle_ = 0;
    /// The context fields of this session's puts, with the time as of `contextTime_`.
    wire::Descriptor context_;
    Millis contextTime_ = 0;
    /// Put on the command queue under syncpoint. They run at the commit.
    std::vector<MessageRef> commands_;
    std::size_t commandBytes_ = 0;
};

} // namespace orchard::core
