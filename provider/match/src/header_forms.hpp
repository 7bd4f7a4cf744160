#pragma once

#include <optional>
#include <string>
#include <string_view>

/// Some headers can be written in several ways. A comparison with a string is brought to one of them when it is
/// compiled, so that it stays a plain equality, which can be indexed.
namespace orchard::match {

/// `ID:` and 48 hex digits in lower case.
std::string idText(std::string_view bytes);
/// That form of `ID:` and up to 24 bytes in hex digits. Nothing for any other text.
std::optional<std::string> wholeId(std::string_view text);

struct Comparands {
    std::string identifier;
    std::string literal;
};
Comparands inOneForm(Comparands written);

} // namespace orchard::match
