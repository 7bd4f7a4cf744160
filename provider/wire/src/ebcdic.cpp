#include "wire/ebcdic.hpp"

#include "wire/charset.hpp"

#include <fmt/core.h>

namespace orchard::wire {
namespace {

void translateBytes(std::span<char> text, const std::array<char, 256>& table) {
    for (char& each : text) {
        each = table[static_cast<unsigned char>(each)];
    }
}

} // namespace

std::shared_ptr<const Ebcdic> Ebcdic::of(std::int32_t ccsid) {
    if (writesAscii(ccsid)) {
        return nullptr;
    }
    std::string letter;
    Transcoder().fromUtf8("A", ccsid, bigEndianEncoding, letter);
    if (letter != "\xC1") {
        throw CharsetError(fmt::format("Names cannot be written in CCSID {}.", ccsid), Reason::TargetCcsidError);
    }
    return std::make_shared<const Ebcdic>(Ebcdic(ccsid));
}

const Ebcdic& Ebcdic::international() {
    static const Ebcdic page(500);
    return page;
}

Ebcdic::Ebcdic(std::int32_t ccsid) {
    constexpr char questionMark = 0x6F;
    decoded_.fill('?');
    encoded_.fill(questionMark);
    Transcoder transcoder;
    std::string bytes;
    for (std::size_t code = 0; code < encoded_.size(); ++code) {
        try {
            const std::u16string character(1, static_cast<char16_t>(code));
            transcoder.fromUtf8(api::utf16ToUtf8(character).value(), ccsid, bigEndianEncoding, bytes);
        } catch (const CharsetError&) {
            continue;
        }
        if (bytes.size() == 1) {
            encoded_[code] = bytes.front();
            decoded_[static_cast<unsigned char>(bytes.front())] = static_cast<char>(code);
        }
    }
}

void Ebcdic::decode(std::span<char> text) const {
    translateBytes(text, decoded_);
}

void Ebcdic::encode(std::span<char> text) const {
    translateBytes(text, encoded_);
}

std::array<char, 4> eyeCatcherOf(std::string_view structure) {
    std::array<char, 4> id{};
    structure.copy(id.data(), id.size());
    if (Ebcdic::starts(structure)) {
        Ebcdic::international().decode(id);
    }
    return id;
}

} // namespace orchard::wire
