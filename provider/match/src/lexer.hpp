#pragma once

#include <match/selector.hpp>

namespace orchard::match {

struct Token {
    enum class Kind { End, Identifier, Keyword, Symbol, String, Number };
    Kind kind = Kind::End;
    /// A keyword in capitals, a string without its quotes, anything else as written.
    std::string text;
    std::size_t offset = 0;
};

class Lexer {
public:
    explicit Lexer(std::string_view text) : text_(text) {}

    Token next();
    /// Throws SelectorError for the character at a byte offset.
    [[noreturn]] void fail(std::size_t offset, const std::string& cause) const;

private:
    Token word();
    Token number();
    Token string();
    Token symbol();
    std::size_t identifierCharacterSize() const;

    std::string_view text_;
    std::size_t offset_ = 0;
};

/// Reads a Java numeric literal. Nothing if it is malformed or out of range.
std::optional<Value> numberValue(std::string_view literal, bool negative);

} // namespace orchard::match
