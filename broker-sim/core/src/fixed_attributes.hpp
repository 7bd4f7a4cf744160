#pragma once

#include "core/subscription.hpp"

/// What makes a subscription the one that it is, and the refusals that guard it.
namespace orchard::core {

struct Fixed {
    std::string_view attribute;
    Reason reason;
    /// JMS says that a change replaces the subscription. No other change may cost its backlog.
    bool replaces = false;
};

/// Null if there is none. SELECTOR is given only if nothing else differs.
const Fixed* firstDifference(const Definition& before, const Definition& after, bool skipTopic);
bool isSameSelector(std::string_view one, std::string_view other);
/// Its topic, selector and noLocal, for messages.
std::string summary(const Definition& subscription);

Refusal notAlterable(const Subscription& subscription, const Fixed& fixed);
Refusal inUse(const Subscription& subscription, const std::string& more);

} // namespace orchard::core
