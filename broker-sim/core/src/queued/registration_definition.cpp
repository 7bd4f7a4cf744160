#include "queued/registration_definition.hpp"

#include "core/routes.hpp"
#include "queued/members.hpp"
#include "queued/streams.hpp"

namespace orchard::core::queued {
namespace {

namespace option = registerOption;

/// The same for all registrations of one subscriber, so that overlapping ones give it one copy.
wire::Id correlationFor(const Identity& identity) {
    return identity.correlationId.isZero() ? wire::Id::from("QPS " + std::to_string(keyOf(identity.key())))
                                           : identity.correlationId;
}

std::string persistenceFor(const Order& order) {
    return order.has(option::persistent)          ? std::to_string(wire::persistence::yes)
           : order.has(option::nonPersistent)     ? std::to_string(wire::persistence::no)
           : order.has(option::persistentAsQueue) ? std::to_string(wire::persistence::asDefined)
                                                  : "";
}

} // namespace

Definition registrationFor(QueueManager& manager, const Request& request, const Order& order,
                           const std::string& topic) {
    const Anchor anchor = Anchor::of(manager.objects(), order);
    const Identity identity = identityOf(request, order, manager.name());
    const bool isHere = identity.manager == manager.name();
    const std::shared_ptr<Queue> queue = isHere ? manager.objects().localQueue(identity.queue) : nullptr;
    if (queue && queue->status().takesCommands) {
        throw Refusal(Reason::QNameError, identity.queue + " takes commands, and cannot be a subscriber's queue");
    }
    const std::int32_t commandOnly =
        option::addName | option::noAlteration | option::fullResponse | option::joinShared | option::joinExclusive;
    Definition wanted{
        ObjectKind::Subscription,
        order.name.value_or(std::string(madeUpName) + wire::toHex(manager.context().newId().view())),
        {{"SUBTYPE", "API"},
         {"TOPICOBJ", anchor.object},
         {"TOPICSTR", anchor.point + topic},
         {"SELECTOR", order.filter.value_or("")},
         {"USERDATA", order.userData.value_or("")},
         {"DEST", identity.queue},
         {"DESTQMGR", isHere ? "" : identity.manager},
         {"DESTCORL", wire::toHex(correlationFor(identity).view())},
         {"DURABLE", queue && queue->settings().temporary ? "NO" : "YES"},
         {"PSPROP", "RFH2"},
         {"REQONLY", order.has(option::onRequestOnly) ? "YES" : "NO"},
         {"SUBSCOPE", order.has(option::local) ? "QMGR" : "ALL"},
         {"VARUSER", order.has(option::variableUser) ? "ANY" : "FIXED"},
         {"_GROUPED", "YES"},
         {"_IDENTITY", identity.key()},
         {"_MANAGER", identity.manager},
         {"_OPTIONS", std::to_string(order.options & ~commandOnly)},
         {"_NEWONLY", order.has(option::newOnly) ? "YES" : ""},
         {"_INFORM", order.has(option::informIfRetained) ? "YES" : ""},
         {"_PERSISTENT", persistenceFor(order)},
         {"_STREAM", std::to_string(anchor.stream.size())},
         {"_POINT", std::to_string(anchor.point.size())},
         {"EXPIRY", request.descriptor.expiry > 0 ? std::to_string(request.descriptor.expiry) : "UNLIMITED"}}};
    if (wanted.name.starts_with(proxyPrefix)) {
        throw Refusal(Reason::CommandSubNameError, "a SubName cannot start with " + std::string(proxyPrefix));
    }
    return wanted;
}

std::string detailsOf(const Definition& subscription) {
    std::string details;
    const std::string_view topic = subscription.text("_TOPIC");
    const auto prefix = static_cast<std::size_t>(subscription.number("_STREAM") + subscription.number("_POINT"));
    wire::appendText(details, "Topic", topic.substr(prefix));
    if (!subscription.name.starts_with(madeUpName)) {
        wire::appendText(details, "SubName", subscription.name);
    }
    constexpr auto shown = std::to_array<std::pair<std::string_view, std::string_view>>({{"QName", "DEST"},
                                                                                         {"QMgrName", "_MANAGER"},
                                                                                         {"CorrelId", "DESTCORL"},
                                                                                         {"Filter", "SELECTOR"},
                                                                                         {"SubUserData", "USERDATA"},
                                                                                         {"UserId", "SUBUSER"},
                                                                                         {"RegOpt", "_OPTIONS"}});
    for (const auto& [element, attribute] : shown) {
        if (!subscription.text(attribute).empty()) {
            wire::appendText(details, element, subscription.text(attribute));
        }
    }
    for (const std::string& member : membersOf(subscription)) {
        wire::appendText(details, "SubIdentity", member);
    }
    return details;
}

} // namespace orchard::core::queued
