#pragma once

#include "calls/calls.hpp"

namespace orchard::server {

/// What the listeners of one conversation have in common.
struct ListenerGate {
    bool started = false;
    /// The handle whose listener has a message in hand. The others wait, because they share its unit of work.
    std::int32_t busyHandle = 0;
};

/// Answers the REQUEST_MSGS of one handle of a foreign client.
///
/// Such a client cannot give a message back, so it gets one only when its application wants one. The exception is
/// read ahead of what would not outlive the consumer anyway: non-persistent copies of a non-durable subscription.
/// A client that reads ahead takes its last request to stand, so it is told when there is a message to ask for.
class RequestFeed final : public core::Consumer::Feed {
public:
    RequestFeed(Conversation& conversation, core::Handle& handle, ListenerGate& gate)
        : conversation_(conversation), session_(conversation.session()), handle_(handle), gate_(gate) {}
    ~RequestFeed() override;

    /// Says that the handle reads a JMS subscription.
    void noteJms() { isJms_ = true; }
    /// Says that the handle reads a non-durable subscription, and that nobody else does.
    void allowStreaming() { streamable_ = true; }
    void take(const wire::MessageRequest& request, const std::optional<wire::Selection>& selection);
    void setListener(bool isSet);
    /// The conversation's listeners are ready, and have had the deliveries up to this one.
    void resumeListening(std::uint32_t lastReceived);
    /// The conversation's listeners have been stopped.
    void stopListening();
    /// Ends a get that is waiting.
    void interrupt(wire::Reason reason);

    State state() const override;
    bool serveOne() override;

private:
    enum class Wanted : std::uint8_t { Nothing, ByGet, ByListener };
    struct Streamed {
        std::uint32_t globalIndex;
        std::size_t bytes;
    };

    bool readsAhead() const;
    bool isWanted() const;
    bool mayStreamNext();
    void announcePause();
    void serveBeforeAnswering();
    void forgetReceived(std::uint32_t globalIndex);
    void releaseGate();
    void send(const Fetched& fetched);
    void reportObstacle(const core::Refusal& refusal);
    void notify(std::int32_t code, std::int32_t value = 0);
    wire::Delivery startDelivery(wire::Reason reason);

    Conversation& conversation_;
    const core::Session& session_;
    core::Handle& handle_;
    ListenerGate& gate_;
    wire::MessageRequest request_;
    wire::Selection selection_;
    /// The last one that was not for a single message, by its token.
    wire::Selection standingSelection_;
    Wanted wanted_ = Wanted::Nothing;
    std::uint32_t lastIndex_ = 0;
    /// Of the last delivery, until a request shows that the client has had it.
    std::optional<std::uint32_t> unconfirmed_;
    std::deque<Streamed> streamed_;
    std::size_t streamedBytes_ = 0;
    bool streamable_ = false;
    bool isJms_ = false;
    bool hasListener_ = false;
    /// Since the last request, the client has been told that it must ask.
    bool isPauseAnnounced_ = false;
    /// The client has been told that its listener can get nothing, and not yet that it can again.
    bool isInhibitionAnnounced_ = false;
    /// The last attempt left its search unfinished.
    bool wasPending_ = false;
    wire::Reason reportedObstacle_ = wire::Reason::None;
};

/// Sends an ASYNC_MESSAGE that has a reason in place of a message.
void deliverFailure(Conversation& conversation, wire::Delivery delivery);

} // namespace orchard::server
