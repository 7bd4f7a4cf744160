#include "writing/json_edit.hpp"

#include "writing/format.hpp"

#include <fmt/core.h>

namespace orchard::jndi {
namespace {

constexpr auto none = std::string_view::npos;

std::size_t lineStart(std::string_view text, std::size_t offset) {
    return text.substr(0, offset).find_last_of("\r\n") + 1; // npos + 1 is 0.
}

bool startsLine(std::string_view text, std::size_t offset) {
    return text.find_first_not_of(" \t", lineStart(text, offset)) == offset;
}

/// Removes what is left of a line if it is blank, and else the blanks that the removal left in excess.
void tidyAt(std::string& text, std::size_t offset) {
    const std::size_t start = lineStart(text, offset);
    const std::size_t next = text.find_first_not_of(" \t", offset);
    const bool endsLine = text[next] == '\r' || text[next] == '\n';
    if (endsLine && startsLine(text, next)) {
        text.erase(start, next - start + (text.compare(next, 2, "\r\n") == 0 ? 2 : 1));
    } else if (endsLine || (text[next] == '}' && !startsLine(text, next))) {
        const std::size_t from = text.find_last_not_of(" \t", offset - 1) + 1;
        text.erase(from, (endsLine ? next : offset) - from);
    } else {
        text.erase(offset, next - offset);
    }
}

} // namespace

std::string_view lineEndOf(std::string_view text) {
    return text.find("\r\n") != none ? "\r\n" : "\n";
}

std::string indentAt(std::string_view text, std::size_t offset) {
    const std::size_t start = lineStart(text, offset);
    return std::string{text.substr(start, text.find_first_not_of(" \t", start) - start)};
}

std::string memberIndent(std::string_view text, const api::Json& object) {
    return object.children.empty() ? indentAt(text, object.begin) + "  "
                                   : indentAt(text, object.children.back().keyBegin);
}

void replaceValue(std::string& text, const api::Json& value, std::string_view json) {
    text.replace(value.begin, value.end - value.begin, json);
}

void appendMember(std::string& text, const api::Json& object, std::string_view key, std::string_view json) {
    const std::string member = fmt::format("{}: {}", formatString(key), json);
    const api::Json* last = object.children.empty() ? nullptr : &object.children.back();
    if (last != nullptr && !startsLine(text, last->keyBegin)) {
        text.insert(last->end, ", " + member);
        return;
    }
    // The new member goes after any comment that follows the last one, so that the two stay together.
    const std::size_t closer = object.end - 1;
    const std::size_t place = text.find_last_not_of(" \t\r\n", closer - 1) + 1;
    const std::string lineEnd{lineEndOf(text)};
    std::string addition = lineEnd + memberIndent(text, object) + member;
    if (last != nullptr && last->comma != 0) {
        addition += ",";
    }
    if (last == nullptr && !startsLine(text, closer)) {
        addition += lineEnd + indentAt(text, object.begin);
    }
    text.insert(place, addition);
    if (last != nullptr && last->comma == 0) {
        text.insert(last->end, ",");
    }
}

void removeMember(std::string& text, const api::Json& object, const api::Json& member) {
    if (member.comma != 0) {
        text.erase(member.comma, 1);
    }
    text.erase(member.keyBegin, member.end - member.keyBegin);
    tidyAt(text, member.keyBegin);
    if (member.comma == 0 && object.children.size() > 1) {
        text.erase(object.children[object.children.size() - 2].comma, 1);
    }
}

} // namespace orchard::jndi
