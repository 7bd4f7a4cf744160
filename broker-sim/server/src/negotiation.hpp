#pragma once

#include "core/definition.hpp"
#include "wire/handshake.hpp"

namespace orchard::server {

/// What holds on one socket.
struct LinkTerms {
    /// Empty until an offer has been answered.
    std::string channel;
    wire::Framing framing;
    /// The client is Orchard's, and understands the private verbs.
    bool isOrchard = false;
    std::size_t maxMessage = 0;
    /// 0 for a socket that is not shared, and keeps to plain headers.
    std::size_t conversations = 0;
    std::int32_t heartbeatSeconds = 0;
    std::int32_t processId = 0;
};

struct Negotiated {
    wire::InitialData answer;
    /// The answer refuses a value, so the client must offer again.
    bool isCounterOffer = false;
    LinkTerms terms;
};

/// Throws wire::WireError for an offer that nothing can be agreed on.
Negotiated negotiate(const wire::InitialData& offer, const core::Definition& channel,
                     const core::Definition& queueManager, std::size_t longestMessage);

} // namespace orchard::server
