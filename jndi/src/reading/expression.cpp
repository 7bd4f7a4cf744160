#include "reading/expression.hpp"

#include <api/catalogue.hpp>
#include <api/text.hpp>
#include <api/text_file.hpp>
#include <fmt/core.h>
#include <orchard/jms/exceptions.hpp>

#include <algorithm>
#include <cstdlib>

namespace orchard::jndi {
namespace {

using Part = Expression::Part;
using Parts = std::vector<Part>;

constexpr int maxDepth = 8;
constexpr std::string_view nameCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.";

bool take(std::string_view& rest, std::string_view token) {
    const bool present = rest.starts_with(token);
    rest.remove_prefix(present ? token.size() : 0);
    return present;
}

Parts parseParts(std::string_view& rest, const std::string& folder, int depth);

Part parseReference(std::string_view& rest, const std::string& folder, int depth) {
    if (depth > maxDepth) {
        throw jms::IllegalArgumentException{fmt::format("${{...}} is nested deeper than the limit of {}", maxDepth)};
    }
    take(rest, " ");
    const std::string name{rest.substr(0, rest.find_first_not_of(nameCharacters))};
    rest.remove_prefix(name.size());
    take(rest, " ");
    Part part{Part::Kind::Variable, name};
    if (take(rest, ":-")) {
        part = {Part::Kind::VariableOrDefault, name, parseParts(rest, folder, depth)};
    } else if (api::equalsIgnoringCase(name, "file") && take(rest, ":")) {
        part = {Part::Kind::File, folder, parseParts(rest, folder, depth)};
    }
    if (name.empty() || !take(rest, "}") || (part.kind == Part::Kind::File && part.argument.empty())) {
        throw jms::IllegalArgumentException{
            "a ${ must start ${NAME}, ${NAME:-default} or ${file:PATH}; write $${ for a plain ${"};
    }
    return part;
}

/// Inside a reference (depth above 0) it stops at the closing brace.
Parts parseParts(std::string_view& rest, const std::string& folder, int depth) {
    Parts parts;
    while (!rest.empty() && (depth == 0 || rest.front() != '}')) {
        if (take(rest, "${")) {
            parts.push_back(parseReference(rest, folder, depth + 1));
            continue;
        }
        if (parts.empty() || parts.back().kind != Part::Kind::Plain) {
            parts.push_back({Part::Kind::Plain});
        }
        if (take(rest, "$${")) {
            parts.back().text += "${";
        } else {
            parts.back().text += rest.front();
            rest.remove_prefix(1);
        }
    }
    return parts;
}

void appendParts(Expression::Value& value, const Parts& parts);

void appendFile(Expression::Value& value, const Part& part) {
    Expression::Value name;
    appendParts(name, part.argument);
    std::string path{api::trimmed(name.text)};
    path = path.starts_with('/') ? path : part.text + "/" + path;
    std::string text = api::readTextFile(path).text;
    text.resize(text.size() - (text.ends_with("\r\n") ? 2 : text.ends_with('\n') ? 1 : 0));
    if (api::trimmed(text).empty()) {
        value.emptySubstitutions.push_back(
            {value.text.size(), fmt::format("the file {} is empty", path), "remove the property"});
    }
    value.text += text;
}

void appendVariable(Expression::Value& value, const Part& part) {
    const char* text = std::getenv(part.text.c_str());
    if (part.kind == Part::Kind::VariableOrDefault && (text == nullptr || *text == '\0')) {
        appendParts(value, part.argument);
        return;
    }
    if (text == nullptr) {
        throw jms::JMSException{
            fmt::format("the environment variable {0} is not set; set it, or write ${{{0}:-default}}", part.text)};
    }
    const bool mayBeEmpty = part.kind == Part::Kind::VariableOrDefault && part.argument.empty();
    if (api::trimmed(text).empty() && !mayBeEmpty) {
        value.emptySubstitutions.push_back({value.text.size(),
                                            fmt::format("the environment variable {} is empty", part.text),
                                            fmt::format("write ${{{}:-}}", part.text)});
    }
    value.text += text;
}

void appendParts(Expression::Value& value, const Parts& parts) {
    for (const Part& part : parts) {
        if (part.kind == Part::Kind::Plain) {
            value.text += part.text;
        } else if (part.kind == Part::Kind::File) {
            appendFile(value, part);
        } else {
            appendVariable(value, part);
        }
        if (value.text.size() > api::maxValueLength) {
            throw jms::JMSException{fmt::format("the value is longer than the limit of {} bytes", api::maxValueLength)};
        }
    }
}

bool anyFile(const Parts& parts) {
    return std::ranges::any_of(
        parts, [](const Part& part) { return part.kind == Part::Kind::File || anyFile(part.argument); });
}

std::string spell(const Parts& parts) {
    std::string text;
    for (const Part& part : parts) {
        const std::string argument = spell(part.argument);
        if (part.kind == Part::Kind::Plain) {
            text += Expression::escaped(part.text);
        } else if (part.kind == Part::Kind::File) {
            const std::string path{api::trimmed(argument)};
            const bool relative = !path.starts_with('/') && !path.starts_with("${");
            text += "${file:" + (relative ? Expression::escaped(part.text) + "/" : "") + path + "}";
        } else {
            text += "${" + part.text + (part.kind == Part::Kind::Variable ? "" : ":-" + argument) + "}";
        }
    }
    return text;
}

} // namespace

Expression::Expression(std::string_view text, const std::string& folder) {
    if (text.size() > api::maxValueLength) {
        throw jms::IllegalArgumentException{
            fmt::format("the value is longer than the limit of {} bytes", api::maxValueLength)};
    }
    parts_ = parseParts(text, folder, 0);
}

Expression::Value Expression::evaluate() const try {
    Value value;
    appendParts(value, parts_);
    return value;
} catch (const api::FileError& error) {
    throw jms::JMSException{error.what()};
}

bool Expression::isConstant() const {
    return std::ranges::all_of(parts_, [](const Part& part) { return part.kind == Part::Kind::Plain; });
}

bool Expression::readsFile() const {
    return anyFile(parts_);
}

std::string Expression::text() const {
    return spell(parts_);
}

std::string Expression::escaped(std::string_view plain) {
    std::string text;
    for (; !plain.empty(); plain.remove_prefix(1)) {
        text.append(plain.starts_with("${") ? 2 : 1, plain.front());
    }
    return text;
}

} // namespace orchard::jndi
