#include <match/selector.hpp>

#include "expression.hpp"
#include "lexer.hpp"

#include <api/text.hpp>

namespace orchard::match {
namespace {

std::optional<Equality> equalityOf(const Expression& name, const Expression& literal) {
    const auto* field = std::get_if<node::Field>(&name.form);
    if (field == nullptr) {
        return std::nullopt;
    }
    if (const auto* text = std::get_if<node::Text>(&literal.form)) {
        return Equality{field->identifier, text->value};
    }
    if (const auto* constant = std::get_if<node::Constant>(&literal.form)) {
        if (const auto* narrow = std::get_if<std::int32_t>(&constant->value)) {
            return Equality{field->identifier, std::int64_t{*narrow}};
        }
        if (const auto* wide = std::get_if<std::int64_t>(&constant->value)) {
            return Equality{field->identifier, *wide};
        }
    }
    return std::nullopt;
}

std::optional<Equality> firstEquality(const Expression& condition) {
    const std::vector<Expression>& operands = condition.operands;
    const auto* comparison = std::get_if<node::Comparison>(&condition.form);
    if (comparison != nullptr && comparison->relation == Relation::Equal) {
        std::optional<Equality> found = equalityOf(operands[0], operands[1]);
        return found ? found : equalityOf(operands[1], operands[0]);
    }
    const auto* junction = std::get_if<node::Junction>(&condition.form);
    if (junction != nullptr && !junction->decidedBy) {
        for (const Expression& term : operands) {
            if (std::optional<Equality> found = firstEquality(term)) {
                return found;
            }
        }
    }
    return std::nullopt;
}

} // namespace

struct Selector::Program {
    Expression condition;
};

Selector::Selector(std::string_view text) {
    if (std::optional<Expression> condition = parse(text)) {
        program_ = std::make_shared<const Program>(Program{std::move(*condition)});
    }
}

bool Selector::matches(const Fields& fields) const {
    return program_ == nullptr || evaluate(program_->condition, fields) == Value(true);
}

std::optional<Equality> Selector::requiredEquality() const {
    std::optional<Equality> equality = program_ == nullptr ? std::nullopt : firstEquality(program_->condition);
    if (equality) {
        equality->suffices = std::holds_alternative<node::Comparison>(program_->condition.form);
    }
    return equality;
}

std::string normalSelector(std::string_view text) {
    std::string normal;
    Lexer lexer(text);
    for (Token token = lexer.next(); token.kind != Token::Kind::End; token = lexer.next()) {
        normal += normal.empty() ? "" : " ";
        if (token.kind != Token::Kind::String) {
            normal += token.kind == Token::Kind::Bytes ? "0x\"" + api::toHex(token.text) + '"'
                      : token.isQuoted                 ? '"' + token.text + '"'
                                                       : token.text;
            continue;
        }
        normal += '\'';
        for (const char character : token.text) {
            normal.append(character == '\'' ? 2 : 1, character);
        }
        normal += '\'';
    }
    return normal;
}

bool isSameSelector(std::string_view one, std::string_view other) try {
    return one == other || normalSelector(one) == normalSelector(other);
} catch (const SelectorError&) {
    return false;
}

} // namespace orchard::match
