#include "admin/reply.hpp"

#include <api/text.hpp>

#include <sstream>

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

/// A value is not quoted, so it ends at the first `)` that is followed by a blank and has no `(` to match.
std::size_t endOfValue(std::string_view line, std::size_t opening) {
    int depth = 0;
    for (std::size_t at = opening; at < line.size(); ++at) {
        depth += line[at] == '(' ? 1 : line[at] == ')' ? -1 : 0;
        if (depth <= 0 && line[at] == ')' && (at + 1 == line.size() || line[at + 1] == ' ')) {
            return at;
        }
    }
    return line.ends_with(')') ? line.size() - 1 : std::string_view::npos;
}

/// Empty unless the line is nothing but items.
std::vector<Field> itemsIn(std::string_view line) {
    std::vector<Field> fields;
    while (!(line = api::trimmed(line)).empty()) {
        const std::string_view name = line.substr(0, line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"));
        const std::string_view next = line.substr(name.size(), 1);
        const std::size_t end = next == "(" ? endOfValue(line, name.size()) : name.size();
        if (name.empty() || end == std::string_view::npos || (next != "(" && next != " " && !next.empty())) {
            return {};
        }
        if (next == "(") {
            const std::string_view value = line.substr(name.size() + 1, end - name.size() - 1);
            fields.push_back({std::string(name), std::string(value == " " ? "" : value)});
        } else {
            const bool isOff = name.starts_with("NO");
            fields.push_back({std::string(name.substr(isOff ? 2 : 0)), isOff ? "NO" : "YES", FieldType::Flag});
        }
        line.remove_prefix(std::min(end + 1, line.size()));
    }
    return fields;
}

} // namespace

Reply withFieldsOfText(const Reply& reply) {
    Reply parsed{.reason = reply.reason};
    std::istringstream text(reply.text());
    for (std::string line; std::getline(text, line);) {
        const std::vector<Field> fields = line.starts_with(' ') ? itemsIn(line) : std::vector<Field>();
        if (parsed.records.empty() || line.starts_with("AMQ")) {
            parsed.records.push_back({line, {}});
        } else if (Record& record = parsed.records.back(); !fields.empty()) {
            record.fields.insert(record.fields.end(), fields.begin(), fields.end());
        } else if (!api::trimmed(line).empty()) {
            record.text.append("\n").append(line);
        }
    }
    return parsed;
}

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
