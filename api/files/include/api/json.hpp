#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace orchard::api {

constexpr int maxJsonDepth = 32;

/// A JSON value that knows where it stands in its text, so that errors can name a line and edits can leave the
/// rest of the file alone. nlohmann/json keeps no positions or duplicate keys, and refuses `#` comments.
/// This is only for the directory and its channel tables. All other JSON is read and written with nlohmann/json.
struct Json {
    enum class Type { Null, Boolean, Number, String, Array, Object };

    Type type = Type::Null;
    /// The line of its key, or else of its first character.
    int line = 0;
    /// Empty unless it is a member of an object.
    std::string key;
    /// A string's content, or a number or boolean as written.
    std::string text;
    /// Members or elements in the file's order, duplicates included.
    std::vector<Json> children;

    // Offsets into the text.
    std::size_t keyBegin = 0;
    std::size_t begin = 0;
    std::size_t end = 0;
    /// Of the comma that follows it; 0 if there is none.
    std::size_t comma = 0;

    bool isObject() const noexcept { return type == Type::Object; }
    bool isScalar() const noexcept { return type != Type::Null && type != Type::Array && type != Type::Object; }
    /// The first member with this key, whatever its letter case and the blanks around it; else null.
    const Json* find(std::string_view name) const noexcept;
};

/// Also takes comments (`//`, `/* */`, `#`) and trailing commas. A text without any value gives null.
/// Throws FileError, whose text begins `fileName:line: ` and never shows a value.
Json parseJson(std::string_view text, const std::string& fileName);

/// The text as a JSON string, quotes included. Bytes that are not UTF-8 become U+FFFD.
std::string jsonString(std::string_view text);

} // namespace orchard::api
