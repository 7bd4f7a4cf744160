#include "language/values.hpp"

#include <fmt/core.h>

namespace orchard::admin {
namespace {

using core::ValueType;

constexpr std::size_t longestName = 48;

[[noreturn]] void refuse(const Parameter& parameter, const core::Domain& domain, std::string_view value) {
    throw SyntaxError(parameter.end,
                      fmt::format("{} cannot be {}. It takes {}.{}", parameter.keyword, api::quote(value),
                                  describeValues(domain), suggestion(value, api::split(domain.keywords, " "))),
                      SyntaxError::Value);
}

void requireLength(const Parameter& parameter, std::size_t length, std::int64_t most, std::string_view unit) {
    if (static_cast<std::int64_t>(length) > most) {
        throw SyntaxError(
            parameter.end,
            fmt::format("The value of {} has {} {}, and may have {}.", parameter.keyword, length, unit, most),
            SyntaxError::Length);
    }
}

std::string checkedName(const Parameter& parameter, std::string_view value, std::int64_t most) {
    value = value.substr(0, value.find_last_not_of(' ') + 1);
    requireLength(parameter, value.size(), most, "characters");
    if (!value.empty() && !core::isValidObjectName(value)) {
        throw SyntaxError(parameter.end,
                          api::quote(value) + " is not a valid name. A name has only letters, digits and . / _ %",
                          SyntaxError::Value);
    }
    return std::string(value);
}

std::string checkedWord(const Parameter& parameter, const core::Domain& domain, std::string_view value) {
    std::string word = api::upperCased(api::trimmed(value));
    if (isKeywordOf(domain.keywords, word)) {
        return word;
    }
    const std::optional<std::int64_t> number = api::parseInteger(word);
    if (domain.type != ValueType::Number || !number || *number < domain.least || *number > domain.most) {
        refuse(parameter, domain, value);
    }
    return std::to_string(*number);
}

std::string checkedBytes(const Parameter& parameter, const core::Domain& domain, std::string_view value) {
    std::string digits = api::upperCased(api::trimmed(value));
    if (digits.size() > 3 && digits.starts_with("ID:")) { // as JMS shows an id
        digits.erase(0, 3);
    }
    if (digits.empty()) {
        return digits;
    }
    requireLength(parameter, digits.size(), 2 * domain.most, "digits");
    if (digits != "0" && !wire::fromHex(digits)) {
        refuse(parameter, domain, value);
    }
    digits.resize(static_cast<std::size_t>(2 * domain.most), '0');
    return digits;
}

std::string checkedItem(const Parameter& parameter, const core::Domain& domain, std::string_view value) {
    if (value.find(',') != std::string_view::npos) {
        refuse(parameter, domain, value);
    }
    return std::string(api::trimmed(value));
}

std::string checkedList(const Parameter& parameter, const core::Domain& domain) {
    std::vector<std::string> items;
    for (const std::string& value : parameter.values) {
        std::string item = domain.type == ValueType::Names   ? checkedName(parameter, value, longestName)
                           : domain.type == ValueType::Texts ? checkedItem(parameter, domain, value)
                                                             : checkedWord(parameter, domain, value);
        if (!item.empty()) {
            items.push_back(std::move(item));
        }
    }
    if (domain.type != ValueType::Keywords) {
        requireLength(parameter, items.size(), domain.most, "names");
    }
    return api::joined(items, ",");
}

} // namespace

bool isKeywordOf(std::string_view keywords, std::string_view word) {
    const std::vector<std::string> words = api::split(keywords, " ");
    return std::ranges::find(words, word) != words.end();
}

std::string canonicalValue(const Parameter& parameter, const core::Domain& domain) {
    if (parameter.values.empty()) {
        throw SyntaxError(parameter.end, fmt::format("{} needs a value in parentheses: {}.", parameter.keyword,
                                                     describeValues(domain)));
    }
    if (domain.isList()) {
        return checkedList(parameter, domain);
    }
    if (parameter.values.size() > 1) {
        const bool isText = domain.type == ValueType::Text;
        throw SyntaxError(parameter.end,
                          fmt::format("{} takes one value{}", parameter.keyword,
                                      isText ? ". Put it in single quotes, and write a quote in it twice."
                                             : fmt::format(", without blanks or commas: {}.", describeValues(domain))));
    }
    const std::string& value = parameter.values.front();
    switch (domain.type) {
    case ValueType::Text:
        requireLength(parameter, value.size(), domain.most, "bytes");
        return value.find_first_not_of(' ') == std::string::npos ? "" : value;
    case ValueType::Name:
        return checkedName(parameter, value, domain.most);
    case ValueType::Bytes:
        return checkedBytes(parameter, domain, value);
    default:
        return checkedWord(parameter, domain, value);
    }
}

std::string describeValues(const core::Domain& domain) {
    const std::string most = std::to_string(domain.most);
    const std::string keywords = api::joined(api::split(domain.keywords, " "), ", ");
    switch (domain.type) {
    case ValueType::Text:
        return fmt::format("text of up to {} bytes", most);
    case ValueType::Name:
        return "a name";
    case ValueType::Number:
        return fmt::format("{} to {}{}", domain.least, most, keywords.empty() ? "" : ", " + keywords);
    case ValueType::Keyword:
        return keywords;
    case ValueType::Flag:
        return "no value";
    case ValueType::Bytes:
        return fmt::format("up to {} bytes, as two hexadecimal digits each", most);
    case ValueType::Names:
        return fmt::format("up to {} names", most);
    case ValueType::Texts:
        return fmt::format("up to {} items, each in its own quotes", most);
    case ValueType::Keywords:
        return "any of " + keywords;
    }
    return {};
}

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates) {
    const std::string nearest = api::nearest(word, candidates);
    return nearest.empty() ? "" : fmt::format(" Did you mean {}?", nearest);
}

bool matchesGeneric(std::string_view pattern, std::string_view name) {
    return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
}

} // namespace orchard::admin
