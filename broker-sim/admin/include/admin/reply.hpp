#pragma once

#include "wire/reason.hpp"

#include <string_view>
#include <vector>

namespace orchard::admin {

/// The values are sent in PCF replies, so they must not change.
enum class FieldType : std::int32_t { Text, Number, List, Flag };

/// One `NAME(value)` of a display, with the value in the canonical form of core::Definition.
struct Field {
    std::string name;
    std::string value;
    FieldType type = FieldType::Text;

    bool operator==(const Field&) const = default;
};

/// One message of a reply, and the object that it displays, if any.
struct Record {
    /// Such as `AMQ8006I: Orchard queue created.` It may have several lines.
    std::string text;
    std::vector<Field> fields;

    bool operator==(const Record&) const = default;
};

/// The outcome of one command.
struct Reply {
    std::vector<Record> records;
    wire::Reason reason = wire::Reason::None;

    bool succeeded() const { return reason == wire::Reason::None; }
    bool hasSyntaxError() const { return !records.empty() && records.front().text.starts_with("AMQ8405"); }
    /// Adds the next part of the same reply, and takes its outcome.
    void append(Reply part);
    /// In the layout of the report, with a final newline.
    std::string text() const;
    /// The first value with this name; empty if there is none.
    std::string field(std::string_view name) const;

    bool operator==(const Reply&) const = default;
};

/// Finds the records and fields in a reply that has only text, laid out as in the report. Numbers and lists stay text.
Reply withFieldsOfText(const Reply& reply);

/// The text on one line and safe for a terminal: `?` stands for control characters and for bytes that are not UTF-8.
std::string printable(std::string_view text);

} // namespace orchard::admin
