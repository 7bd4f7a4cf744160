#include "wire/rfh2.hpp"

namespace orchard::wire {
namespace {

template <class Header>
void describeBody(MessageParts& parts, const Header& header) {
    constexpr std::int32_t inheritCcsid = -2;
    parts.encoding = header.encoding;
    parts.format = header.format;
    if (header.ccsid != inheritCcsid) {
        parts.ccsid = header.ccsid;
    }
}

} // namespace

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
    // Nearly every message has this, which is quicker to see than by trimming.
    static constexpr Chars<8> blankPaddedRfh2 = format::rfh2;
    if (parts.format != blankPaddedRfh2 && parts.format.view() == format::deadLetter) {
        Reader reader(parts.body, orderOfEncoding(parts.encoding));
        parts.deadLetter = reader.read<DeadLetterHeader>();
        parts.body = reader.rest();
        describeBody(parts, *parts.deadLetter);
    }
    if (parts.format == blankPaddedRfh2 || parts.format.view() == format::rfh2) {
        Reader reader(parts.body, orderOfEncoding(parts.encoding));
        const auto header = reader.read<Rfh2Header>();
        if (header.version != 2 || header.length < static_cast<std::int32_t>(sizeof header)) {
            throw WireError("the RFH2 header is malformed");
        }
        parts.hasRfh2 = true;
        parts.folders = Folders(reader.bytes(static_cast<std::size_t>(header.length) - sizeof header), reader.order());
        parts.body = reader.rest();
        describeBody(parts, header);
    }
    return parts;
}

Rfh2Writer::Rfh2Writer(std::string& out, ByteOrder order, const Rfh2Header& header)
    : writer_(out, order), start_(out.size()) {
    writer_.write(header);
    writer_.patch(start_ + offsetof(Rfh2Header, length), sizeof header, order);
}

void Rfh2Writer::beginFolder(std::string_view name) {
    folderStart_ = writer_.position();
    writer_.int32(0);
    writer_.buffer().append(1, '<').append(name).push_back('>');
}

void Rfh2Writer::endFolder(std::string_view name) {
    writer_.buffer().append("</").append(name).push_back('>');
    close();
}

void Rfh2Writer::addFolder(std::string_view text) {
    folderStart_ = writer_.position();
    writer_.counted(text);
    close();
}

void Rfh2Writer::close() {
    writer_.align(folderStart_, ' ');
    writer_.patch(folderStart_, writer_.position() - folderStart_ - 4, writer_.order());
    writer_.patch(start_ + offsetof(Rfh2Header, length), writer_.position() - start_, writer_.order());
}

} // namespace orchard::wire
