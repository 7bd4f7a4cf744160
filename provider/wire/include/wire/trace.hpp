#pragma once

#include "wire/segment_reader.hpp"

namespace orchard::wire {

/// Describes the segments of one socket. Bytes that could hold a login, a key or a message are left out.
class Trace {
public:
    /// Takes one line. Those that show bytes start with a blank.
    using Sink = std::function<void(const std::string&)>;

    Trace(Sink sink, std::uint64_t socketNumber);

    void received(const Segment& segment) const { write("<-", segment); }
    /// Takes the bytes as they are written, in pieces of any length.
    void sent(std::string_view bytes);

private:
    void write(std::string_view arrow, const Segment& segment) const;

    Sink sink_;
    std::uint64_t socketNumber_;
    SegmentReader outgoing_;
};

} // namespace orchard::wire
