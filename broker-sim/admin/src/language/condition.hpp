#pragma once

#include "language/form.hpp"

namespace orchard::admin {

/// `WHERE(attribute operator value)`.
class Condition {
public:
    /// Throws SyntaxError.
    Condition(const Parameter& where, const std::vector<Heading>& headings);

    const std::string& attribute() const { return attribute_; }
    bool holdsFor(std::string_view value) const;

    struct Operator;

private:
    bool isInOrder(std::string_view value) const;

    std::string attribute_;
    const Operator* operator_ = nullptr;
    std::string value_;
    bool isNumeric_ = false;
};

} // namespace orchard::admin
