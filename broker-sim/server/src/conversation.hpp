#pragma once

#include "dialect.hpp"
#include "engine.hpp"
#include "link.hpp"
#include "wire/delivery.hpp"

namespace orchard::server {

/// The asynchronous puts of a conversation whose outcome has not been reported.
struct AsyncPuts {
    wire::PutStatus status;
    /// The first to fail in the open transaction.
    std::optional<core::Refusal> doom;
};

/// One MQ connection on a link. It keeps its output in order, and holds back what depends on the disk.
class Conversation {
public:
    Conversation(Link& link, std::uint32_t number) : link_(link), number_(number) {}
    ~Conversation() { disconnect(core::Ending::Stopped); }

    Link& link() const { return link_; }
    Engine& engine() const { return link_.engine(); }
    core::QueueManager& manager() const { return engine().manager(); }
    bool isConnected() const { return session_ != nullptr; }
    /// These two only while it is connected.
    core::Session& session() const { return *session_; }
    Dialect& dialect() const { return *dialect_; }
    AsyncPuts& asyncPuts() { return asyncPuts_; }

    /// Throws wire::WireError.
    void handle(const wire::Segment& segment);
    void disconnect(core::Ending ending);

    /// Runs `action(wire::CallHeader&)`, which may throw core::Refusal, and replies with `writeBody(wire::Writer&)`.
    template <class Action, class WriteBody>
    void answer(const Call& call, Action action, WriteBody writeBody);
    template <class Action>
    void answer(const Call& call, Action action) {
        answer(call, action, [](wire::Writer&) {});
    }
    void refuse(const Call& call, const core::Refusal& refusal);

    /// Starts a reply, to be sent once all that this conversation has changed is on disk.
    wire::SegmentWriter reply(const wire::SegmentHeader& request, const wire::CallHeader& result);
    /// Starts a segment that answers nothing, to be sent once `batch` is on disk.
    wire::SegmentWriter send(wire::SegmentType type, core::BatchNumber batch = 0,
                             std::uint32_t request = wire::flowRequest);
    wire::SegmentWriter sendNotice(std::int32_t handle);
    /// Sends an ASYNC_MESSAGE with the first `length` bytes of the message, and fills in the global index.
    void deliver(wire::Delivery& delivery, const core::Outgoing& message, std::size_t length, core::BatchNumber batch);
    std::uint32_t lastGlobalIndex() const { return lastGlobalIndex_; }
    /// Makes later replies wait for this batch too.
    void dependOn(core::BatchNumber batch) { lastChange_ = std::max(lastChange_, batch); }

    /// Whether a consumer that has something already should wait. stirConsumers() follows when it need not.
    bool isCongested();
    /// Of the output that waits for the disk.
    std::size_t heldBytes() const;
    /// The link is closing: consumers must take nothing more.
    void silence() { silenced_ = true; }
    bool isSilenced() const { return silenced_; }
    /// For a call with these options. While the queue manager quiesces, it throws core::Refusal if they ask for that,
    /// unless the client reconnects. Without that option, the conversation is kept until the end.
    void heedQuiescing(std::int32_t options);
    /// Whether a quiescing queue manager should wait for it. Only while it is connected.
    bool needsTime() const;
    void stirConsumers();
    void onSynced();

private:
    struct Held {
        core::BatchNumber batch;
        std::string bytes;
    };

    std::string& output(core::BatchNumber batch);
    void noteChanges();
    void noteRefused(const Call& call, const core::Refusal& refusal) const;
    void takeCredentials(const wire::Segment& segment);
    void connect(Call& call);
    void finishConnect(const Call& call, wire::ConnectCall body, const Verdict& verdict);
    void carryOut(Call& call);

    Link& link_;
    std::uint32_t number_;
    wire::HeaderKind kind_ = wire::HeaderKind::Conversation;
    std::optional<wire::Credentials> credentials_;
    std::unique_ptr<Dialect> dialect_;
    std::unique_ptr<core::Session> session_;
    AsyncPuts asyncPuts_;
    std::deque<Held> held_;
    /// The journal's count when the segment in hand arrived; absent between segments.
    std::optional<std::uint64_t> changesBefore_;
    core::BatchNumber lastChange_ = 0;
    std::uint32_t lastGlobalIndex_ = 0;
    bool starved_ = false;
    bool silenced_ = false;
    bool ignoresQuiescing_ = false;
    /// Lets a late verdict see that the conversation has gone.
    std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

template <class Action, class WriteBody>
void Conversation::answer(const Call& call, Action action, WriteBody writeBody) {
    wire::CallHeader result{.handle = call.handle};
    bool hasBody = true;
    try {
        action(result);
        if (result.reason != wire::Reason::None && result.completion == wire::Completion::Ok) {
            result.completion = wire::Completion::Warning;
        }
    } catch (const core::Refusal& refusal) {
        result = {wire::Completion::Failed, refusal.reason(), call.handle};
        noteRefused(call, refusal);
        hasBody = dialect_->explain(refusal);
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
