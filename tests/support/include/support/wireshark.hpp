#pragma once

#include "support/process.hpp"
#include "support/proxy.hpp"

namespace orchard::test {

/// What Wireshark finds malformed, cannot frame, or does not know as a segment's type.
constexpr const char* faultyPackets =
    "_ws.malformed || _ws.expert.severity >= error || (tcp.len > 0 && !mq && !tcp.reassembled_in) || "
    "(mq && !mq.tsh.type) || mq.tsh.type in {0, 0x10..0x80, 0x90, 0xa0, 0xab..0xb0, 0xbb..0xff}";

/// Runs tshark on what a proxy has recorded.
Outcome tshark(const std::vector<Proxy::Packet>& packets, const Arguments& options);

} // namespace orchard::test
