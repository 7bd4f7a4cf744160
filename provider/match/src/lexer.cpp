#include "lexer.hpp"

#include "glob.hpp"

#include <api/text.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace orchard::match {
namespace {

using namespace std::string_view_literals;

constexpr std::array keywords{"NULL"sv,    "TRUE"sv, "FALSE"sv, "NOT"sv, "AND"sv,   "OR"sv,
                              "BETWEEN"sv, "LIKE"sv, "IN"sv,    "IS"sv,  "ESCAPE"sv};
constexpr std::array symbols{"<>"sv, "<="sv, ">="sv, "<"sv, ">"sv, "="sv, "+"sv,
                             "-"sv,  "*"sv,  "/"sv,  "("sv, ")"sv, ","sv};

struct Mistake {
    std::string_view text;
    std::string_view advice;
};
constexpr std::array<Mistake, 11> mistakes{{
    {"!=", "write <>"},
    {"==", "write ="},
    {"&&", "write AND"},
    {"||", "write OR"},
    {"!", "write NOT"},
    {"\"", "put strings in single quotes"},
    {"\u2018", "put strings in plain single quotes"},
    {"\u201C", "put strings in plain single quotes"},
    {"\u00A0", "replace the no-break space with a plain one"},
    {"/*", "there are no comments"},
    {"%", "there is no remainder operator"},
}};

/// The blocks of Unicode that hold spaces, punctuation and symbols, as UTF-8 (which sorts by code point).
constexpr std::array<std::pair<std::string_view, std::string_view>, 13> nonLetters{{
    {"\xC2\x80", "\u00A1"},
    {"\u00A6", "\u00A9"},
    {"\u00AB", "\u00B4"},
    {"\u00B6", "\u00B9"},
    {"\u00BB", "\u00BF"},
    {"\u00D7", "\u00D7"},
    {"\u00F7", "\u00F7"},
    {"\u2000", "\u206F"},
    {"\u2190", "\u2BFF"},
    {"\u3000", "\u3004"},
    {"\uFEFF", "\uFF03"},
    {"\uFF05", "\uFF0F"},
    {"\U0001F000", "\U0001FAFF"},
}};

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

char toUpper(char c) {
    return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
}

bool isAsciiWordCharacter(char c) {
    return isDigit(c) || (toUpper(c) >= 'A' && toUpper(c) <= 'Z') || c == '_' || c == '$';
}

bool isHexadecimal(std::string_view literal) {
    return literal.starts_with("0x") || literal.starts_with("0X");
}

/// As in Java, a literal that would round to infinity or to zero is out of range.
template <class Number>
std::optional<Value> floatingValue(std::string_view digits, bool negative) {
    const std::optional<Number> value = api::parseFloating<Number>(digits);
    const bool meansZero = digits.find_first_of("123456789") >= digits.find_first_of("eE");
    const bool isInRange = value && !std::isinf(*value) && (*value != 0 || meansZero);
    return isInRange ? std::optional<Value>(negative ? -*value : *value) : std::nullopt;
}

std::optional<Value> integerValue(std::string_view digits, bool negative) {
    const bool markedLong = toUpper(digits.back()) == 'L';
    digits.remove_suffix(markedLong ? 1 : 0);
    const int base = isHexadecimal(digits) ? 16 : digits.starts_with('0') ? 8 : 10;
    digits.remove_prefix(base == 16 ? 2 : 0);
    std::uint64_t magnitude = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), magnitude, base);
    const std::uint64_t largest = std::uint64_t{std::numeric_limits<std::int64_t>::max()} + (negative ? 1 : 0);
    if (error != std::errc{} || end != digits.data() + digits.size() || (base == 10 && magnitude > largest)) {
        return std::nullopt;
    }
    const auto value = static_cast<std::int64_t>(negative ? 0 - magnitude : magnitude);
    const auto narrow = static_cast<std::int32_t>(value);
    return markedLong || narrow != value ? Value(value) : Value(narrow);
}

} // namespace

std::optional<Value> numberValue(std::string_view literal, bool negative) {
    if (isHexadecimal(literal) || literal.find_first_of(".eEfFdD") == std::string_view::npos) {
        return integerValue(literal, negative);
    }
    const char suffix = toUpper(literal.back());
    literal.remove_suffix(suffix == 'F' || suffix == 'D' ? 1 : 0);
    return suffix == 'F' ? floatingValue<float>(literal, negative) : floatingValue<double>(literal, negative);
}

Token Lexer::next() {
    Token token = read();
    startsCondition_ = token.is("AND") || token.is("OR") || token.is("NOT") || token.is("(");
    return token;
}

Token Lexer::read() {
    offset_ = std::min(text_.find_first_not_of(" \t\f\r\n", offset_), text_.size());
    const std::string_view rest = text_.substr(offset_);
    if (rest.empty()) {
        return {Token::Kind::End, {}, offset_};
    }
    if (isHexadecimal(rest) && rest.substr(2).starts_with('"')) {
        return byteString();
    }
    if (std::optional<Token> name = rest[0] == '"' && startsCondition_ ? quotedName() : std::nullopt) {
        return std::move(*name);
    }
    if (isDigit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && isDigit(rest[1]))) {
        return number();
    }
    if (rest[0] == '\'') {
        return string();
    }
    return identifierCharacterSize() > 0 ? word() : symbol();
}

void Lexer::fail(std::size_t offset, const std::string& cause) const {
    const std::string_view before = text_.substr(0, offset);
    const std::size_t position =
        1 + before.size() - static_cast<std::size_t>(std::ranges::count_if(before, isContinuationByte));
    throw SelectorError(fmt::format("invalid selector at position {}: {}", position, cause), position);
}

/// Zero if the next character cannot be part of an identifier.
std::size_t Lexer::identifierCharacterSize() const {
    if (offset_ == text_.size()) {
        return 0;
    }
    if (isAsciiWordCharacter(text_[offset_])) {
        return 1;
    }
    const std::string_view character = Characters(text_.substr(offset_)).take();
    const auto holdsIt = [&](const auto& range) { return range.first <= character && character <= range.second; };
    const bool isMultibyte = character.size() > 1 && static_cast<unsigned char>(character[0]) >= 0xC2U;
    return isMultibyte && std::ranges::none_of(nonLetters, holdsIt) ? character.size() : 0;
}

Token Lexer::word() {
    const std::size_t start = offset_;
    while (const std::size_t size = identifierCharacterSize()) {
        offset_ += size;
        if (text_.substr(offset_).starts_with('.')) { // MQ's names have dots between their parts.
            ++offset_;
            offset_ -= identifierCharacterSize() == 0 || isDigit(text_[offset_]) ? 1 : 0;
        }
    }
    const std::string written(text_.substr(start, offset_ - start));
    const std::string capitals = api::upperCased(written);
    if (std::ranges::find(keywords, capitals) != keywords.end()) {
        return {Token::Kind::Keyword, capitals, start};
    }
    return {Token::Kind::Identifier, written, start};
}

/// For a property whose name is no identifier. Anything else in double quotes is more likely meant as a string.
std::optional<Token> Lexer::quotedName() {
    const std::size_t start = offset_, end = text_.find('"', start + 1);
    const std::string_view name = text_.substr(start + 1, end - start - 1);
    if (end == std::string_view::npos || name.empty() || name.find_first_of(" '<>") != std::string_view::npos) {
        return std::nullopt;
    }
    Lexer inside(name);
    if (!isDigit(name[0]) && inside.identifierCharacterSize() > 0 && inside.word().kind == Token::Kind::Identifier &&
        inside.offset_ == name.size()) {
        return std::nullopt;
    }
    offset_ = end + 1;
    return Token{Token::Kind::Identifier, std::string(name), start, true};
}

Token Lexer::byteString() {
    const std::size_t start = offset_, first = start + 3, end = text_.find('"', first);
    std::optional<std::string> bytes = api::fromHex(text_.substr(first, end - first));
    if (end == std::string_view::npos || !bytes || bytes->empty()) {
        fail(start, "a byte string is pairs of hex digits in double quotes, such as 0x\"0AFF\"");
    }
    offset_ = end + 1;
    return {Token::Kind::Bytes, std::move(*bytes), start};
}

/// Takes the letters that follow the digits too, so that `12x` is one bad number rather than two tokens.
Token Lexer::number() {
    const std::size_t start = offset_;
    const bool mayHaveExponent = !isHexadecimal(text_.substr(start));
    for (++offset_; offset_ < text_.size(); ++offset_) {
        const char c = text_[offset_];
        const bool signsExponent = mayHaveExponent && (c == '+' || c == '-') && toUpper(text_[offset_ - 1]) == 'E';
        if (!isAsciiWordCharacter(c) && c != '.' && !signsExponent) {
            break;
        }
    }
    return {Token::Kind::Number, std::string(text_.substr(start, offset_ - start)), start};
}

Token Lexer::string() {
    Token token{Token::Kind::String, {}, offset_};
    while (true) {
        const std::size_t quote = text_.find('\'', offset_ + 1);
        if (quote == std::string_view::npos) {
            fail(token.offset, "the string has no closing quote; write '' for a quote inside a string");
        }
        token.text += text_.substr(offset_ + 1, quote - offset_ - 1);
        offset_ = quote + 1;
        if (!text_.substr(offset_).starts_with('\'')) {
            return token;
        }
        token.text += '\'';
    }
}

Token Lexer::symbol() {
    const std::string_view rest = text_.substr(offset_);
    for (const Mistake& mistake : mistakes) {
        if (rest.starts_with(mistake.text)) {
            fail(offset_, fmt::format("{} is not allowed; {}", mistake.text, mistake.advice));
        }
    }
    for (const std::string_view symbol : symbols) {
        if (rest.starts_with(symbol)) {
            offset_ += symbol.size();
            return {Token::Kind::Symbol, std::string(symbol), offset_ - symbol.size()};
        }
    }
    const bool isPrintable = rest[0] > ' ' && rest[0] <= '~';
    fail(offset_, (isPrintable ? std::string(1, rest[0]) : "this character") + " is allowed only inside a string");
}

} // namespace orchard::match
