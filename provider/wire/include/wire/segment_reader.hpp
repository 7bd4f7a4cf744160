#pragma once

#include "wire/segment.hpp"

#include <functional>
#include <map>
#include <span>
#include <vector>

namespace orchard::wire {

/// Turns a socket's bytes into whole calls, deliveries and control segments.
class SegmentReader {
public:
    /// `maxCall` bounds one call, after decompression; twice that bounds all the unfinished calls together.
    explicit SegmentReader(std::size_t maxCall) : maxCall_(maxCall) {}

    void setMaxCall(std::size_t maxCall) { maxCall_ = maxCall; }

    /// Where to read to, at least `least` bytes. Follow with filled(). Ends the life of the last segment.
    std::span<char> space(std::size_t least = 1);
    void filled(std::size_t count);

    /// The segment's body lives until the next call on this object. Throws WireError.
    std::optional<Segment> next();

    /// The memory that the calls which have begun to arrive will take, by what they announce or have already.
    std::size_t expectedBytes() const;
    /// Gives away what has come of each of those calls, and expects no more memory for it.
    void takeUnfinished(const std::function<void(std::uint32_t conversation, std::string_view bytes)>& take);
    /// Stops the buffer from growing past this, other than to hold one segment.
    void setLargestBuffer(std::size_t size) { largestBuffer_ = size; }

private:
    struct Unfinished {
        SegmentHeader header;
        std::string body;
        std::size_t announced = 0;
        std::size_t taken = 0;
    };

    std::optional<Segment> nextPart();
    std::string_view inflate(std::string_view packed);
    std::optional<Segment> assemble(const Segment& part);

    std::size_t maxCall_;
    std::vector<char> buffer_;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
    std::size_t largestBuffer_ = 256 << 10;
    std::map<std::uint32_t, Unfinished> unfinished_;
    std::size_t unfinishedBytes_ = 0;
    std::string assembled_;
    std::string inflated_;
};

} // namespace orchard::wire
