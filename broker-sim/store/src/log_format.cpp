#include "log_format.hpp"

#include "changes.hpp"
#include "format.hpp"

#include <sys/random.h>

namespace orchard::store {
namespace {

constexpr std::size_t checkedHeaderSize = FrameHeader::storedSize - sizeof(std::uint32_t);
constexpr std::uint32_t endOfCommit = 1U << 31;

std::uint32_t storedChecksumOf(std::string_view header) {
    return wire::Reader(header.substr(checkedHeaderSize), storedOrder).integer<std::uint32_t>(storedOrder);
}

std::optional<FrameHeader> fieldsOf(std::string_view bytes) {
    wire::Reader reader(bytes, storedOrder);
    const auto word = [&reader] { return reader.integer<std::uint32_t>(storedOrder); };
    FrameHeader header{.round = {reader.int64(), reader.int64()}, .commit = word()};
    const std::uint32_t size = word();
    header.endsCommit = (size & endOfCommit) != 0;
    header.changeBytes = size & ~endOfCommit;
    header.changeChecksum = word();
    return header.changeBytes <= FrameHeader::mostChangeBytes ? std::optional(header) : std::nullopt;
}

} // namespace

Round Round::next() const {
    Round round{.number = number + 1};
    if (TEMP_FAILURE_RETRY(::getrandom(&round.salt, sizeof round.salt, 0)) < 0) {
        failWithErrno("get random bytes for", "the log");
    }
    return round;
}

std::string FrameHeader::encode() const {
    std::string bytes;
    bytes.reserve(storedSize);
    wire::Writer writer(bytes, storedOrder);
    writer.int64(round.salt);
    writer.int64(round.number);
    for (const std::uint32_t word : {commit, changeBytes | (endsCommit ? endOfCommit : 0), changeChecksum}) {
        writer.integer(word, storedOrder);
    }
    writer.integer(static_cast<std::uint32_t>(checksumOf(bytes)), storedOrder);
    return bytes;
}

std::optional<FrameHeader> FrameHeader::decode(std::string_view bytes) {
    const bool isIntact =
        bytes.size() == storedSize && checksumOf(bytes.substr(0, checkedHeaderSize)) == storedChecksumOf(bytes);
    return isIntact ? fieldsOf(bytes) : std::nullopt;
}

std::optional<FrameHeader> FrameHeader::mend(std::string_view bytes) {
    std::string checked(bytes.substr(0, checkedHeaderSize));
    return bytes.size() == storedSize && mendBit(0, checked, storedChecksumOf(bytes)) ? fieldsOf(checked)
                                                                                      : std::nullopt;
}

Round readRound(const Database& database) {
    Statement select(database, "SELECT bytes FROM checkpoint WHERE id = 0");
    Rows row = select.query();
    if (const auto header = row.next() ? FrameHeader::decode(row.bytes(0)) : std::nullopt) {
        return header->round;
    }
    throw Corruption("the checkpoint in " + database.path() + " is damaged" + remedyFor(database.path()));
}

void writeRound(const Database& database, const Round& round) {
    Statement(database, "REPLACE INTO checkpoint VALUES(0, ?)").run(FrameHeader{round}.encode());
}

} // namespace orchard::store
