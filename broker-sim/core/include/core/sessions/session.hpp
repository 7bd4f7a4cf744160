#pragma once

#include "core/routing/frame_router.hpp"
#include "core/routing/publisher.hpp"
#include "core/sessions/branches.hpp"
#include "core/sessions/handle_table.hpp"
#include "core/sessions/opener.hpp"
#include "core/sessions/put_checks.hpp"
#include "core/sessions/refused_calls.hpp"

namespace orchard::core {

class Session;

/// A message that was put on SYSTEM.ADMIN.COMMAND.QUEUE.
struct Command {
    Principal principal;
    wire::Descriptor descriptor;
    std::string data;
};

/// What the sessions of one queue manager share.
struct SessionServices {
    Environment& env;
    const Journal& journal;
    MessagePool& messages;
    Events& events;
    const Objects& objects;
    const Authorizer& authorizer;
    RetainedPublications& retained;
    Router& router;
    FrameRouter& frameRouter;
    Opener& opener;
    Branches& branches;
    /// For the handles that ended sessions have left.
    LongJobs& closing;
    /// For jobs that own a session. A stop drops them.
    LongJobs& unattended;
    Allowance handleMemory{env, "open handles", "close consumers and producers"};
    std::set<Session*> sessions;
    /// The connection keys of the ended sessions whose handles are still being closed.
    std::multiset<std::string> closingConnections;
    /// Told of a handle before it is put on.
    Signal<Handle&> putting;
    /// Those that wait for the next dispatch.
    std::deque<Command> commands;
};

/// Thrown for a publication that takes several turns. Its session must get no other call before finishPut().
struct PutPending {};

enum class Ending {
    Orderly, ///< the client has said what it saw
    Stopped, ///< the queue manager ended it
    Lost,    ///< the client may have crashed on a message
};

/// One MQ connection: handles and a unit of work. Methods throw Refusal. Each call that can change durable state gives
/// the batch that must be synced before it is answered.
class Session {
public:
    struct Opened {
        Handle& handle;
        BatchNumber batch;
    };
    struct Subscribed {
        Handle& subscription;
        /// Null when the application provided the queue.
        Handle* queue;
        BatchNumber batch;
    };
    struct PutResult {
        Reason warning = Reason::None;
        BatchNumber batch = nothingToSync;
    };
    struct Disposed {
        BatchNumber batch;
        /// It expires when the last handle is closed. The batch does not cover what is done until then.
        std::weak_ptr<const Session> closing;
    };
    struct Requested {
        std::size_t publications;
        BatchNumber batch;
    };

    Session(SessionServices& services, Peer peer);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    /// Ends as Stopped, unless end() was called.
    ~Session();

    const wire::Id& id() const { return peer_.id; }
    const Peer& peer() const { return peer_; }
    void identify(wire::extension::Identify identity);
    std::string describe() const { return peer_.describe(); }
    Millis startedAt() const { return startedAt_; }
    const std::map<std::int32_t, Handle>& handles() const { return handles_.all(); }
    Handle& handle(std::int32_t number) { return handles_.at(number); }
    /// Whether a large commit or rollback is still being carried out. Its outcome is certain by then.
    bool isFinishingWork() const { return work_.isFinishing() || publisher_.fanout(); }
    bool hasUncommittedWork() const { return !work_.empty() || !commands_.empty() || publisher_.fanout(); }

    /// Fills in the resolved names, and the name of a dynamic queue.
    Opened open(wire::ObjectName& object, std::int32_t options);
    Subscribed subscribe(SubscribeRequest request);
    /// Takes wire::closeOption bits.
    BatchNumber close(Handle& handle, std::int32_t options);

    /// Completes the descriptor. It may throw PutPending.
    PutResult put(Handle& handle, wire::Descriptor& descriptor, const wire::PutOptions& options, std::string_view data,
                  Millis delay = 0);
    /// Puts all the messages of a frame, with these wire::putOption bits. False, and nothing has changed, if they must
    /// be put one by one.
    bool putWhole(Handle& handle, wire::Frame frame, const wire::FrameSummary& summary, std::int32_t options);
    bool isPutPending() const { return publisher_.isPending(); }
    /// Gives the outcome of the put that is no longer pending.
    PutResult finishPut();
    /// Whether its publications have made so many copies that the next call should wait for another turn.
    bool mustYield() const { return publisher_.mustYield(); }
    /// Throws unless the handle may now take, or browse, one more message.
    void requireGet(const Handle& handle, bool browsing, bool inSyncpoint) const;
    /// Sends the subscription its retained publications.
    Requested requestPublications(Handle& handle);

    /// Acknowledges one message of a consumer that settles singly, or gives it back as failed. `reader` is null if that
    /// consumer has been closed.
    BatchNumber settle(ConsumerId consumer, Consumer* reader, EntryKey key, bool hasFailed);
    BatchNumber commit();
    /// What is lent goes back too, so that order holds.
    BatchNumber rollBack();
    /// The id of its present unit of work.
    std::uint64_t workId() const { return work_.id(); }

    /// Between these two, its work under syncpoint belongs to a branch of an XA transaction. They take wire::xa::flag
    /// bits. Branches has the other calls of XA, which any session may make.
    Branches::Outcome startBranch(const wire::xa::Xid& xid, std::int32_t flags);
    Branches::Outcome endBranch(const wire::xa::Xid& xid, std::int32_t flags);
    Branches::Outcome rollBackBranch(const wire::xa::Xid& xid);
    bool isInBranch() const { return services_.branches.isActive(peer_); }

    BatchNumber end(Ending ending);
    /// The same, but many handles are closed in slices.
    static Disposed dispose(std::unique_ptr<Session> session, Ending ending);
    /// Whether it has been disposed of. What its handles still have must then leave its former owner alone.
    bool hasEnded() const { return work_.isClosed(); }

    /// Counts the failure and raises its event. The session does so itself, except for gets.
    void noteRefused(Verb verb, const Handle& handle, const Refusal& refusal);

    /// Asks the owner to end the connection, as STOP CONN does. It does so after the current operation.
    std::function<void()> requestStop;
    /// Set for a client that may repeat a commit or a persistent put after a crash. The owner stores the outcome of
    /// each, and this gives the batch that will have it. Nobody sees the messages before that, stored or not.
    std::function<BatchNumber()> recordOutcome;

private:
    class Closing;

    BatchNumber closeLast();
    void requireRoomInWork(std::size_t uncommitted) const;
    void takeCommand(const wire::Descriptor& descriptor, std::string_view data, bool inSyncpoint);
    void forgetPuts();
    void requireLocalWork() const;
    /// Cuts it into segments if it is too long and allows that.
    void putOnQueue(UnitOfWork& work, const Handle& handle, const Put& put);
    BatchNumber commit(UnitOfWork& work, bool isRecorded);

    SessionServices& services_;
    Environment& env_;
    Peer peer_;
    Millis startedAt_;
    PutChecks putChecks_;
    UnitOfWork work_;
    std::size_t uncommittedPuts_ = 0;
    /// The id of the unit of work that it gave to a branch last.
    std::uint64_t branchWork_ = 0;
    /// For puts outside syncpoint.
    UnitOfWork immediate_;
    Publisher publisher_{services_.router, env_.clock};
    Reason pendingWarning_ = Reason::None;
    HandleTable handles_;
    /// Put on the command queue under syncpoint. They run at the commit.
    std::vector<MessageRef> commands_;
    std::size_t commandBytes_ = 0;
};

} // namespace orchard::core
