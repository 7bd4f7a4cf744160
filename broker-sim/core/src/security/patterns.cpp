#include "security/patterns.hpp"

#include "core/security/security.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include <fnmatch.h>

namespace orchard::core {
namespace {

std::vector<std::string> splitAt(std::string_view text, char separator) {
    std::vector<std::string> pieces(1);
    for (const char each : text) {
        if (each == separator) {
            pieces.emplace_back();
        } else {
            pieces.back() += each;
        }
    }
    return pieces;
}

bool isNameApartFrom(std::string_view wildcards, std::string_view profile) {
    std::string name(profile);
    std::ranges::replace_if(
        name, [wildcards](char each) { return wildcards.find(each) != std::string_view::npos; }, 'X');
    return isValidObjectName(name);
}

/// Puts as many `filler` in place of the first `gap` as bring the pieces to `size`, with at least `least` of them.
void widen(std::vector<std::string>& pieces, std::string_view gap, const std::string& filler, std::size_t size,
           std::size_t least) {
    if (const auto place = std::ranges::find(pieces, gap); place != pieces.end() && pieces.size() + least <= size + 1) {
        const std::size_t count = size + 1 - pieces.size();
        pieces.insert(pieces.erase(place), count, filler);
    }
}

/// The parts of an address or pattern, with `::` and a `*` that stands for several written out.
std::vector<std::string> addressParts(std::string_view text, bool isVersion6) {
    std::vector<std::string> parts = splitAt(text, isVersion6 ? ':' : '.');
    if (text.starts_with("::")) {
        parts.erase(parts.begin());
    }
    if (text.ends_with("::")) {
        parts.pop_back();
    }
    if (text.find("::") != std::string_view::npos) {
        widen(parts, "", "0", 8, 1);
    } else if (std::ranges::count(parts, "*") == 1) {
        widen(parts, "*", "*", isVersion6 ? 8 : 4, 1);
    }
    return parts;
}

bool readNumber(std::string_view digits, int base, std::uint32_t& number) {
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
    return error == std::errc() && end == digits.data() + digits.size();
}

} // namespace

bool isValidProfile(std::string_view profile) {
    const std::vector<std::string> qualifiers = splitAt(profile, '.');
    const auto doubled =
        std::ranges::count_if(qualifiers, [](const std::string& each) { return each.find("**") != std::string::npos; });
    return isNameApartFrom("*?", profile) && doubled <= 1 && doubled == std::ranges::count(qualifiers, "**");
}

bool matchesProfile(std::string_view profile, std::string_view name) {
    if (profile.find_first_of("*?") == std::string_view::npos) {
        return profile == name;
    }
    std::vector<std::string> wanted = splitAt(profile, '.');
    const std::vector<std::string> found = splitAt(name, '.');
    widen(wanted, "**", "*", found.size(), 0);
    return std::ranges::equal(wanted, found, matchesChannelProfile);
}

bool isValidChannelProfile(std::string_view profile) {
    return isNameApartFrom("*", profile);
}

bool matchesChannelProfile(std::string_view profile, std::string_view channel) {
    // A valid profile holds none of the other characters that fnmatch() gives a meaning.
    return fnmatch(std::string(profile).c_str(), std::string(channel).c_str(), 0) == 0;
}

Specificity specificityOf(std::string_view profile) {
    enum Weight : std::size_t { Qualifiers, Run, One, Character, End };
    Specificity weights;
    for (; !profile.empty(); profile.remove_prefix(profile.starts_with("**") ? 2 : 1)) {
        weights.push_back(profile.starts_with("**") ? Qualifiers
                          : profile.front() == '*'  ? Run
                          : profile.front() == '?'  ? One
                                                    : Character);
    }
    // `A` says more than `A.**`, but `A*` less than `A*B`.
    if (!weights.empty() && weights.back() >= One) {
        weights.push_back(End);
    }
    return weights;
}

AddressPattern::AddressPattern(std::string_view pattern) {
    if (pattern == "*") {
        return;
    }
    const bool isVersion6 = pattern.find(':') != std::string_view::npos;
    const std::uint32_t highest = isVersion6 ? 0xFFFF : 0xFF;
    const std::vector<std::string> parts = addressParts(pattern, isVersion6);
    bool valid = parts.size() == (isVersion6 ? 8U : 4U);
    for (const std::string_view part : parts) {
        Range range{0, highest};
        if (part != "*") {
            const std::size_t dash = part.find('-');
            const int base = isVersion6 ? 16 : 10;
            valid = valid && readNumber(part.substr(0, dash), base, range.least) &&
                    readNumber(dash == std::string_view::npos ? part : part.substr(dash + 1), base, range.most);
        }
        valid = valid && range.least <= range.most && range.most <= highest;
        parts_.push_back(range);
    }
    if (!valid) {
        throw std::invalid_argument(
            fmt::format("'{}' is not an IP address pattern such as 10.1.*; host names are not looked up", pattern));
    }
}

bool AddressPattern::matches(std::string_view numericAddress) const {
    if (parts_.empty()) {
        return true;
    }
    // An IPv4 client of an IPv6 listener is known by its IPv4 address, and a zone is no part of an address.
    if (numericAddress.find('.') != std::string_view::npos) {
        numericAddress.remove_prefix(numericAddress.rfind(':') + 1);
    }
    const AddressPattern address(numericAddress.substr(0, numericAddress.find('%')));
    return std::ranges::equal(parts_, address.parts_, [](const Range& wanted, const Range& found) {
        return wanted.least <= found.least && found.most <= wanted.most;
    });
}

Specificity AddressPattern::specificity() const {
    Specificity weights;
    for (const Range& part : parts_) {
        weights.push_back(0xFFFF - (part.most - part.least));
    }
    return weights;
}

} // namespace orchard::core
