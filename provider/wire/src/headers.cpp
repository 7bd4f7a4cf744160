#include "wire/charset.hpp"
#include "wire/rfh1.hpp"

#include <fmt/core.h>
#include <utility>
#include <vector>

namespace orchard::wire {
namespace {

/// The formats and eye-catchers of those that IBM's JMS client steps over. It leaves CICS's and IMS's in the body.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> skippedHeaders{
    {{"MQHRF", "RFH"}, {"MQHMDE", "MDE"}, {"MQHWIH", "WIH"}, {"MQHSAP", "SAPH"}}};

template <class Header>
void describeBody(MessageParts& parts, const Header& header) {
    constexpr std::int32_t inheritCcsid = -2;
    parts.encoding = header.encoding;
    parts.format = header.format;
    if (header.ccsid != inheritCcsid) {
        parts.ccsid = header.ccsid;
    }
}

/// Reads the header that `parts` describes, whose characters are in the CCSID that it gives.
template <class Header>
Header readHeader(const MessageParts& parts, auto... characterFields) {
    auto header = Reader(parts.body, orderOfEncoding(parts.encoding)).prefixOf<Header>(sizeof(Header));
    if (Ebcdic::starts(parts.body)) {
        convertFields(parts.ccsid, header.id, header.format, header.*characterFields...);
    }
    return header;
}

/// Moves `parts` on to what follows a header, and returns what lies between its fixed part and that.
template <class Header>
std::string_view stepOver(MessageParts& parts, const Header& header, std::int32_t length) {
    if (std::cmp_less(length, sizeof header) || std::cmp_greater(length, parts.body.size())) {
        throw WireError(fmt::format("the {} header has a wrong length", header.id.str()));
    }
    const std::string_view whole = parts.body.substr(0, static_cast<std::size_t>(length));
    parts.body.remove_prefix(whole.size());
    describeBody(parts, header);
    return whole.substr(sizeof header);
}

DeadLetterHeader takeDeadLetterHeader(MessageParts& parts) {
    using Header = DeadLetterHeader;
    const auto header = readHeader<Header>(parts, &Header::queue, &Header::queueManager, &Header::application,
                                           &Header::putDate, &Header::putTime);
    if (header.id != Header().id || header.version != 1) {
        throw WireError("the dead-letter header is malformed");
    }
    stepOver(parts, header, sizeof header);
    return header;
}

Folders inUtf8(std::string_view bytes, std::int32_t ccsid, std::int32_t encoding) {
    std::string converted, text;
    Writer writer(converted, nativeOrder);
    Transcoder transcoder;
    for (Reader reader(bytes, orderOfEncoding(encoding)); !reader.rest().empty();) {
        transcoder.toUtf8(reader.counted(), ccsid, encoding, text);
        writer.counted(text);
    }
    return Folders(std::move(converted));
}

Folders takeRfh2(MessageParts& parts) {
    static constexpr Chars<4> eyeCatcher = Rfh2Header().id;
    const std::int32_t encoding = parts.encoding;
    const auto header = readHeader<Rfh2Header>(parts);
    if (header.id != eyeCatcher || header.version != 2) {
        throw WireError("the RFH2 header is malformed");
    }
    const std::string_view bytes = stepOver(parts, header, header.length);
    // Programs that leave the field at zero, or to be inherited, write UTF-8.
    return header.folderCcsid == utf8 || header.folderCcsid <= 0 ? Folders(bytes, orderOfEncoding(encoding))
                                                                 : inUtf8(bytes, header.folderCcsid, encoding);
}

/// Steps over one more header, if `parts` describes a valid one. Adds the folders of an RFH2 to `found`.
bool takeFurtherHeader(MessageParts& parts, std::vector<Folders>& found) try {
    MessageParts next = parts;
    const std::string_view name = parts.format.view();
    const auto* skipped = std::ranges::find(skippedHeaders, name, [](const auto& each) { return each.first; });
    if (name == format::rfh2) {
        const Folders folders = takeRfh2(next);
        for (Folders check = folders; check.next();) { // It throws if a length is wrong.
        }
        // MAXPROPL and the limit on properties hold only for the first RFH2.
        constexpr std::size_t longestFurther = 128 << 10;
        if (parts.body.size() - next.body.size() > longestFurther) {
            return false;
        }
        found.push_back(folders);
        next.hasRfh2 = true;
    } else if (name == format::deadLetter) {
        next.deadLetter = parts.deadLetter.value_or(takeDeadLetterHeader(next));
    } else if (skipped != skippedHeaders.end()) {
        const auto header = readHeader<ChainedHeader>(next);
        if (header.id.view() != skipped->second) {
            return false;
        }
        stepOver(next, header, header.length);
    } else {
        return false;
    }
    parts = next;
    return true;
} catch (const WireError&) {
    return false;
}

} // namespace

std::optional<std::string> rfh1::take(MessageParts& parts) {
    if (parts.format.view() != rfh1::format) {
        return std::nullopt;
    }
    const std::int32_t ccsid = parts.ccsid > 0 ? parts.ccsid : utf8;
    const auto header = readHeader<ChainedHeader>(parts);
    if (header.id != ChainedHeader().id || header.version != 1) {
        throw WireError("the RFH1 header is malformed");
    }
    const std::string_view bytes = stepOver(parts, header, header.length);
    std::string text;
    Transcoder().toUtf8(bytes.substr(0, bytes.find('\0')), ccsid, bigEndianEncoding, text);
    return text;
}

Folders::Folders(std::string bytes)
    : owned_(std::make_shared<const std::string>(std::move(bytes))), reader_(*owned_, nativeOrder) {}

std::optional<std::string_view> Folders::next() {
    if (reader_.rest().empty()) {
        return std::nullopt;
    }
    const std::string_view padded = reader_.counted();
    return padded.substr(0, padded.rfind('>') + 1);
}

MessageParts takeApart(const Descriptor& descriptor, std::string_view data) {
    MessageParts parts;
    parts.body = data;
    describeBody(parts, descriptor);
    // Nearly every message has this format, and comparing it padded is faster than trimming it.
    static constexpr Chars<8> blankPaddedRfh2 = format::rfh2;
    if (parts.format != blankPaddedRfh2 && parts.format.view() == format::deadLetter) {
        parts.deadLetter = takeDeadLetterHeader(parts);
    }
    if (parts.format == blankPaddedRfh2 || parts.format.view() == format::rfh2) {
        parts.folders = takeRfh2(parts);
        parts.hasRfh2 = true;
    }
    return parts;
}

MessageParts takeAllApart(const Descriptor& descriptor, std::string_view data) {
    constexpr int mostFurther = 8;
    MessageParts parts = takeApart(descriptor, data);
    if (const std::string_view name(parts.format.raw.data(), 3); name != "MQH" && name != "MQD") {
        return parts;
    }
    std::vector<Folders> found{parts.folders};
    for (int count = 0; count < mostFurther && takeFurtherHeader(parts, found); ++count) {
    }
    if (found.size() > 1) {
        std::string merged;
        for (auto each = found.rbegin(); each != found.rend(); ++each) {
            while (const std::optional<std::string_view> folder = each->next()) {
                Writer(merged, nativeOrder).counted(*folder);
            }
        }
        parts.folders = Folders(std::move(merged));
    }
    return parts;
}

std::optional<DeadLetterHeader> findDeadLetterHeader(const Descriptor& descriptor, std::string_view data) try {
    MessageParts parts{.encoding = descriptor.encoding, .ccsid = descriptor.ccsid, .body = data};
    if (descriptor.format.view() != format::deadLetter) {
        return std::nullopt;
    }
    DeadLetterHeader header = takeDeadLetterHeader(parts);
    header.ccsid = parts.ccsid; // It may have been inherited.
    return header;
} catch (const WireError&) {
    return std::nullopt;
}

} // namespace orchard::wire
