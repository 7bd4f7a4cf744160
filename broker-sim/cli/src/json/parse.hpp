#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace orchard::cli {

/// A parsed JSON value. Unlike nlohmann::json it keeps duplicate keys, so that they can be refused, and the digits of
/// a number, so that the number can be read as the JMS type that is given for it without being rounded first.
struct JsonNode {
    enum class Kind { Null, Boolean, Number, String, Array, Object };

    Kind kind = Kind::Null;
    /// Empty unless it is a member of an object.
    std::string key;
    /// The content of a string, or the spelling of a number or boolean.
    std::string text;
    std::vector<JsonNode> children;

    bool isScalar() const { return kind != Kind::Null && kind != Kind::Array && kind != Kind::Object; }
};

/// Also takes comments, trailing commas, tabs in strings, and true, false and null in any case.
/// Throws std::runtime_error.
JsonNode parseJson(std::string_view text);

} // namespace orchard::cli
