#include "wire/handshake.hpp"

#include "wire/charset.hpp"
#include "wire/options.hpp"

namespace orchard::wire {
namespace {

constexpr std::int32_t userAndPassword = 1;

} // namespace

InitialData readInitialData(Reader& reader) {
    constexpr std::size_t shortestForm = 44;
    const std::string_view bytes = reader.bytes(reader.rest().size());
    if (bytes.size() < shortestForm || eyeCatcherOf(bytes) != InitialData().id.raw) {
        throw WireError("the initial data is malformed");
    }
    auto data = Reader(bytes, reader.order()).prefixOf<InitialData>(bytes.size());
    // Letters and digits lie above 127 in EBCDIC.
    if (std::ranges::any_of(data.channel.raw, [](unsigned char byte) { return byte >= 0x80; }) &&
        !writesAscii(data.ccsid)) {
        data = Reader(bytes, reader.order(), &Ebcdic::international()).prefixOf<InitialData>(bytes.size());
    }
    if (bytes.size() < offsetof(InitialData, queueManagerId)) {
        data.product = {};
    }
    return data;
}

void writeOffer(Writer& writer, const InitialData& offer) {
    const std::size_t start = writer.position();
    writer.write(offer);
    writer.buffer().resize(
        start + (offer.level < 10 ? offsetof(InitialData, queueManagerId) : offsetof(InitialData, passwordProtection)));
}

Credentials inCcsid(const Credentials& credentials, std::int32_t ccsid) {
    const auto convert = [ccsid](const std::string& text) {
        std::string bytes;
        try {
            Transcoder().fromUtf8(text, ccsid, bigEndianEncoding, bytes);
        } catch (const CharsetError&) {
            // The system behind such a queue manager may well keep its passwords in UTF-8.
            return writesAscii(ccsid) ? text : throw;
        }
        return bytes;
    };
    return {convert(credentials.user), convert(credentials.password)};
}

void write(Writer& writer, const Credentials& credentials) {
    writer.bytes("CAUT");
    writer.int32(userAndPassword);
    for (int sizeThenLength = 0; sizeThenLength < 2; ++sizeThenLength) {
        writer.int32(static_cast<std::int32_t>(credentials.user.size()));
        writer.int32(static_cast<std::int32_t>(credentials.password.size()));
    }
    writer.bytes(credentials.user);
    writer.bytes(credentials.password);
}

Credentials readCredentials(Reader& reader) {
    if (reader.bytes(4) != "CAUT") {
        throw WireError("the credentials are malformed");
    }
    reader.int32();
    const std::size_t userSize = reader.integer<std::uint32_t>(reader.order());
    const std::size_t passwordSize = reader.integer<std::uint32_t>(reader.order());
    const std::size_t userLength = reader.integer<std::uint32_t>(reader.order());
    const std::size_t passwordLength = reader.integer<std::uint32_t>(reader.order());
    // The header is longer from level 17, and only the length tells the two forms apart.
    constexpr std::size_t extra = 8;
    if (reader.rest().size() >= extra + userSize + passwordSize) {
        reader.bytes(extra);
    }
    return {unlabelledText(reader.bytes(userSize).substr(0, userLength)),
            unlabelledText(reader.bytes(passwordSize).substr(0, passwordLength))};
}

void write(Writer& writer, const Status& status) {
    writer.int32(8);
    writer.int32(static_cast<std::int32_t>(status.code));
    writer.bytes(status.text);
}

Status readStatus(Reader& reader) {
    if (reader.rest().empty()) {
        return {};
    }
    const std::int32_t length = reader.int32();
    const auto code = static_cast<StatusCode>(reader.int32());
    if (length == 12) {
        reader.int32();
    }
    // What another queue manager puts here is not text.
    const std::string_view rest = reader.rest();
    return {code, std::string(isValidUtf8(rest) && rest.find('\0') == std::string_view::npos ? rest : "")};
}

void write(Writer& writer, ConnectCall call, std::uint8_t level) {
    constexpr std::size_t sizeBeforeLevel10 = 260;
    constexpr std::int32_t flagsBeforeLevel10 = 3;
    const std::size_t start = writer.position();
    call.version = level < 12 ? 1 : 2;
    call.callFlags &= level < 10 ? flagsBeforeLevel10 : ~0;
    writer.write(call);
    writer.buffer().resize(start + (level < 10 ? sizeBeforeLevel10 : sizeof call));
}

std::string serverNameOf(std::string_view channel) {
    std::string name;
    for (const char each : channel) {
        name += each >= 'A' && each <= 'Z'   ? std::string(1, static_cast<char>(each - 'A' + 'a'))
                : each >= '0' && each <= '9' ? std::string(1, each)
                                             : toHex({&each, 1}, false) + '-';
    }
    return name + ".chl.mq.ibm.com";
}

} // namespace orchard::wire
