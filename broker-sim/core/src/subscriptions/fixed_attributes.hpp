#pragma once

#include "core/topics/subscription.hpp"

namespace orchard::core {

/// Something about a subscription that cannot be altered, because it would then be another subscription.
struct Fixed {
    std::string_view what;
    Reason reason;
    /// JMS says that a change replaces the subscription. No other change may cost its backlog.
    bool replaces = false;

    bool isSelector() const { return what == nameOf(Attr::SELECTOR); }
};

/// SELECTOR is given only if nothing else differs.
std::optional<Fixed> firstDifference(const Definition& before, const Definition& after, bool skipTopic);
/// Its topic, selector and noLocal, for messages.
std::string summary(const Definition& subscription);

Refusal notAlterable(const Subscription& subscription, const Fixed& fixed);
Refusal inUse(const Subscription& subscription, const std::string& more);

} // namespace orchard::core
