#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace orchard::wire {

/// Translates the character fields of structures between Latin-1 and the single bytes of an EBCDIC page.
/// A character that the other lacks becomes `?`; no name has one.
class Ebcdic {
public:
    /// Null for a CCSID that is based on ASCII. Throws CharsetError for one that is neither.
    static std::shared_ptr<const Ebcdic> of(std::int32_t ccsid);
    /// Names are made of the characters that the pages have in common, so this one can read them all.
    static const Ebcdic& international();
    /// Eye-catchers are capitals, which in EBCDIC have the top bit set.
    static bool starts(std::string_view structure) { return !structure.empty() && (structure.front() & 0x80) != 0; }

    void decode(std::span<char> text) const;
    void encode(std::span<char> text) const;

private:
    explicit Ebcdic(std::int32_t ccsid);

    std::array<char, 256> decoded_{};
    std::array<char, 256> encoded_{};
};

/// A peer may write an eye-catcher in either code. This gives it in ASCII.
std::array<char, 4> eyeCatcherOf(std::string_view structure);

} // namespace orchard::wire
