#include "transport/conditions.hpp"

#include <array>

namespace orchard::amqp {
namespace {

/// Each text is looked for in the condition's name and description. The first row that fits wins.
constexpr std::array<std::pair<std::string_view, Reason>, 15> knownErrors{{
    // Artemis gives these a general name.
    {"AMQ119002", Reason::UnknownObjectName},
    {artemisConsumerLimit, Reason::SubscriptionInUse},
    {"consumers already exist", Reason::SubscriptionInUse},
    {"AMQ229032", Reason::NotAuthorized},
    {"AMQ229213", Reason::NotAuthorized},
    {"is not configured for", Reason::QTypeError},
    {"Invalid filter", Reason::SelectorSyntaxError},

    {"[amqp:not-found]", Reason::UnknownObjectName},
    {"[amqp:unauthorized-access]", Reason::NotAuthorized},
    {"[amqp:resource-limit-exceeded]", Reason::QFull},
    {"[amqp:resource-locked]", Reason::ObjectInUse},
    {"[amqp:resource-deleted]", Reason::QDeleted},
    {"[amqp:not-implemented]", Reason::FunctionNotSupported},
    {"[amqp:link:message-size-exceeded]", Reason::MsgTooBigForQ},
    {"[amqp:transaction:", Reason::BackedOut},
}};

} // namespace

Condition::Condition(pn_condition_t* condition) {
    if (!pn_condition_is_set(condition)) {
        text = "the broker gave no cause";
        return;
    }
    const char* description = pn_condition_get_description(condition);
    text = (description != nullptr ? std::string{description} + " [" : "[") + pn_condition_get_name(condition) + "]";
    for (const auto& [marker, meaning] : knownErrors) {
        if (text.find(marker) != std::string::npos) {
            reason = meaning;
            return;
        }
    }
}

} // namespace orchard::amqp
