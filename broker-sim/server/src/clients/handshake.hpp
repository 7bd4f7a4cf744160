#pragma once

#include "core/objects/definition.hpp"
#include "security/applicant.hpp"

namespace orchard::server {

/// What a client and the queue manager have agreed for one socket.
struct ChannelTerms {
    /// Empty until an offer has been answered.
    std::string channel;
    wire::Framing framing;
    /// The client is Orchard's, and understands the private verbs.
    bool isOrchard = false;
    std::size_t maxMessage = 0;
    /// 0 for a socket that is not shared, and keeps to plain headers.
    std::size_t conversations = 0;
    std::int32_t heartbeatSeconds = 0;
    /// How many a client may leave unanswered in a row.
    std::int32_t heartbeatsToMiss = 1;
    std::int32_t processId = 0;
};

/// The queue manager's side of a negotiation.
struct ChannelSettings {
    const core::Definition& channel;
    const core::Definition& queueManager;
    /// The most that the memory budget allows.
    std::size_t longestMessage;
    /// Heartbeats come at least this often, whatever HBINT is, so that clients leave a hung process for its standby.
    std::int64_t longestHeartbeat = INT32_MAX;
};

/// The opening of a client's socket: offers and counter-offers, up to the first accepted MQCONN.
/// Methods throw wire::WireError.
class Handshake {
public:
    /// Adds to `applicant` what the client says of itself. `isStandard` is as in ServerOptions.
    Handshake(Applicant& applicant, bool isStandard) : applicant_(applicant), isStandard_(isStandard) {}

    const ChannelTerms& terms() const { return terms_; }
    bool hasAnswered() const { return !terms_.channel.empty(); }
    bool isComplete() const { return isComplete_; }

    wire::InitialData takeOffer(const wire::Segment& segment);
    /// Appends the answer to the offer that came under `header`. If it changes a value, the client must offer again.
    void answer(const wire::InitialData& offer, wire::SegmentHeader header, const ChannelSettings& own,
                std::string& output);
    void takeUser(const wire::Segment& segment);
    void complete() { isComplete_ = true; }

private:
    Applicant& applicant_;
    const bool isStandard_;
    ChannelTerms terms_;
    /// In seconds.
    std::int32_t allowedSilence_ = 0;
    bool isComplete_ = false;
};

} // namespace orchard::server
