#pragma once

#include "glob.hpp"

#include <match/selector.hpp>

#include <vector>

namespace orchard::match {

enum class Arithmetic { Add, Subtract, Multiply, Divide };
enum class Relation { Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual };

struct Expression;

/// The forms of an expression. Chains are flat lists, so only nesting, which is limited, makes the tree deep.
namespace node {
struct Constant {
    Value value; ///< A boolean or a number
};
struct Text {
    std::string value;
};
struct ByteString {
    std::string value;
};
struct Field {
    std::string identifier;
};
struct Sign {
    bool negative;
};
struct Calculation {
    std::vector<Arithmetic> operators; ///< One between each two operands
};
struct Comparison {
    Relation relation;
};
struct Between {
    bool negated;
};
struct In {
    bool negated;
    std::vector<std::string> sortedChoices;
};
struct Like {
    bool negated;
    Glob pattern;
};
struct IsNull {
    bool negated;
};
struct Not {};
struct Junction {
    bool decidedBy; ///< False for AND, true for OR
};
} // namespace node

struct Expression {
    using Form =
        std::variant<node::Constant, node::Text, node::ByteString, node::Field, node::Sign, node::Calculation,
                     node::Comparison, node::Between, node::In, node::Like, node::IsNull, node::Not, node::Junction>;
    Form form;
    std::vector<Expression> operands;
};

/// Nothing for blank text. Throws SelectorError.
std::optional<Expression> parse(std::string_view text);

/// Unknown is NULL.
Value evaluate(const Expression& expression, const Fields& fields);

} // namespace orchard::match
