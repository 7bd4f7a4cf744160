#include <api/catalogue.hpp>
#include <api/text.hpp>
#include <fmt/core.h>
#include <orchard/jms/exceptions.hpp>

#include <algorithm>

namespace orchard::api {
namespace {

using Kind = ValueRule::Kind;

[[noreturn]] void reject(const PropertyInfo& property, std::string_view value, const std::string& why) {
    const std::string shown = property.rule.kind == Kind::Secret ? "that value" : quote(value);
    throw jms::IllegalArgumentException{fmt::format("{} cannot be {}: {}", property.name(), shown, why)};
}

std::vector<std::string> wordNames(const ValueRule& rule) {
    std::vector<std::string> names;
    for (const Word& word : rule.words) {
        names.emplace_back(word.name);
    }
    return names;
}

[[noreturn]] void rejectUnlisted(const PropertyInfo& property, std::string_view value) {
    const std::string close = parseInteger(value) ? "" : nearest(value, wordNames(property.rule));
    reject(property, value,
           fmt::format("it takes {}{}", describeValues(property.rule),
                       close.empty() ? "" : fmt::format("; did you mean {}?", close)));
}

std::optional<std::int64_t> codeOfName(const ValueRule& rule, std::string_view name) {
    const auto word = std::ranges::find_if(rule.words, [&](const Word& w) { return equalsIgnoringCase(w.name, name); });
    return word == rule.words.end() ? std::nullopt : std::optional{word->code};
}

/// Maps any word for "on" or "off" to the one that the rule lists.
std::optional<std::int64_t> codeOfSwitch(const ValueRule& rule, std::string_view value) {
    static constexpr std::string_view spellings[2][4] = {{"YES", "ENABLED", "TRUE", "ON"},
                                                         {"NO", "DISABLED", "FALSE", "OFF"}};
    for (const auto& same : spellings) {
        if (std::ranges::any_of(same, [&](std::string_view word) { return equalsIgnoringCase(word, value); })) {
            const auto code = codeOfName(rule, same[0]);
            return code ? code : codeOfName(rule, same[1]);
        }
    }
    return std::nullopt;
}

std::string standardWordOrNumber(const PropertyInfo& property, std::string_view value) {
    const ValueRule& rule = property.rule;
    auto code = codeOfName(rule, value);
    code = code ? code : codeOfSwitch(rule, value);
    code = code ? code : parseInteger(value);
    if (code) {
        if (const auto word = std::ranges::find(rule.words, *code, &Word::code); word != rule.words.end()) {
            return std::string{word->name};
        }
        if (rule.kind == Kind::Number && *code >= rule.least && *code <= rule.most) {
            return std::to_string(*code);
        }
    }
    rejectUnlisted(property, value);
}

std::string standardList(const PropertyInfo& property, std::string_view value) {
    std::vector<std::string> words;
    for (const std::string& item : split(value, " ,\t")) {
        std::string word = standardWordOrNumber(property, item);
        if (std::ranges::find(words, word) == words.end()) {
            words.push_back(std::move(word));
        }
    }
    return joined(words, " ");
}

std::string standardText(const PropertyInfo& property, std::string_view value) {
    const ValueRule& rule = property.rule;
    if (std::ssize(value) < rule.least || (rule.most != 0 && std::ssize(value) > rule.most)) {
        reject(property, value, "it takes " + describeValues(rule));
    }
    if (value.find('\0') != std::string_view::npos) {
        reject(property, value, "it holds a NUL character");
    }
    if (rule.kind == Kind::Text && findInvalidUtf8(value) != std::string_view::npos) {
        reject(property, value, "it is not valid UTF-8");
    }
    return std::string{value};
}

std::string alternatives(std::vector<std::string> items) {
    const std::string last = items.back();
    items.pop_back();
    return items.empty() ? last : fmt::format("{} or {}", joined(items, ", "), last);
}

} // namespace

std::string standardValue(const PropertyInfo& property, std::string_view value) {
    const ValueRule& rule = property.rule;
    if (value.size() > maxValueLength) {
        reject(property, value, fmt::format("a value has at most {} bytes", maxValueLength));
    }
    if (rule.kind != Kind::Secret) {
        value = trimmed(value);
    }
    if (const std::string why = rule.objection != nullptr ? rule.objection(value) : ""; !why.empty()) {
        reject(property, value, why);
    }
    std::string standard = rule.kind == Kind::List ? standardList(property, value)
                           : rule.kind == Kind::Number || rule.kind == Kind::Choice
                               ? standardWordOrNumber(property, value)
                               : standardText(property, value);
    // The value is left out of this message, because an exit's data may be a secret.
    if (property.effect == Effect::Refused && standard != property.defaultValue) {
        throw jms::IllegalArgumentException{fmt::format(
            "{} is refused, because ignoring it would weaken security. {} Remove the property if you can do without it",
            property.name(), property.summary)};
    }
    return standard;
}

std::int64_t valueCode(const PropertyInfo& property, std::string_view standard) {
    const auto code = codeOfName(property.rule, standard);
    return code ? *code : parseInteger(standard).value_or(0);
}

std::string describeValues(const ValueRule& rule) {
    if (!rule.form.empty()) {
        return std::string{rule.form};
    }
    std::vector<std::string> items = wordNames(rule);
    switch (rule.kind) {
    case Kind::Number:
        items.insert(items.begin(), fmt::format("{} to {}", rule.least, rule.most));
        return alternatives(items);
    case Kind::Choice:
        return alternatives(items);
    case Kind::List:
        return "a list of " + alternatives(items);
    case Kind::File:
        return "file name";
    default:
        return rule.most == 0
                   ? "text"
                   : fmt::format("{} to {} characters", rule.least == 0 ? "up" : std::to_string(rule.least), rule.most);
    }
}

} // namespace orchard::api
