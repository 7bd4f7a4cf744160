#include "match/name_pattern.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <stdexcept>

namespace orchard::match {
namespace {

using Part = NamePattern::Part;

/// As OpenSSL calls them, from the most telling to the least.
constexpr std::array<std::string_view, 13> types{
    "serialnumber", "emailaddress", "uid", "cn", "title", "ou", "dc", "o", "street", "l", "st", "postalcode", "c"};
constexpr std::array<std::pair<std::string_view, std::string_view>, 8> synonyms{{{"e", "emailaddress"},
                                                                                 {"email", "emailaddress"},
                                                                                 {"mail", "emailaddress"},
                                                                                 {"userid", "uid"},
                                                                                 {"t", "title"},
                                                                                 {"s", "st"},
                                                                                 {"sp", "st"},
                                                                                 {"pc", "postalcode"}}};

char lowered(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + ('a' - 'A')) : letter;
}

void skipBlanks(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
}

std::string takeType(std::string_view& text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos) {
        throw std::invalid_argument("'" + std::string(text) + "' is not of the form CN=value");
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
    unsigned byte = 0;
    const bool isHex = text.size() >= 2 && std::from_chars(text.data(), text.data() + 2, byte, 16).ptr == &text[1] + 1;
    const char meant = isHex ? static_cast<char>(byte) : text.front();
    text.remove_prefix(isHex ? 2 : 1);
    return meant;
}

Part takePart(std::string_view& text, bool isPattern) {
    Part part{.type = takeType(text)};
    skipBlanks(text);
    bool quoted = false;
    std::size_t length = 0;
    while (!text.empty()) {
        const char next = text.front();
        text.remove_prefix(1);
        if (!quoted && (next == ',' || next == ';' || next == '+')) {
            break;
        }
        if (next == '"') {
            quoted = !quoted;
        } else if (next == '*' && isPattern) {
            (part.value.empty() ? part.anyStart : part.anyEnd) = true;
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
    part.value.resize(part.anyEnd ? part.value.size() : length);
    return part;
}

std::vector<Part> partsOf(std::string_view text, bool isPattern) {
    std::vector<Part> parts;
    for (skipBlanks(text); !text.empty(); skipBlanks(text)) {
        parts.push_back(takePart(text, isPattern));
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
        if (std::ranges::find(types, part.type) == types.end()) {
            throw std::invalid_argument("'" + part.type + "' is not an attribute such as CN, OU, O, L, ST or C");
        }
    }
}

bool NamePattern::matches(std::string_view name) const {
    const std::vector<Part> found = partsOf(name, false);
    std::map<std::string_view, std::size_t> used;
    return std::ranges::all_of(parts_, [&](const Part& wanted) {
        std::size_t& next = used[wanted.type];
        while (next < found.size() && !fits(wanted, found[next])) {
            ++next;
        }
        return next++ < found.size();
    });
}

std::vector<std::size_t> NamePattern::specificity() const {
    constexpr std::size_t exact = 1 << 16;
    std::vector<std::size_t> weights(types.size());
    for (const Part& part : parts_) {
        weights[static_cast<std::size_t>(std::ranges::find(types, part.type) - types.begin())] +=
            part.anyStart || part.anyEnd ? part.value.size() + 1 : exact;
    }
    return weights;
}

} // namespace orchard::match
