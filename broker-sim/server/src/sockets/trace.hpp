#pragma once

#include "core/base/environment.hpp"
#include "wire/segment_reader.hpp"

namespace orchard::server {

/// Logs the segments of one socket. Bodies that could hold a password, a key or a message are left out.
class Trace {
public:
    Trace(core::Log log, std::uint64_t socketNumber);

    void received(const wire::Segment& segment) const { write("<-", segment); }
    /// Takes the bytes as they are written, in pieces of any length.
    void sent(std::string_view bytes);

private:
    void write(std::string_view arrow, const wire::Segment& segment) const;

    core::Log log_;
    std::uint64_t socketNumber_;
    wire::SegmentReader outgoing_;
};

} // namespace orchard::server
