#include "subscriptions/fixed_attributes.hpp"

namespace orchard::core {

std::optional<Fixed> firstDifference(const Definition& before, const Definition& after, bool skipTopic) {
    const bool hasWildcard = before.state.topic.view().find_first_of("#+*?%") != std::string::npos;
    const std::tuple<Attr, Reason, bool> attributes[] = {
        {Attr::TOPICOBJ, Reason::TopicNotAlterable, !skipTopic},
        {Attr::TOPICSTR, Reason::TopicNotAlterable, !skipTopic},
        {Attr::WSCHEMA, Reason::TopicNotAlterable, !skipTopic || hasWildcard},
        {Attr::SUBLEVEL, Reason::SublevelNotAlterable, true},
        {Attr::DESTCLAS, Reason::DestClassNotAlterable, true},
        {Attr::DURABLE, Reason::DurabilityNotAlterable, true}};
    for (const auto& [attribute, reason, isCompared] : attributes) {
        if (isCompared && before.text(attribute) != after.text(attribute)) {
            return Fixed{nameOf(attribute), reason, attribute == Attr::TOPICOBJ || attribute == Attr::TOPICSTR};
        }
    }
    if (before.state.rare->excludedOrigin != after.state.rare->excludedOrigin) {
        return Fixed{"noLocal", Reason::SelectorNotAlterable, true};
    }
    if (!match::isSameSelector(before.text(Attr::SELECTOR), after.text(Attr::SELECTOR))) {
        return Fixed{nameOf(Attr::SELECTOR), Reason::SelectorNotAlterable, true};
    }
    return std::nullopt;
}

std::string summary(const Definition& subscription) {
    const std::string anchor(subscription.text(Attr::TOPICOBJ));
    return fmt::format("topic '{}'{}, selector '{}'{}", subscription.state.topic.view(),
                       anchor.empty() ? "" : fmt::format(" (anchored at {})", anchor),
                       subscription.text(Attr::SELECTOR),
                       subscription.state.rare->excludedOrigin.empty() ? "" : ", noLocal");
}

Refusal notAlterable(const Subscription& subscription, const Fixed& fixed) {
    return {fixed.reason,
            fmt::format("{} of subscription {} cannot be changed; delete the subscription and make it again",
                        fixed.what, subscription.label())};
}

Refusal inUse(const Subscription& subscription, const std::string& more) {
    return {Reason::SubscriptionInUse, fmt::format("subscription {} is in use by {}{}", subscription.label(),
                                                   subscription.status.users.front().peer->describe(), more)};
}

} // namespace orchard::core
