#pragma once

#include "calls/xa.hpp"
#include "clients/client_socket.hpp"
#include "clients/dialect.hpp"
#include "engine.hpp"
#include "wire/delivery.hpp"

namespace orchard::server {

/// The asynchronous puts of a conversation whose outcome has not been reported.
struct AsyncPuts {
    wire::PutStatus status;
    /// Of the first put to fail in the open transaction, which can then only roll back.
    std::optional<core::Refusal> transactionFailure;
};

/// Thrown where a call cannot be answered until a consumer's search has ended. The call is then repeated.
struct SearchPending {};

/// One MQ connection on a socket. It keeps its output in order, and holds back what depends on the disk.
class Conversation {
public:
    Conversation(ClientSocket& socket, std::uint32_t number) : socket_(socket), number_(number) {}
    ~Conversation() { disconnect(core::Ending::Stopped); }

    ClientSocket& socket() const { return socket_; }
    Engine& engine() const { return socket_.engine(); }
    core::QueueManager& manager() const { return engine().manager(); }
    core::Environment& env() const { return engine().env(); }
    const ChannelTerms& terms() const { return socket_.protocol().terms(); }
    bool isConnected() const { return session_ != nullptr; }
    /// These two only while it is connected.
    core::Session& session() const { return *session_; }
    Dialect& dialect() const { return *dialect_; }
    AsyncPuts& asyncPuts() { return asyncPuts_; }
    core::Footprint& footprint() const { return *footprint_; }
    bool isDiskBehind() const { return engine().pace().isBehindFor(*footprint_); }
    /// After a put: stops reading the socket while the disk is far behind this conversation.
    void throttleIfFarAhead();

    bool isTraced() const { return session_ && engine().activityTrace().follows(session_->peer()); }
    /// Only if it is traced.
    void trace(const Activity& activity) const { engine().activityTrace().add(session_->peer(), activity); }
    /// Runs `action`. If the conversation is traced, that notes what `describe()` gives afterwards, or its refusal.
    auto traced(auto action, auto describe);

    /// Null unless the handle is open for reading.
    core::Handle* findReader(std::int32_t number) const;
    /// Null unless the handle's consumer has a feed of this class.
    template <class Feed>
    static Feed* feedOf(const core::Handle* handle) {
        return handle != nullptr && handle->consumer ? dynamic_cast<Feed*>(handle->consumer->feed()) : nullptr;
    }
    template <class Feed>
    void forEachFeed(auto action) const {
        for (const auto& [number, handle] : session_->handles()) {
            if (Feed* feed = feedOf<Feed>(&handle)) {
                std::invoke(action, *feed);
            }
        }
    }

    /// Throws wire::WireError.
    void handle(const wire::Segment& segment);
    core::BatchNumber disconnect(core::Ending ending);

    /// Runs `action(wire::CallHeader&)`, which returns a core::BatchNumber or throws core::Refusal. The reply is
    /// written by `writeBody(wire::Writer&)`, and is sent once that batch is on disk.
    void answer(const Call& call, auto action, auto writeBody);
    void answer(const Call& call, auto action) {
        answer(call, action, [](wire::Writer&) {});
    }
    void answer(LongSegment reply, core::BatchNumber batch) {
        holdRepliesUntil(batch);
        send(std::move(reply), repliesAfter_);
    }
    /// Answers a call that cannot fail, and has changed nothing on disk.
    void confirm(const Call& call, auto writeBody) {
        answer(call, [](wire::CallHeader&) { return core::nothingToSync; }, writeBody);
    }
    /// Makes later replies wait for the batch of something that gets no reply itself, such as an asynchronous put.
    /// They also wait until a large commit or rollback has been carried out, or an ended session has been closed.
    void holdRepliesUntil(core::BatchNumber batch) {
        repliesAfter_ = std::max(repliesAfter_, batch);
        if (isFinishingWork() && repliesAfter_ != untilWorkIsFinished) {
            awaitWork();
        }
    }
    /// Pauses the socket until a later turn in which the session's put is not pending, and then runs the action.
    /// Actions run in the order in which they came.
    void afterPut(std::function<void()> action);
    void refuse(const Call& call, const core::Refusal& refusal);
    /// Starts the answer to a request, for a caller that does without answer().
    wire::SegmentWriter reply(const wire::SegmentHeader& request, const wire::CallHeader& result);

    /// Starts a segment that answers nothing, to be sent once `batch` is on disk.
    wire::SegmentWriter send(wire::SegmentType type, core::BatchNumber batch = 0,
                             std::uint32_t request = wire::flowRequest);
    wire::SegmentWriter sendNotice(std::int32_t handle);
    /// Sends an ASYNC_MESSAGE with the first `length` bytes of the message, and fills in the global index.
    void deliver(wire::Delivery& delivery, const core::Outgoing& message, std::size_t length, core::BatchNumber batch);
    void deliver(std::int32_t handle, std::uint32_t firstIndex, const core::FrameRange& range);
    std::uint32_t lastGlobalIndex() const { return lastGlobalIndex_; }

    /// Whether so much output waits that busy consumers should get no more. wakeConsumers() is called when that is
    /// over.
    bool isCongested();
    /// Whether one waits for the disk.
    bool holdsLongSegment() const;
    /// While it is, consumers must take nothing more.
    bool isClosing() const { return socket_.protocol().ending().has_value(); }
    /// The call in hand was begun before, and had to wait for a name look-up or a search.
    bool isRepeatingCall() const { return isRepeatingCall_; }
    /// Throws core::Refusal if the queue manager is quiescing and the options say FAIL_IF_QUIESCING, unless the client
    /// reconnects. A call without that option makes a quiescing queue manager wait for this conversation.
    void checkQuiescing(std::int32_t options);
    /// Whether a consumer with these options gets nothing more, because it will ask again when it has reconnected.
    bool waitsForRestart(std::int32_t options) const;
    /// Whether a quiescing queue manager should wait for it. Only while it is connected.
    bool needsTime() const;
    void wakeConsumers();
    void onSynced();

private:
    static constexpr core::BatchNumber untilWorkIsFinished = UINT64_MAX;

    struct Held {
        core::BatchNumber batch;
        std::string bytes;
        /// It goes in front of the bytes.
        std::unique_ptr<LongSegment> segment = {};
    };

    std::string& output(core::BatchNumber batch);
    void send(LongSegment segment, core::BatchNumber batch);
    bool isFinishingWork() const { return !closing_.expired() || (session_ && session_->isFinishingWork()); }
    void awaitWork();
    void awaitPut(std::function<void()> action);
    void noteRefused(const Call& call, const core::Refusal& refusal) const;
    /// Absent for the calls that trace themselves, since they have several forms.
    std::optional<Activity> activityOf(const Call& call) const;
    void traceDelivery(std::int32_t handle, std::size_t length, const wire::Id& messageId) const;
    void takeCredentials(const wire::Segment& segment);
    void connect(Call& call);
    void finishConnect(const Call& call, wire::ConnectCall body, const Verdict& verdict);
    void carryOut(Call& call);
    /// Pauses the socket, and gives what handles the segment again.
    std::function<void()> suspendFor(const wire::Segment& segment);

    ClientSocket& socket_;
    std::uint32_t number_;
    wire::HeaderKind kind_ = wire::HeaderKind::Conversation;
    std::optional<wire::Credentials> credentials_;
    std::unique_ptr<Dialect> dialect_;
    std::unique_ptr<core::Session> session_;
    std::weak_ptr<const core::Session> closing_;
    AsyncPuts asyncPuts_;
    XaCalls xa_;
    std::shared_ptr<core::Footprint> footprint_ = std::make_shared<core::Footprint>();
    std::deque<Held> held_;
    core::BatchNumber repliesAfter_ = core::nothingToSync;
    std::uint32_t lastGlobalIndex_ = 0;
    bool hasWaitingConsumers_ = false;
    bool isRepeatingCall_ = false;
    bool ignoresQuiescing_ = false;
    /// Callbacks keep a weak pointer to this, to see whether the conversation still exists.
    std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

auto Conversation::traced(auto action, auto describe) {
    if (!isTraced()) [[likely]] {
        return action();
    }
    try {
        const auto result = action();
        trace(describe());
        return result;
    } catch (const core::Refusal& refusal) {
        Activity activity = describe();
        activity.completion = wire::Completion::Failed;
        activity.reason = refusal.reason();
        trace(activity);
        throw;
    } catch (const core::PutPending&) {
        trace(describe());
        throw;
    }
}

void Conversation::answer(const Call& call, auto action, auto writeBody) {
    wire::CallHeader result{.handle = call.handle};
    std::optional<Activity> activity = isTraced() ? activityOf(call) : std::nullopt;
    bool hasBody = true;
    try {
        holdRepliesUntil(action(result));
        if (result.reason != wire::Reason::None && result.completion == wire::Completion::Ok) {
            result.completion = wire::Completion::Warning;
        }
    } catch (const core::Refusal& refusal) {
        result = {wire::Completion::Failed, refusal.reason(), call.handle};
        noteRefused(call, refusal);
        hasBody = dialect_->explain(refusal);
    }
    if (activity) {
        activity->completion = result.completion;
        activity->reason = result.reason;
        trace(*activity);
    }
    wire::SegmentWriter writer = reply(call.header, result);
    if (hasBody) {
        writeBody(writer);
    }
    writer.finish();
}

/// Appends the first `length` bytes of a message's data.
void writeData(wire::Writer& writer, const core::Outgoing& message, std::size_t length);

} // namespace orchard::server
