#include "wire/handshake.hpp"

#include "wire/charset.hpp"
#include "wire/options.hpp"

namespace orchard::wire {
namespace {

constexpr std::size_t credentialsHeaderSize = 32;
constexpr std::size_t shortCredentialsHeaderSize = 24;
constexpr std::int32_t userAndPassword = 1;

} // namespace

bool writesAscii(std::int32_t ccsid) try {
    if (ccsid == InitialData().ccsid || ccsid == utf8) {
        return true;
    }
    std::string letter;
    Transcoder().fromUtf8("A", ccsid, bigEndianEncoding, letter);
    return letter == "A";
} catch (const CharsetError&) {
    return false;
}

InitialData readInitialData(Reader& reader) {
    constexpr std::size_t shortestForm = 44;
    if (reader.rest().size() < shortestForm || !reader.rest().starts_with("ID  ")) {
        throw WireError("the initial data is malformed");
    }
    const bool namesProduct = reader.rest().size() >= offsetof(InitialData, queueManagerId);
    auto data = reader.prefixOf<InitialData>(reader.rest().size());
    if (!namesProduct) {
        data.product = {};
    }
    // Letters and digits lie above 127 in EBCDIC.
    if (std::ranges::any_of(data.channel.raw, [](unsigned char byte) { return byte >= 0x80; }) &&
        !writesAscii(data.ccsid)) {
        // Names are made of the characters that the EBCDIC pages have in common, so one page serves for all.
        constexpr std::int32_t international = 500;
        convertFields(international, data.channel, data.queueManager);
    }
    return data;
}

void write(Writer& writer, const Credentials& credentials) {
    const std::size_t start = writer.position();
    writer.bytes("CAUT");
    writer.int32(userAndPassword);
    for (int sizeThenLength = 0; sizeThenLength < 2; ++sizeThenLength) {
        writer.int32(static_cast<std::int32_t>(credentials.user.size()));
        writer.int32(static_cast<std::int32_t>(credentials.password.size()));
    }
    writer.fill(credentialsHeaderSize - shortCredentialsHeaderSize);
    writer.bytes(credentials.user);
    writer.bytes(credentials.password);
    writer.align(start);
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
    // Two forms of the header exist, and only the length tells them apart.
    constexpr std::size_t extra = credentialsHeaderSize - shortCredentialsHeaderSize;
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
    return {code, std::string(reader.rest())};
}

} // namespace orchard::wire
