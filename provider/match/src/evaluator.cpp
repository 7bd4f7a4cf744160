#include "expression.hpp"

#include <functional>
#include <limits>
#include <type_traits>

namespace orchard::match {
namespace {

static_assert(std::numeric_limits<float>::is_iec559 && std::numeric_limits<double>::is_iec559,
              "floating overflow and division by zero must give infinities, as in Java");

template <class T>
constexpr bool isNumber = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;

constexpr Value unknown{};

bool isNull(const Value& value) {
    return std::holds_alternative<std::monostate>(value);
}

/// Applies `operation` to two numbers after promotion, which for these four types is the same in C++ and Java.
template <class Operation>
Value withNumbers(const Value& left, const Value& right, const Value& otherwise, Operation operation) {
    return std::visit(
        [&]<class Left, class Right>(Left a, Right b) -> Value {
            if constexpr (isNumber<Left> && isNumber<Right>) {
                using Promoted = std::common_type_t<Left, Right>;
                return operation(static_cast<Promoted>(a), static_cast<Promoted>(b));
            } else {
                return otherwise;
            }
        },
        left, right);
}

/// Integers wrap around, so they are worked on as unsigned.
template <class Number, class Operation>
Number wrapping(Number a, Number b, Operation operation) {
    if constexpr (std::is_integral_v<Number>) {
        using Bits = std::make_unsigned_t<Number>;
        return static_cast<Number>(operation(static_cast<Bits>(a), static_cast<Bits>(b)));
    } else {
        return operation(a, b);
    }
}

template <class Number>
Value divide(Number a, Number b) {
    if constexpr (std::is_integral_v<Number>) {
        if (b == 0) {
            return unknown;
        }
        if (b == -1) { // The smallest integer over -1 would trap.
            return wrapping(a, b, std::multiplies{});
        }
    }
    return a / b;
}

Value calculate(const Value& left, Arithmetic arithmetic, const Value& right) {
    return withNumbers(left, right, unknown, [arithmetic](auto a, auto b) -> Value {
        switch (arithmetic) {
        case Arithmetic::Add:
            return wrapping(a, b, std::plus{});
        case Arithmetic::Subtract:
            return wrapping(a, b, std::minus{});
        case Arithmetic::Multiply:
            return wrapping(a, b, std::multiplies{});
        case Arithmetic::Divide:
            break;
        }
        return divide(a, b);
    });
}

template <class Number>
bool holds(Number a, Relation relation, Number b) {
    switch (relation) {
    case Relation::Equal:
        return a == b;
    case Relation::NotEqual:
        return a != b;
    case Relation::Less:
        return a < b;
    case Relation::LessOrEqual:
        return a <= b;
    case Relation::Greater:
        return a > b;
    case Relation::GreaterOrEqual:
        break;
    }
    return a >= b;
}

Value compare(const Value& left, Relation relation, const Value& right) {
    if (isNull(left) || isNull(right)) {
        return unknown;
    }
    if (std::holds_alternative<std::string_view>(left) || std::holds_alternative<Bytes>(left) ||
        std::holds_alternative<bool>(left)) {
        return left.index() == right.index() && relation == (left == right ? Relation::Equal : Relation::NotEqual);
    }
    return withNumbers(left, right, false, [relation](auto a, auto b) { return holds(a, relation, b); });
}

/// Three-valued AND or OR, one term at a time.
class JunctionResult {
public:
    explicit JunctionResult(bool decidedBy) : decidedBy_(decidedBy), value_(!decidedBy) {}

    /// True once no further term can change the result.
    bool add(const Value& term) {
        const bool* truth = std::get_if<bool>(&term);
        if (truth == nullptr) {
            value_ = unknown;
        } else if (*truth == decidedBy_) {
            value_ = decidedBy_;
            return true;
        }
        return false;
    }
    Value value() const { return value_; }

private:
    bool decidedBy_;
    Value value_;
};

class Evaluator {
public:
    Evaluator(const std::vector<Expression>& operands, const Fields& fields) : operands_(operands), fields_(fields) {}

    Value operator()(const node::Constant& constant) const { return constant.value; }
    Value operator()(const node::Text& text) const { return std::string_view(text.value); }
    Value operator()(const node::ByteString& bytes) const { return Bytes{bytes.value}; }
    Value operator()(const node::Field& field) const { return fields_.lookup(field.identifier); }
    Value operator()(const node::IsNull& test) const { return isNull(operand(0)) != test.negated; }

    Value operator()(const node::Sign& sign) const {
        return calculate(operand(0), Arithmetic::Multiply, sign.negative ? -1 : 1);
    }

    Value operator()(const node::Calculation& chain) const {
        Value result = operand(0);
        for (std::size_t i = 0; i < chain.operators.size(); ++i) {
            result = calculate(result, chain.operators[i], operand(i + 1));
        }
        return result;
    }

    Value operator()(const node::Comparison& comparison) const {
        return compare(operand(0), comparison.relation, operand(1));
    }

    Value operator()(const node::Between& range) const {
        const Value value = operand(0);
        JunctionResult result(range.negated);
        if (!result.add(compare(value, range.negated ? Relation::Less : Relation::GreaterOrEqual, operand(1)))) {
            result.add(compare(value, range.negated ? Relation::Greater : Relation::LessOrEqual, operand(2)));
        }
        return result.value();
    }

    Value operator()(const node::In& in) const {
        return testString([&](std::string_view text) {
            return std::binary_search(in.sortedChoices.begin(), in.sortedChoices.end(), text) != in.negated;
        });
    }

    Value operator()(const node::Like& like) const {
        return testString(
            [&](std::string_view text) { return like.pattern.matches(Characters(text)) != like.negated; });
    }

    Value operator()(const node::Not& /*unused*/) const {
        const Value value = operand(0);
        const bool* truth = std::get_if<bool>(&value);
        return truth != nullptr ? Value(!*truth) : unknown;
    }

    Value operator()(const node::Junction& junction) const {
        JunctionResult result(junction.decidedBy);
        for (const Expression& term : operands_) {
            if (result.add(evaluate(term, fields_))) {
                break;
            }
        }
        return result.value();
    }

private:
    Value operand(std::size_t index) const { return evaluate(operands_[index], fields_); }

    template <class Test>
    Value testString(Test test) const {
        const Value value = operand(0);
        const auto* text = std::get_if<std::string_view>(&value);
        return isNull(value) ? unknown : Value(text != nullptr && test(*text));
    }

    const std::vector<Expression>& operands_;
    const Fields& fields_;
};

} // namespace

Value evaluate(const Expression& expression, const Fields& fields) {
    return std::visit(Evaluator(expression.operands, fields), expression.form);
}

} // namespace orchard::match
