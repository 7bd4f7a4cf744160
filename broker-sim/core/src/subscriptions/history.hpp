#pragma once

#include "core/objects/definition.hpp"

#include <limits>

namespace orchard::core {

// An application asks for its options each time that it opens a subscription, and an administrator may alter the same
// attributes. The later change wins: a subscription remembers what was asked for, and only another value has effect.

/// Notes in the definition which of its values the application has chosen.
void recordRequested(Definition& wanted, bool withVarUser);
/// `wanted` has been through recordRequested().
void applyRequested(Definition& subscription, const Definition& wanted, Millis now);

// A version is a hash of the selector, queue and options that a release of an application asks for. A subscription
// remembers the order in which it first saw its versions, to tell an old clone from a new one.

/// Never 0.
std::int64_t versionOf(const Definition& definition);
void noteVersion(Definition& subscription, std::int64_t former, std::int64_t adopted);
std::int64_t currentVersion(const Definition& subscription);
constexpr int unknownAge = std::numeric_limits<int>::max();
/// 0 for the newest.
int ageOf(const Definition& subscription, std::int64_t version);

void noteFormerName(Definition& subscription, const Definition& former);

} // namespace orchard::core
