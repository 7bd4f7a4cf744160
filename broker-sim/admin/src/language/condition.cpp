#include "language/condition.hpp"

#include "language/values.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace orchard::admin {

struct Condition::Operator {
    enum Test { Equal, Like, Less, Greater };
    std::string_view name;
    Test test;
    bool negated = false;
    bool onItems = false;
};

namespace {

using core::ValueType;
using Operator = Condition::Operator;

constexpr Operator operators[] = {
    {"EQ", Operator::Equal},
    {"NE", Operator::Equal, true},
    {"LT", Operator::Less},
    {"GE", Operator::Less, true},
    {"GT", Operator::Greater},
    {"LE", Operator::Greater, true},
    {"LK", Operator::Like},
    {"NL", Operator::Like, true},
    {"CT", Operator::Equal, false, true},
    {"EX", Operator::Equal, true, true},
    {"CTG", Operator::Like, false, true},
    {"EXG", Operator::Like, true, true},
};

[[noreturn]] void refuse(const Parameter& where, const std::string& text) {
    throw SyntaxError(where.end, text, SyntaxError::Filter);
}

const Heading& headingFor(const Parameter& where, const std::vector<Heading>& headings) {
    const std::string word = api::upperCased(where.values[0]);
    const auto found = std::ranges::find(headings, spelledOut(Position::Parameter, word), &Heading::name);
    if (found == headings.end()) {
        refuse(where, fmt::format("This display has no attribute {}.{}", api::quote(word),
                                  suggestion(word, namesOf(headings))));
    }
    return *found;
}

const Operator& operatorFor(const Parameter& where, const Heading& heading) {
    const auto* found = std::ranges::find(operators, api::upperCased(where.values[1]), &Operator::name);
    const bool isList = heading.domain.isList();
    if (found == std::end(operators) || found->onItems != isList) {
        refuse(where, fmt::format("With {}, the operator is one of {}", heading.name,
                                  isList ? "CT, EX, CTG, EXG." : "EQ, NE, LT, GT, LE, GE, LK, NL."));
    }
    return *found;
}

std::string valueFor(const Parameter& where, const Heading& heading, const Operator& chosen) {
    const std::string name(heading.name);
    const std::string& value = where.values[2];
    core::Domain domain = heading.domain;
    if (domain.type == ValueType::Flag) {
        domain = {ValueType::Keyword, 0, 0, "YES NO"};
        if (value == name || value == "NO" + name) {
            return value == name ? "YES" : "NO";
        }
    }
    const bool isFreeText = domain.type == ValueType::Text || domain.type == ValueType::Name ||
                            domain.type == ValueType::Names || domain.type == ValueType::Texts;
    if (isFreeText || chosen.test == Operator::Like) {
        return api::trimmed(value).empty() ? "" : value;
    }
    // A bound may lie outside the attribute's own range.
    if (domain.type == ValueType::Number && api::parseInteger(value)) {
        return std::to_string(*api::parseInteger(value));
    }
    return canonicalValue({name, {value}, where.keywordEnd, where.end}, domain);
}

} // namespace

Condition::Condition(const Parameter& where, const std::vector<Heading>& headings) {
    if (where.values.size() != 3) {
        refuse(where, "WHERE takes an attribute, an operator and a value, as in WHERE(CURDEPTH GT 0).");
    }
    const Heading& heading = headingFor(where, headings);
    attribute_ = heading.name;
    operator_ = &operatorFor(where, heading);
    value_ = valueFor(where, heading, *operator_);
    isNumeric_ = heading.domain.type == ValueType::Number;
}

bool Condition::holdsFor(std::string_view value) const {
    if (operator_->test == Operator::Less || operator_->test == Operator::Greater) {
        return isInOrder(value);
    }
    const auto matches = [this](std::string_view item) {
        return operator_->test == Operator::Like ? matchesGeneric(value_, item) : item == value_;
    };
    const bool found = operator_->onItems ? std::ranges::any_of(api::split(value, ","), matches) : matches(value);
    return found != operator_->negated;
}

bool Condition::isInOrder(std::string_view value) const {
    std::strong_ordering order = value <=> std::string_view(value_);
    if (isNumeric_) {
        const std::optional<std::int64_t> left = api::parseInteger(value);
        const std::optional<std::int64_t> right = api::parseInteger(value_);
        if (!left || !right) {
            return false; // A keyword such as ASPARENT is neither above nor below a number.
        }
        order = *left <=> *right;
    }
    return (operator_->test == Operator::Less ? order < 0 : order > 0) != operator_->negated;
}

} // namespace orchard::admin
