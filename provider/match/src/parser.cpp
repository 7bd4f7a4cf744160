#include "expression.hpp"
#include "header_forms.hpp"
#include "lexer.hpp"

#include <fmt/core.h>

#include <array>
#include <map>
#include <utility>

namespace orchard::match {
namespace {

/// An expression's type, as far as the parser can tell. Only an identifier has Any.
enum class Type { Any, Condition, Number, String, Bytes };

std::string nameOf(Type type) {
    constexpr std::array names{"an identifier", "a condition", "a number", "a string", "a byte string"};
    return names.at(static_cast<std::size_t>(type));
}

struct Parsed {
    Expression expression;
    Type type;
    std::size_t offset;
};

template <class Meaning, std::size_t Size>
using Operators = std::array<std::pair<std::string_view, Meaning>, Size>;

constexpr Operators<Relation, 6> relations{{{"=", Relation::Equal},
                                            {"<>", Relation::NotEqual},
                                            {"<", Relation::Less},
                                            {"<=", Relation::LessOrEqual},
                                            {">", Relation::Greater},
                                            {">=", Relation::GreaterOrEqual}}};
constexpr Operators<Arithmetic, 2> additive{{{"+", Arithmetic::Add}, {"-", Arithmetic::Subtract}}};
constexpr Operators<Arithmetic, 2> multiplicative{{{"*", Arithmetic::Multiply}, {"/", Arithmetic::Divide}}};

template <class... Operands>
Expression combine(Expression::Form form, Operands... operands) {
    Expression result{std::move(form), {}};
    result.operands.reserve(sizeof...(operands));
    (result.operands.push_back(std::move(operands)), ...);
    return result;
}

void normaliseComparison(Expression& name, Expression& literal) {
    auto* field = std::get_if<node::Field>(&name.form);
    auto* text = std::get_if<node::Text>(&literal.form);
    if (field != nullptr && text != nullptr) {
        normalise(field->identifier, text->value);
    }
}

/// IN, as two tests if some of the choices are an id's bytes and some its text.
Expression membership(const std::string& identifier, std::vector<std::string> choices, bool negated) {
    std::map<std::string, std::vector<std::string>> byIdentifier;
    for (std::string& choice : choices) {
        std::string name = identifier;
        normalise(name, choice);
        byIdentifier[name].push_back(std::move(choice));
    }
    Expression either{node::Junction{!negated}};
    for (auto& [name, literals] : byIdentifier) {
        std::ranges::sort(literals);
        either.operands.push_back(combine(node::In{negated, std::move(literals)}, Expression{node::Field{name}}));
    }
    return either.operands.size() == 1 ? std::move(either.operands.front()) : std::move(either);
}

/// Recursive descent, one function for each level of precedence.
class Parser {
public:
    explicit Parser(std::string_view text) : lexer_(text) {
        if (text.size() > maxSelectorBytes) {
            lexer_.fail(maxSelectorBytes, fmt::format("a selector may be at most {} bytes long, and this one has {}",
                                                      maxSelectorBytes, text.size()));
        }
        take();
    }

    std::optional<Expression> selector() {
        if (token_.kind == Token::Kind::End) {
            return std::nullopt;
        }
        Parsed whole = disjunction();
        if (token_.kind != Token::Kind::End) {
            expected("AND, OR or the end of the selector");
        }
        return as(Type::Condition, std::move(whole));
    }

private:
    using Rule = Parsed (Parser::*)();

    Parsed disjunction() { return junction("OR", true, &Parser::conjunction); }
    Parsed conjunction() { return junction("AND", false, &Parser::negation); }
    Parsed sum() { return calculation(additive, &Parser::product); }
    Parsed product() { return calculation(multiplicative, &Parser::signedValue); }

    Parsed junction(std::string_view keyword, bool decidedBy, Rule term) {
        Parsed first = (this->*term)();
        if (!at(keyword)) {
            return first;
        }
        const std::size_t offset = first.offset;
        Expression chain = combine(node::Junction{decidedBy}, as(Type::Condition, std::move(first)));
        while (accept(keyword)) {
            chain.operands.push_back(as(Type::Condition, (this->*term)()));
        }
        return {std::move(chain), Type::Condition, offset};
    }

    Parsed negation() {
        const std::size_t offset = token_.offset;
        if (accept("NOT")) {
            return {combine(node::Not{}, as(Type::Condition, nested(&Parser::negation))), Type::Condition, offset};
        }
        Parsed left = sum();
        if (const auto relation = acceptOneOf(relations)) {
            return {comparison(std::move(left), *relation), Type::Condition, offset};
        }
        if (at("IS") || at("NOT") || at("BETWEEN") || at("IN") || at("LIKE")) {
            return {test(std::move(left)), Type::Condition, offset};
        }
        return left;
    }

    Expression comparison(Parsed left, Relation relation) {
        Parsed right = sum();
        if (relation != Relation::Equal && relation != Relation::NotEqual) {
            for (const Parsed* side : {&left, &right}) {
                if (side->type != Type::Any && side->type != Type::Number) {
                    lexer_.fail(side->offset, "strings and booleans can be compared only with = and <>");
                }
            }
        }
        if (left.type != Type::Any && right.type != Type::Any && left.type != right.type) {
            lexer_.fail(right.offset,
                        fmt::format("{} cannot be compared with {}", nameOf(left.type), nameOf(right.type)));
        }
        normaliseComparison(left.expression, right.expression);
        normaliseComparison(right.expression, left.expression);
        return combine(node::Comparison{relation}, std::move(left.expression), std::move(right.expression));
    }

    Expression test(Parsed left) {
        const bool negated = accept("NOT");
        if (accept("BETWEEN")) {
            Expression range = combine(node::Between{negated}, as(Type::Number, std::move(left)));
            range.operands.push_back(as(Type::Number, sum()));
            require("AND");
            range.operands.push_back(as(Type::Number, sum()));
            return range;
        }
        if (negated && !at("IN") && !at("LIKE")) {
            expected("BETWEEN, IN or LIKE");
        }
        if (left.type != Type::Any) {
            lexer_.fail(left.offset, fmt::format("the left side of {} must be an identifier", token_.text));
        }
        if (accept("IN")) {
            return membership(std::get<node::Field>(left.expression.form).identifier, choices(), negated);
        }
        if (accept("LIKE")) {
            return combine(node::Like{negated, likePattern()}, std::move(left.expression));
        }
        require("IS");
        const node::IsNull isNull{accept("NOT")};
        require("NULL");
        return combine(isNull, std::move(left.expression));
    }

    std::vector<std::string> choices() {
        std::vector<std::string> result;
        require("(");
        do {
            result.push_back(requireString().text);
        } while (accept(","));
        require(")");
        return result;
    }

    std::string escapeCharacter() {
        const Token escape = requireString();
        if (escape.text.empty() || Characters(escape.text).take() != escape.text) {
            lexer_.fail(escape.offset, "ESCAPE takes exactly one character");
        }
        return escape.text;
    }

    Glob likePattern() {
        const Token pattern = requireString();
        const std::string escape = accept("ESCAPE") ? escapeCharacter() : "";
        Glob glob;
        for (Characters characters(pattern.text); !characters.atEnd();) {
            const std::string_view character = characters.take();
            if (character == escape) {
                const std::string_view escaped = characters.atEnd() ? "" : characters.take();
                if (escaped != "_" && escaped != "%" && escaped != escape) {
                    lexer_.fail(pattern.offset, "the escape character must be followed by _, % or itself");
                }
                glob.addLiteral(escaped);
            } else if (character == "%") {
                glob.addAnyRun();
            } else if (character == "_") {
                glob.addAnyOne();
            } else {
                glob.addLiteral(character);
            }
        }
        return glob;
    }

    Parsed calculation(const Operators<Arithmetic, 2>& operators, Rule term) {
        Parsed first = (this->*term)();
        std::optional<Arithmetic> next = acceptOneOf(operators);
        if (!next) {
            return first;
        }
        const std::size_t offset = first.offset;
        Expression chain = combine(node::Calculation{}, as(Type::Number, std::move(first)));
        for (; next; next = acceptOneOf(operators)) {
            std::get<node::Calculation>(chain.form).operators.push_back(*next);
            chain.operands.push_back(as(Type::Number, (this->*term)()));
        }
        return {std::move(chain), Type::Number, offset};
    }

    Parsed signedValue() {
        const std::size_t offset = token_.offset;
        const bool negative = accept("-");
        if (!negative && !accept("+")) {
            return primary();
        }
        // The sign belongs to the literal, or the smallest long could not be written.
        if (token_.kind == Token::Kind::Number) {
            return {number(negative), Type::Number, offset};
        }
        return {combine(node::Sign{negative}, as(Type::Number, nested(&Parser::signedValue))), Type::Number, offset};
    }

    Parsed primary() {
        const std::size_t offset = token_.offset;
        if (token_.kind == Token::Kind::Number) {
            return {number(false), Type::Number, offset};
        }
        if (token_.kind == Token::Kind::String) {
            return {{node::Text{take().text}}, Type::String, offset};
        }
        if (token_.kind == Token::Kind::Bytes) {
            return {{node::ByteString{take().text}}, Type::Bytes, offset};
        }
        if (token_.kind == Token::Kind::Identifier) {
            return {{node::Field{take().text}}, Type::Any, offset};
        }
        if (at("TRUE") || at("FALSE")) {
            return {{node::Constant{take().text == "TRUE"}}, Type::Condition, offset};
        }
        if (at("NULL")) {
            lexer_.fail(offset, "NULL is not a value; write IS NULL or IS NOT NULL");
        }
        if (!accept("(")) {
            expected("an identifier, a literal or (");
        }
        Parsed inner = nested(&Parser::disjunction);
        require(")");
        return inner;
    }

    Expression number(bool negative) {
        const std::optional<Value> value = numberValue(token_.text, negative);
        if (!value) {
            lexer_.fail(token_.offset, "the number is malformed or out of range");
        }
        take();
        return {node::Constant{*value}};
    }

    Parsed nested(Rule rule) {
        if (++depth_ > maxSelectorNesting) {
            lexer_.fail(token_.offset,
                        fmt::format("brackets, NOT and signs may be nested at most {} deep", maxSelectorNesting));
        }
        Parsed result = (this->*rule)();
        --depth_;
        return result;
    }

    Expression as(Type type, Parsed parsed) const {
        if (parsed.type != Type::Any && parsed.type != type) {
            lexer_.fail(parsed.offset, fmt::format("expected {} but found {}", nameOf(type), nameOf(parsed.type)));
        }
        return std::move(parsed.expression);
    }

    Token take() { return std::exchange(token_, lexer_.next()); }

    bool at(std::string_view text) const { return token_.is(text); }

    bool accept(std::string_view text) {
        const bool found = at(text);
        if (found) {
            take();
        }
        return found;
    }

    template <class Meaning, std::size_t Size>
    std::optional<Meaning> acceptOneOf(const Operators<Meaning, Size>& operators) {
        for (const auto& [text, meaning] : operators) {
            if (accept(text)) {
                return meaning;
            }
        }
        return std::nullopt;
    }

    void require(std::string_view text) {
        if (!accept(text)) {
            expected(std::string(text));
        }
    }

    Token requireString() {
        if (token_.kind != Token::Kind::String) {
            expected("a string in single quotes");
        }
        return take();
    }

    [[noreturn]] void expected(const std::string& wanted) const {
        const std::string found = token_.kind == Token::Kind::End      ? "the end"
                                  : token_.kind == Token::Kind::String ? "a string"
                                  : token_.kind == Token::Kind::Bytes  ? "a byte string"
                                                                       : token_.text;
        lexer_.fail(token_.offset, fmt::format("expected {} but found {}", wanted, found));
    }

    Lexer lexer_;
    Token token_;
    int depth_ = 0;
};

} // namespace

std::optional<Expression> parse(std::string_view text) {
    return Parser(text).selector();
}

} // namespace orchard::match
