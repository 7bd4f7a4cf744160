// Input: a byte of options, and then a store's log. It is read as a start reads it, and as salvage does.

#include "fuzz.hpp"

#include "format.hpp"
#include "log_reader.hpp"

namespace orchard::fuzz {
namespace {

using store::FrameHeader;
using store::LogReader;

/// Gives each header in turn its checksums, which a fuzzer would not find.
void seal(std::string& log, const store::Round& round) {
    for (std::size_t at = 0; at + FrameHeader::storedSize <= log.size();) {
        const auto byte = [&](std::size_t offset) { return static_cast<std::uint8_t>(log[at + offset]); };
        const std::string_view changes =
            std::string_view(log).substr(at + FrameHeader::storedSize, byte(20) + 256U * byte(21));
        const FrameHeader header{round, byte(16), byte(23) >= 128, static_cast<std::uint32_t>(changes.size()),
                                 static_cast<std::uint32_t>(store::checksumOf(changes))};
        if (byte(0) != 0) { // The others stay as damage.
            header.encode().copy(&log[at], FrameHeader::storedSize);
        }
        at += FrameHeader::storedSize + changes.size();
    }
}

} // namespace

void test(std::string_view input) {
    if (input.empty()) {
        return;
    }
    const auto options = static_cast<std::uint8_t>(input.front());
    std::string log(input.substr(1));
    const LogReader::Source source = [&log](std::int64_t offset, std::size_t size) {
        require(offset >= 0 && size <= FrameHeader::mostChangeBytes, "a read is of a bounded size");
        return log.substr(std::min(static_cast<std::size_t>(offset), log.size()), size);
    };
    store::Round round{0x0123456789ABCDEF, 1};
    if ((options & 1) != 0) {
        seal(log, round);
    }
    round = LogReader(source, {}, LogReader::OnDamage::Salvage).firstRound().value_or(round);
    const std::string count = FrameHeader{round, options / 2U % 8}.encode();
    const store::LogContents strict = LogReader(source, count, LogReader::OnDamage::Stop).read(round);
    const store::LogContents salvaged = LogReader(source, count, LogReader::OnDamage::Salvage).read(round);
    require(salvaged.changes.size() >= strict.changes.size(), "salvage finds all that a start does");
    require(strict.damageAt.value_or(0) <= std::ssize(log), "damage lies within the log");
    require(strict.changes.weight() <= 32 * log.size(), "memory is in proportion to the log");
}

} // namespace orchard::fuzz
