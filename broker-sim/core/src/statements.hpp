#pragma once

#include "core/alarm.hpp"
#include "core/definition.hpp"

/// An application states its options each time that it opens a subscription, and an administrator may alter the same
/// attributes. The later change wins: so a subscription remembers what was stated, and only another value acts.
namespace orchard::core {

/// Notes in the definition which of its values the application has chosen.
void recordStatements(Definition& wanted, bool withVarUser);
/// `wanted` has been through recordStatements().
void applyChangedStatements(Definition& subscription, const Definition& wanted, Millis now);

} // namespace orchard::core
