#pragma once

#include "core/messages/outgoing.hpp"
#include "core/objects/definition.hpp"
#include "wire/handshake.hpp"

/// The segments of a message channel.
namespace orchard::network {

/// The sequence number of a non-persistent message under NPMSPEED(FAST), which takes no part in resynchronisation.
constexpr std::int32_t unnumbered = 0;

/// Sequence numbers run from 1 to SEQWRAP, and then start again. 0 stands in front of the very first.
constexpr std::int32_t numberAfter(std::int32_t number, std::int64_t steps, std::int32_t wrap) {
    return steps == 0 ? number : static_cast<std::int32_t>((number + steps - 1) % wrap + 1);
}
constexpr std::int64_t stepsBetween(std::int32_t from, std::int32_t to, std::int32_t wrap) {
    return ((std::int64_t{to} - from) % wrap + wrap) % wrap;
}

/// What the two ends of a connection have settled.
struct Terms {
    std::int32_t batchSize = 1;
    std::int32_t wrap = 0;
    std::int32_t heartbeatSeconds = 0;
    std::size_t maxMessage = 0;
    std::size_t maxSegment = wire::defaultSegmentSize;
    bool fast = false;

    /// Throws wire::WireError for values that cannot work.
    static Terms of(const wire::InitialData& data);
};

wire::InitialData offerFor(const core::Definition& channel, const core::Definition& queueManager);
/// `own` with each limit lowered to what was offered.
wire::InitialData answerTo(const wire::InitialData& offer, wire::InitialData own);

std::string segmentOf(const wire::InitialData& data);
/// A body of its length, the words, and the text.
std::string segmentOf(wire::SegmentType type, std::uint8_t flags, std::initializer_list<std::int32_t> words,
                      std::string_view text = {});
std::string heartbeatSegment();

/// A Status segment, which may also give the last sequence number of its sender.
struct Report {
    wire::Status status;
    std::optional<std::int32_t> number;
};
std::string segmentOf(const Report& report, std::uint8_t flags);
Report readReport(const wire::Segment& segment);

/// Appends a message, in as many segments as it needs.
void writeMessage(std::string& out, const Terms& terms, std::int32_t number, const core::Remote& destination,
                  const wire::Descriptor& descriptor, std::string_view head, std::string_view rest);

struct Arrival {
    std::int32_t number = unnumbered;
    core::Remote destination;
    wire::Descriptor descriptor;
    std::string_view data;
};

/// Puts messages together from their segments.
class MessageAssembler {
public:
    /// The data lives as long as the segment, and until release(). Throws wire::WireError.
    std::optional<Arrival> add(const wire::Segment& segment, std::size_t longest);
    /// The length that the unfinished message has announced; 0 if there is none.
    std::size_t expectedBytes() const { return isOpen_ ? announced_ : 0; }
    void release() { std::string().swap(parts_); }

private:
    std::string parts_;
    std::size_t announced_ = 0;
    bool isOpen_ = false;
};

} // namespace orchard::network
