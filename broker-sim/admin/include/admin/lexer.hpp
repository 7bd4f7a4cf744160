#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace orchard::admin {

/// In bytes, with its lines joined.
constexpr std::size_t longestCommand = 128 << 10;

class SyntaxError : public std::runtime_error {
public:
    /// The numbers of the messages that explain it.
    enum Kind { Length = 8413, Value = 8425, UnknownCommand = 8426, Shape = 8427, Filter = 8569 };

    SyntaxError(std::size_t end, const std::string& text, Kind kind = Shape)
        : runtime_error(text), end_(end), kind_(kind) {}

    /// The offset in the command at which the faulty part ends.
    std::size_t end() const { return end_; }
    Kind kind() const { return kind_; }

private:
    std::size_t end_;
    Kind kind_;
};

/// `KEYWORD` or `KEYWORD(values)`.
struct Parameter {
    /// In upper case.
    std::string keyword;
    /// Without their quotes, or else in upper case.
    std::vector<std::string> values;
    /// Offsets in the command.
    std::size_t keywordEnd = 0;
    std::size_t end = 0;
};

/// Cuts one command, with its lines joined, into parameters. Throws SyntaxError.
std::vector<Parameter> lex(std::string_view command);

/// The text as an MQSC string.
std::string quoted(std::string_view text);

} // namespace orchard::admin
