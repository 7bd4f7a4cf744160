#pragma once

#include <match/selector.hpp>

namespace orchard::match {

struct Token {
    enum class Kind { End, Identifier, Keyword, Symbol, String, Number, Bytes };
    Kind kind = Kind::End;
    /// A keyword in capitals, a string without its quotes, a byte string as its bytes, anything else as written.
    std::string text;
    std::size_t offset = 0;
    /// Of an identifier.
    bool isQuoted = false;

    bool is(std::string_view word) const { return (kind == Kind::Keyword || kind == Kind::Symbol) && text == word; }
};

class Lexer {
public:
    explicit Lexer(std::string_view text) : text_(text) {}

    Token next();
    /// Throws SelectorError for the character at a byte offset.
    [[noreturn]] void fail(std::size_t offset, const std::string& cause) const;

private:
    Token read();
    Token word();
    std::optional<Token> quotedName();
    Token byteString();
    Token number();
    Token string();
    Token symbol();
    std::size_t identifierCharacterSize() const;

    std::string_view text_;
    std::size_t offset_ = 0;
    bool startsCondition_ = true;
};

/// Reads a Java numeric literal. Nothing if it is malformed or out of range.
std::optional<Value> numberValue(std::string_view literal, bool negative);

} // namespace orchard::match
