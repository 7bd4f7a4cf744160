#pragma once

#include "transport/route.hpp"

#include <net/socket.hpp>
#include <wire/handshake.hpp>
#include <wire/segment_reader.hpp>

namespace orchard::mq {

/// A socket on which the two ends have agreed, ready for the MQCONN of conversation 1.
struct Dialled {
    net::Stream stream;
    wire::SegmentReader input;
    wire::InitialData agreed;
};

/// Connects and negotiates, within CONNECTTIMEOUT. Throws JMSException.
Dialled dial(const Route& route, const api::Settings& factory);

} // namespace orchard::mq
