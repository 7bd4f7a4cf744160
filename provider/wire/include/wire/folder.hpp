#pragma once

#include "wire/bytes.hpp"

#include <variant>

/// The text of RFH2 folders and of map and stream bodies. It only looks like XML: names may hold `$`, and values
/// any character, so an XML parser would refuse what JMS allows.
namespace orchard::wire {

struct Binary {
    std::string bytes;
    bool operator==(const Binary&) const = default;
};

using FolderValue = std::variant<std::monostate, bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, float,
                                 double, char16_t, std::string, Binary>;

/// An element without children. The views are into the folder, and still escaped.
struct Element {
    /// The enclosing element, when that is not the folder itself.
    std::string_view group;
    std::string_view name;
    std::string_view attributes;
    std::string_view rawText;

    std::optional<std::string> attribute(std::string_view key) const;
    std::string text() const;
    /// By the `dt` and `xsi:nil` attributes. Throws WireError.
    FolderValue value() const;
};

/// Reads a folder's elements in order, allocating nothing. Throws WireError.
class FolderReader {
public:
    explicit FolderReader(std::string_view folder);

    std::string_view name() const { return name_; }
    std::optional<Element> next();

private:
    struct Tag {
        std::string_view name;
        std::string_view attributes;
        bool closes = false;
        bool isEmpty = false;
    };
    Tag readTag();

    std::string_view rest_;
    std::string_view name_;
    std::string_view group_;
    int depth_ = 0;
};

void appendText(std::string& out, std::string_view name, std::string_view text);
/// With `dt` or `xsi:nil` as the value needs. A `key` becomes the attribute `name`, as in a map body.
void appendValue(std::string& out, std::string_view name, const FolderValue& value,
                 std::optional<std::string_view> key = std::nullopt);

} // namespace orchard::wire
