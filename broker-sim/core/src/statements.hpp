#pragma once

#include "core/alarm.hpp"
#include "core/definition.hpp"

#include <limits>

/// An application states its options each time that it opens a subscription, and an administrator may alter the same
/// attributes. The later change wins: so a subscription remembers what was stated, and only another value acts.
namespace orchard::core {

/// Notes in the definition which of its values the application has chosen.
void recordStatements(Definition& wanted, bool withVarUser);
/// `wanted` has been through recordStatements().
void applyChangedStatements(Definition& subscription, const Definition& wanted, Millis now);

/// Tells apart what different releases of an application ask for: selector, queue and options. Never 0.
std::int64_t statementOf(const Definition& definition);
/// A subscription also remembers in which order it first saw each statement, to tell an old clone from a new one.
void noteStatement(Definition& subscription, std::int64_t former, std::int64_t adopted);
/// Whether it has had more than one, and the one that it has now.
bool hasChangedHands(const Definition& subscription);
std::int64_t currentStatement(const Definition& subscription);
constexpr int unknownAge = std::numeric_limits<int>::max();
/// 0 for the newest.
int ageOf(const Definition& subscription, std::int64_t statement);

/// And it remembers its former names, by which messages that were set aside know it.
void noteFormerName(Definition& subscription, const Definition& former);
bool hadName(const Definition& subscription, std::string_view name);

} // namespace orchard::core
