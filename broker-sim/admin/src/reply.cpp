#include "admin/reply.hpp"

#include <api/text.hpp>

namespace orchard::admin {
namespace {

constexpr std::size_t columnWidth = 40;

std::string itemOf(const Field& field) {
    if (field.type == FieldType::Flag) {
        return field.value == "YES" ? field.name : "NO" + field.name;
    }
    return field.name + '(' + (field.value.empty() ? " " : printable(field.value)) + ')';
}

/// Two items to a line, but a long one alone.
void appendItems(std::string& out, const std::vector<Field>& fields) {
    for (std::size_t at = 0; at < fields.size(); ++at) {
        std::string line = itemOf(fields[at]);
        if (line.size() < columnWidth && at + 1 < fields.size()) {
            if (const std::string second = itemOf(fields[at + 1]); second.size() < columnWidth) {
                line.resize(columnWidth, ' ');
                line += second;
                ++at;
            }
        }
        out += "   " + line + '\n';
    }
}

bool isControl(char32_t character) {
    return (character < ' ' && character != '\t') || (character >= 0x7F && character < 0xA0);
}

} // namespace

void Reply::append(Reply part) {
    records.insert(records.end(), std::move_iterator(part.records.begin()), std::move_iterator(part.records.end()));
    reason = part.reason;
}

std::string Reply::text() const {
    std::string out;
    for (const Record& record : records) {
        out += record.text + '\n';
        appendItems(out, record.fields);
    }
    return out;
}

std::string Reply::field(std::string_view name) const {
    for (const Record& record : records) {
        for (const Field& candidate : record.fields) {
            if (candidate.name == name) {
                return candidate.value;
            }
        }
    }
    return {};
}

std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const std::optional<char32_t> character = api::takeCodePoint(text);
        if (!character) {
            text.remove_prefix(1);
        }
        api::appendUtf8(result, !character || isControl(*character) ? U'?' : *character);
    }
    return result;
}

} // namespace orchard::admin
