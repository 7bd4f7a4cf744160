#include "admin/lexer.hpp"

#include <api/text.hpp>
#include <fmt/core.h>

namespace orchard::admin {
namespace {

constexpr std::string_view noBreakSpace = "\xC2\xA0";

class Lexer {
public:
    explicit Lexer(std::string_view text) : text_(text) {}

    std::vector<Parameter> run() {
        std::vector<Parameter> parameters;
        for (skipSeparators(); !atEnd() && peek() != ';'; skipSeparators()) {
            parameters.push_back(readParameter());
        }
        if (!atEnd() && !api::trimmed(text_.substr(at_ + 1)).empty()) {
            throw SyntaxError(at_ + 1, "Only one command may start on a line. Put what follows ; on the next line.");
        }
        return parameters;
    }

private:
    bool atEnd() const { return at_ == text_.size(); }
    char peek() const { return text_[at_]; }

    std::size_t separatorLength() const {
        if (text_.substr(at_).starts_with(noBreakSpace)) {
            return noBreakSpace.size();
        }
        return !atEnd() && std::string_view(" \t\r\n\f,").find(peek()) != std::string_view::npos ? 1 : 0;
    }

    void skipSeparators() {
        while (const std::size_t length = separatorLength()) {
            at_ += length;
        }
    }

    Parameter readParameter() {
        Parameter parameter{.keyword = readWord()};
        if (parameter.keyword.empty()) {
            throw SyntaxError(at_ + 1, "A keyword must come here. A value goes in parentheses after its keyword.");
        }
        parameter.keywordEnd = parameter.end = at_;
        skipSeparators();
        if (!atEnd() && peek() == '(') {
            ++at_;
            readValues(parameter);
            parameter.end = at_;
        }
        return parameter;
    }

    void readValues(Parameter& parameter) {
        for (skipSeparators(); !atEnd() && peek() != ')'; skipSeparators()) {
            if (peek() == '(' || peek() == ';') {
                throw SyntaxError(
                    at_ + 1, fmt::format("Close {}( first, or put its value in single quotes.", parameter.keyword));
            }
            parameter.values.push_back(peek() == '\'' ? readQuoted() : readWord());
        }
        if (atEnd()) {
            throw SyntaxError(at_, parameter.keyword + "( has no closing parenthesis.");
        }
        ++at_;
        if (parameter.values.empty()) {
            throw SyntaxError(at_,
                              fmt::format("The parentheses are empty. For no value, write {}('').", parameter.keyword));
        }
    }

    std::string readWord() {
        const std::size_t start = at_;
        for (; !atEnd() && separatorLength() == 0 && std::string_view("()';").find(peek()) == std::string_view::npos;
             ++at_) {
            if (peek() == '"' || peek() < ' ' || peek() > '~') {
                std::string_view rest = text_.substr(at_);
                api::takeCodePoint(rest);
                throw SyntaxError(text_.size() - rest.size(),
                                  "This character may stand only between plain single quotes, as in 'text'.");
            }
        }
        return api::upperCased(text_.substr(start, at_ - start));
    }

    std::string readQuoted() {
        const std::size_t opening = at_++;
        std::string value;
        for (; !atEnd(); ++at_) {
            if (peek() == '\'' && (++at_ == text_.size() || peek() != '\'')) {
                return value;
            }
            if (static_cast<unsigned char>(peek()) < ' ' && peek() != '\t') {
                throw SyntaxError(at_ + 1, "A value may not hold a control character.");
            }
            value += peek();
        }
        throw SyntaxError(opening + 1, "This quote is never closed. Inside a string, write a quote twice.");
    }

    std::string_view text_;
    std::size_t at_ = 0;
};

} // namespace

std::vector<Parameter> lex(std::string_view command) {
    if (command.size() > longestCommand) {
        throw SyntaxError(longestCommand, fmt::format("A command may have {} bytes at most.", longestCommand),
                          SyntaxError::Length);
    }
    if (const std::size_t invalid = api::findInvalidUtf8(command); invalid != std::string_view::npos) {
        throw SyntaxError(invalid + 1, "This character is not in UTF-8. Save the script as UTF-8.");
    }
    return Lexer(command).run();
}

std::string quoted(std::string_view text) {
    std::string result = "'";
    for (const char character : text) {
        result.append(character == '\'' ? 2 : 1, character);
    }
    return result + '\'';
}

} // namespace orchard::admin
