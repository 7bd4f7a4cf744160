#include "wire/folder.hpp"

#include <fmt/core.h>

#include <charconv>

namespace orchard::wire {
namespace {

constexpr std::string_view blanks = " \t\r\n";
constexpr auto npos = std::string_view::npos;
constexpr std::array<std::pair<std::string_view, char>, 5> entities{
    {{"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}}};

std::string_view trimmedXml(std::string_view text) {
    return api::trimmed(text, api::Blanks::Xml);
}

bool appendEntity(std::string& out, std::string_view name) {
    for (const auto& [known, character] : entities) {
        if (name == known) {
            out += character;
            return true;
        }
    }
    if (!name.starts_with('#')) {
        return false;
    }
    const bool isHex = name.starts_with("#x");
    name.remove_prefix(isHex ? 2 : 1);
    std::uint32_t point = 0;
    const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), point, isHex ? 16 : 10);
    if (error != std::errc() || end != name.data() + name.size() || point > 0x10FFFF) {
        return false;
    }
    api::appendUtf8(out, point);
    return true;
}

std::string unescaped(std::string_view raw) {
    constexpr std::size_t longestEntity = 10;
    std::string text;
    for (std::size_t mark = raw.find('&'); mark != npos; mark = raw.find('&')) {
        text.append(raw.substr(0, mark));
        raw.remove_prefix(mark + 1);
        const std::size_t end = raw.substr(0, longestEntity).find(';');
        if (end != npos && appendEntity(text, raw.substr(0, end))) {
            raw.remove_prefix(end + 1);
        } else {
            text += '&';
        }
    }
    return text.append(raw);
}

constexpr std::size_t shortTypeLength = std::string_view(" dt='i4'").size();

/// The `i4` of a text that begins ` dt='i4'`, else nothing. This is a fast path for the types of numbers.
std::string_view shortTypeAtFront(std::string_view text) {
    const bool fits = text.size() >= shortTypeLength && std::memcmp(text.data(), " dt='", 5) == 0 &&
                      (text[5] == 'i' || text[5] == 'r') && text[6] >= '1' && text[6] <= '8' && text[7] == '\'';
    return fits ? std::string_view(text.data() + 5, 2) : std::string_view();
}

/// IBM's client does not escape a map's keys, so a quote ends a value only in front of the tag's end or an attribute.
std::size_t closingQuote(std::string_view text, std::size_t open) {
    for (std::size_t at = text.find(text[open], open + 1); at != npos; at = text.find(text[open], at + 1)) {
        const std::string_view rest = text.substr(at + 1);
        if (rest.empty() || rest.front() == '>') {
            return at;
        }
        const std::size_t mark = rest.find_first_of("=>'\"");
        const std::string_view word = trimmedXml(rest.substr(0, mark));
        const bool endsTag = (mark == npos || rest[mark] == '>') && (word.empty() || word == "/");
        if (endsTag || (mark != npos && rest[mark] == '=' && !word.empty() && word.find_first_of(blanks) == npos)) {
            return at;
        }
    }
    return npos;
}

template <class T>
T parseNumber(const Element& element) {
    std::string_view text = trimmedXml(element.rawText);
    text.remove_prefix(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
    if constexpr (std::floating_point<T>) {
        if (const std::optional<T> number = api::parseFloating<T>(text)) {
            return *number;
        }
    } else {
        T number{};
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
        if (error == std::errc() && end == text.data() + text.size()) {
            return number;
        }
    }
    throw WireError(fmt::format("the element {} does not hold a number of its type", element.name));
}

/// Java's char may be half a surrogate pair, which only modified UTF-8 can hold.
char16_t parseCharacter(const std::string& text) {
    const std::optional<std::u16string> units = api::fromModifiedUtf8(text);
    if (!units || units->size() != 1) {
        throw WireError("an element of type char does not hold one character");
    }
    return units->front();
}

} // namespace

std::optional<std::string> Element::attribute(std::string_view key) const {
    std::string_view rest = attributes;
    for (std::size_t equals = rest.find('='); equals != npos; equals = rest.find('=')) {
        const std::size_t open = rest.find_first_of("'\"", equals);
        const std::size_t close = open == npos ? npos : closingQuote(rest, open);
        if (close == npos) {
            break;
        }
        if (trimmedXml(rest.substr(0, equals)) == key) {
            return unescaped(rest.substr(open + 1, close - open - 1));
        }
        rest.remove_prefix(close + 1);
    }
    return std::nullopt;
}

std::string Element::text() const {
    return unescaped(rawText);
}

FolderValue Element::value() const {
    if (attributes.empty()) {
        return text();
    }
    std::string typeText;
    std::string_view type = shortTypeAtFront(attributes);
    if (type.empty() || attributes.size() != shortTypeLength) {
        if (attributes.find("xsi:nil") != npos && attribute("xsi:nil") == "true") {
            return std::monostate{};
        }
        type = typeText = attribute("dt").value_or("");
    }
    if (type == "boolean") {
        return trimmedXml(rawText) == "1" || trimmedXml(rawText) == "true";
    }
    if (type == "i1") {
        return parseNumber<std::int8_t>(*this);
    }
    if (type == "i2") {
        return parseNumber<std::int16_t>(*this);
    }
    if (type == "i4") {
        return parseNumber<std::int32_t>(*this);
    }
    if (type == "i8" || type == "int") {
        return parseNumber<std::int64_t>(*this);
    }
    if (type == "r4") {
        return parseNumber<float>(*this);
    }
    if (type == "r8") {
        return parseNumber<double>(*this);
    }
    if (type == "char") {
        return parseCharacter(text());
    }
    if (type == "bin.hex") {
        if (std::optional<std::string> bytes = fromHex(trimmedXml(rawText))) {
            return Binary{std::move(*bytes)};
        }
        throw WireError(fmt::format("the element {} does not hold hexadecimal digits", name));
    }
    return text();
}

FolderReader::FolderReader(std::string_view folder) : rest_(folder) {
    if (!trimmedXml(folder).empty()) {
        const Tag root = readTag();
        name_ = root.name;
        depth_ = root.isEmpty ? 0 : 1;
    }
}

FolderReader::Tag FolderReader::readTag() {
    const std::size_t open = rest_.starts_with('<') ? 0 : rest_.find('<');
    Tag tag;
    std::size_t nameEnd = npos;
    for (std::size_t at = open == npos ? rest_.size() : open + 1; at < rest_.size(); ++at) {
        const char character = rest_[at];
        if (static_cast<unsigned char>(character) > '>') {
            continue;
        }
        if (character == '>') {
            tag.closes = rest_[open + 1] == '/';
            tag.isEmpty = !tag.closes && rest_[at - 1] == '/';
            const std::size_t start = open + (tag.closes ? 2 : 1);
            const std::size_t end = at - (tag.isEmpty ? 1 : 0);
            nameEnd = std::min(nameEnd, end);
            tag.name = rest_.substr(start, nameEnd - start);
            tag.attributes = rest_.substr(nameEnd, end - nameEnd);
            rest_.remove_prefix(at + 1);
            return tag;
        }
        if (character == '"' || character == '\'') {
            at = std::min(closingQuote(rest_, at), rest_.size());
        } else if (nameEnd == npos && static_cast<unsigned char>(character) <= ' ') {
            nameEnd = at;
        }
    }
    throw WireError(fmt::format("the folder {} ends too soon", name_));
}

std::optional<Element> FolderReader::next() {
    while (depth_ > 0) {
        const Tag tag = readTag();
        if (tag.closes) {
            --depth_;
            group_ = {};
            continue;
        }
        if (tag.isEmpty) {
            return Element{group_, tag.name, tag.attributes, {}};
        }
        const std::string_view text = rest_.substr(0, rest_.find('<'));
        if (!rest_.substr(text.size()).starts_with("</")) {
            ++depth_;
            group_ = tag.name;
            continue;
        }
        if (readTag().name != tag.name) {
            throw WireError(fmt::format("the element {} is not closed", tag.name));
        }
        return Element{group_, tag.name, tag.attributes, text};
    }
    return std::nullopt;
}

} // namespace orchard::wire
