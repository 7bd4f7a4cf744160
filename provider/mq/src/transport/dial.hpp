#pragma once

#include "transport/route.hpp"
#include "transport/trace_file.hpp"

#include <net/socket.hpp>
#include <wire/handshake.hpp>
#include <wire/segment_reader.hpp>

namespace orchard::mq {

/// A socket on which the two ends have agreed, ready for the MQCONN of conversation 1.
struct Dialled {
    net::Stream stream;
    wire::SegmentReader input;
    /// Only a queue manager that is not Orchard's leaves the heartbeat or the conversations at 0.
    wire::InitialData agreed;
    wire::Framing framing;
    /// What `framing` points to.
    std::shared_ptr<const wire::Ebcdic> ebcdic;
    /// Usually null.
    std::unique_ptr<wire::Trace> trace;
};

/// Connects and negotiates, within CONNECTTIMEOUT. Throws JMSException.
Dialled dial(const Route& route, const api::Settings& factory);

} // namespace orchard::mq
