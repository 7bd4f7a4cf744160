#include "fixed_attributes.hpp"

#include "core/session.hpp"

namespace orchard::core {
namespace {

constexpr std::array<Fixed, 8> fixedAttributes{{{"TOPICOBJ", Reason::TopicNotAlterable, true},
                                                {"TOPICSTR", Reason::TopicNotAlterable, true},
                                                {"WSCHEMA", Reason::TopicNotAlterable},
                                                {"SUBLEVEL", Reason::SublevelNotAlterable},
                                                {"DESTCLAS", Reason::DestClassNotAlterable},
                                                {"DURABLE", Reason::DurabilityNotAlterable},
                                                {"_NOLOCAL", Reason::SelectorNotAlterable, true},
                                                {"SELECTOR", Reason::SelectorNotAlterable, true}}};

} // namespace

bool isSameSelector(std::string_view one, std::string_view other) {
    try {
        return one == other || match::normalSelector(one) == match::normalSelector(other);
    } catch (const match::SelectorError&) {
        return false;
    }
}

const Fixed* firstDifference(const Definition& before, const Definition& after, bool skipTopic) {
    const bool hasNoWildcard = before.text("_TOPIC").find_first_of("#+*?%") == std::string_view::npos;
    const auto* found = std::ranges::find_if(fixedAttributes, [&](const Fixed& fixed) {
        if (fixed.attribute == "SELECTOR") {
            return !isSameSelector(before.text("SELECTOR"), after.text("SELECTOR"));
        }
        const bool skipped = skipTopic && (fixed.attribute == "TOPICOBJ" || fixed.attribute == "TOPICSTR" ||
                                           (fixed.attribute == "WSCHEMA" && hasNoWildcard));
        return !skipped && before.text(fixed.attribute) != after.text(fixed.attribute);
    });
    return found != fixedAttributes.end() ? found : nullptr;
}

std::string summary(const Definition& subscription) {
    const std::string anchor(subscription.text("TOPICOBJ"));
    return "topic '" + std::string(subscription.text("_TOPIC")) + "'" +
           (anchor.empty() ? "" : " (anchored at " + anchor + ")") + ", selector '" +
           std::string(subscription.text("SELECTOR")) + "'" +
           (subscription.text("_NOLOCAL").empty() ? "" : ", noLocal");
}

Refusal notAlterable(const Subscription& subscription, const Fixed& fixed) {
    return {fixed.reason, std::string(fixed.attribute) + " of subscription " + subscription.label() +
                              " cannot be changed; delete the subscription and make it again"};
}

Refusal inUse(const Subscription& subscription, const std::string& more) {
    return {Reason::SubscriptionInUse, "subscription " + subscription.label() + " is in use by " +
                                           subscription.status.users.front().session->describe() + more};
}

} // namespace orchard::core
