#include "match/name_pattern.hpp"

#include <api/text.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace orchard::match {
namespace {

using Part = NamePattern::Part;

constexpr std::string_view serialNumber = "serialnumber";

// clang-format off
/// As OpenSSL calls them, from the most telling to the least.
constexpr std::array<std::string_view, 16> types{
    serialNumber, "emailaddress", "uid", "cn", "title", "ou", "dc", "o", "street", "l", "st", "postalcode", "c",
    "unstructuredname", "unstructuredaddress", "dnqualifier"};
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> synonyms{{
    {"e", "emailaddress"}, {"email", "emailaddress"}, {"mail", "emailaddress"}, {"userid", "uid"}, {"t", "title"},
    {"s", "st"}, {"sp", "st"}, {"pc", "postalcode"}, {"dnq", "dnqualifier"}}};
// clang-format on

bool isKnown(std::string_view type) {
    return std::ranges::find(types, type) != types.end();
}

bool isHierarchy(std::string_view type) {
    return type == "ou" || type == "dc";
}

char lowered(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + ('a' - 'A')) : letter;
}

void skipBlanks(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
}

std::string takeType(std::string_view& text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos) {
        throw std::invalid_argument(fmt::format("'{}' is not of the form CN=value", text));
    }
    std::string type(text.substr(0, equals));
    text.remove_prefix(equals + 1);
    std::erase(type, ' ');
    std::ranges::transform(type, type.begin(), lowered);
    const auto* synonym = std::ranges::find(synonyms, type, [](const auto& pair) { return pair.first; });
    return synonym != synonyms.end() ? std::string(synonym->second) : type;
}

/// What follows a backslash: two hexadecimal digits, or the character itself.
char takeEscaped(std::string_view& text) {
    const auto byte = text.size() >= 2 ? api::parseHex(text.substr(0, 2)) : std::nullopt;
    const char meant = byte ? static_cast<char>(*byte) : text.front();
    text.remove_prefix(byte ? 2 : 1);
    return meant;
}

/// A name has `+` between the attributes of one level. In a pattern it may as well be part of a value.
bool startsAttribute(std::string_view text) {
    return text.find('=') != std::string_view::npos && isKnown(takeType(text));
}

/// Tools print a serial number with or without colons and leading zeros. This leaves whole bytes, without either.
void normaliseSerial(Part& part) {
    std::erase_if(part.value, [](char each) { return each == ':' || each == ' '; });
    if (!part.anyStart && !part.anyEnd && part.value.size() % 2 != 0) {
        part.value.insert(0, "0");
    }
    while (!part.anyStart && part.value.size() > 2 && part.value.starts_with("00")) {
        part.value.erase(0, 2);
    }
}

Part takePart(std::string_view& text, bool isPattern) {
    Part part{.type = takeType(text)};
    skipBlanks(text);
    bool quoted = false;
    std::size_t length = 0;
    while (!text.empty()) {
        const char next = text.front();
        text.remove_prefix(1);
        if (!quoted && (next == ',' || next == ';' || (next == '+' && (!isPattern || startsAttribute(text))))) {
            break;
        }
        if (next == '"') {
            quoted = !quoted;
        } else if (next == '*' && isPattern) {
            (part.value.empty() ? part.anyStart : part.anyEnd) = true;
            length = part.value.size();
        } else if (next == ' ' && !quoted) {
            part.value += next;
        } else if (part.anyEnd) {
            throw std::invalid_argument("* may stand only at the start or end of a value");
        } else {
            part.value += lowered(next == '\\' && !text.empty() ? takeEscaped(text) : next);
            length = part.value.size();
        }
    }
    if (quoted) {
        throw std::invalid_argument("a quotation mark is not closed");
    }
    part.value.resize(length);
    if (part.type == serialNumber) {
        normaliseSerial(part);
    }
    return part;
}

std::vector<Part> partsOf(std::string_view text, bool isPattern) {
    std::vector<Part> parts;
    for (skipBlanks(text); !text.empty(); skipBlanks(text)) {
        parts.push_back(takePart(text, isPattern));
    }
    return parts;
}

std::vector<Part> ofType(std::vector<Part> parts, std::string_view type) {
    std::erase_if(parts, [type](const Part& part) { return part.type != type; });
    return parts;
}

std::vector<Part> partsOfName(std::string_view name) {
    std::vector<Part> parts = partsOf(name, false);
    const std::vector<Part> serials = ofType(parts, serialNumber);
    if (serials.size() > 1) {
        std::erase_if(parts, [](const Part& part) { return part.type == serialNumber; });
        parts.push_back(serials.back());
    }
    return parts;
}

bool fits(const Part& wanted, const Part& found) {
    if (wanted.type != found.type) {
        return false;
    }
    if (wanted.anyStart) {
        return wanted.anyEnd ? found.value.find(wanted.value) != std::string::npos
                             : found.value.ends_with(wanted.value);
    }
    return wanted.anyEnd ? found.value.starts_with(wanted.value) : found.value == wanted.value;
}

} // namespace

NamePattern::NamePattern(std::string_view pattern) : parts_(partsOf(pattern, true)) {
    for (const Part& part : parts_) {
        if (!isKnown(part.type)) {
            throw std::invalid_argument(
                fmt::format("'{}' is not an attribute such as CN, OU, O, L, ST or C", part.type));
        }
    }
}

void NamePattern::requireSatisfiable() const {
    for (const Part& part : parts_) {
        if (!isHierarchy(part.type) && std::ranges::count(parts_, part.type, &Part::type) > 1) {
            throw std::invalid_argument(fmt::format("'{}' is given twice, which only OU and DC may be", part.type));
        }
        const bool isBlank = part.value.empty() && !part.anyStart;
        if (part.type == serialNumber &&
            (isBlank || part.value.find_first_not_of("0123456789abcdef") != std::string::npos)) {
            throw std::invalid_argument(
                "SERIALNUMBER is the certificate's serial number in hexadecimal, as in 4C:D0:49");
        }
    }
}

bool NamePattern::matches(std::string_view name) const {
    const std::vector<Part> all = partsOfName(name);
    return std::ranges::all_of(parts_, [&](const Part& part) {
        const std::vector<Part> wanted = ofType(parts_, part.type);
        const std::vector<Part> found = ofType(all, part.type);
        return wanted.size() <= found.size() && (isHierarchy(part.type) || found.size() == 1) &&
               std::equal(wanted.begin(), wanted.end(), found.begin(), fits);
    });
}

bool NamePattern::occursIn(std::string_view name) const {
    const std::vector<Part> all = partsOfName(name);
    return std::ranges::all_of(parts_, [&](const Part& part) {
        return ofType(parts_, part.type).size() <= ofType(all, part.type).size() &&
               std::ranges::any_of(all, [&part](const Part& found) { return fits(part, found); });
    });
}

std::vector<std::size_t> NamePattern::specificity() const {
    std::vector<std::size_t> weights;
    for (const std::string_view type : types) {
        const std::vector<Part> parts = ofType(parts_, type);
        weights.push_back(parts.size());
        for (const Part& part : parts) {
            const std::size_t wildcards = (part.anyStart ? 1 : 0) + (part.anyEnd ? 1 : 0);
            weights.push_back(part.value.empty() && wildcards > 0 ? 0 : 3 - wildcards);
            weights.push_back(part.value.size());
        }
    }
    return weights;
}

} // namespace orchard::match
