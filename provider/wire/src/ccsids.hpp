#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace orchard::wire {

/// How to convert a CCSID with ICU so that the text is what IBM's Java client reads and writes.
struct Ccsid {
    /// The name of ICU's converter.
    std::string converter;
    /// Characters as ICU reads them and, at the same places, as Java does. Of two entries, the first counts.
    std::u16string_view inIcu;
    std::u16string_view inJava;
    /// Set if the CCSID is only a part of the converter's table.
    bool (*isInRange)(std::string_view bytes, std::u16string_view text) = nullptr;
};

/// Nothing if ICU has no table for it.
std::optional<Ccsid> describeCcsid(std::int32_t ccsid);

/// Whether it is UTF-16 in the byte order of the message's encoding.
constexpr bool followsEncoding(std::int32_t ccsid) {
    return ccsid == 1200 || ccsid == 13488 || ccsid == 17584;
}

} // namespace orchard::wire
