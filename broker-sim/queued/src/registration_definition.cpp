#include "registration_definition.hpp"

#include "core/queue_manager.hpp"
#include "streams.hpp"

namespace orchard::queued {
namespace {

namespace option = registerOption;

/// The same for all registrations of one subscriber, so that overlapping ones give it one copy.
wire::Id correlationFor(const Identity& identity) {
    return identity.correlationId.isZero() ? wire::Id::from(fmt::format("QPS {}", keyOf(identity.key())))
                                           : identity.correlationId;
}

std::optional<std::int64_t> persistenceFor(const Order& order) {
    return order.has(option::persistent)          ? std::optional(wire::persistence::yes)
           : order.has(option::nonPersistent)     ? std::optional(wire::persistence::no)
           : order.has(option::persistentAsQueue) ? std::optional(wire::persistence::asDefined)
                                                  : std::nullopt;
}

} // namespace

Definition registrationFor(QueueManager& manager, const Request& request, const Order& order,
                           const std::string& topic) {
    const Anchor anchor = Anchor::of(manager, order);
    const Identity identity = identityOf(request, order, manager.name());
    const bool isHere = identity.manager == manager.name();
    const std::shared_ptr<Queue> queue = isHere ? manager.queues().find(identity.queue) : nullptr;
    if (queue && queue->status().takesCommands) {
        throw Refusal(Reason::QNameError, identity.queue + " takes commands, and cannot be a subscriber's queue");
    }
    const std::int32_t commandOnly =
        option::addName | option::noAlteration | option::fullResponse | option::joinShared | option::joinExclusive;
    Definition wanted{
        ObjectKind::Subscription,
        order.name.value_or(std::string(madeUpName) + wire::toHex(manager.env().newId().view())),
        {{Attr::SUBTYPE, "API"},
         {Attr::TOPICOBJ, anchor.object},
         {Attr::TOPICSTR, anchor.point + topic},
         {Attr::SELECTOR, order.filter.value_or("")},
         {Attr::USERDATA, order.userData.value_or("")},
         {Attr::DEST, identity.queue},
         {Attr::DESTQMGR, isHere ? "" : identity.manager},
         {Attr::DESTCORL, wire::toHex(correlationFor(identity).view())},
         {Attr::DURABLE, queue && queue->settings().temporary ? "NO" : "YES"},
         {Attr::PSPROP, "RFH2"},
         {Attr::REQONLY, order.has(option::onRequestOnly) ? "YES" : "NO"},
         {Attr::SUBSCOPE, order.has(option::local) ? "QMGR" : "ALL"},
         {Attr::VARUSER, order.has(option::variableUser) ? "ANY" : "FIXED"},

         {Attr::EXPIRY, request.descriptor.expiry > 0 ? std::to_string(request.descriptor.expiry) : "UNLIMITED"}},
        {.isGrouped = true,
         .newPublicationsOnly = order.has(option::newOnly),
         .registration = {.identity = identity.key(),
                          .manager = identity.manager,
                          .options = order.options & ~commandOnly,
                          .informsIfRetained = order.has(option::informIfRetained),
                          .persistence = persistenceFor(order),
                          .streamLength = std::ssize(anchor.stream),
                          .pointLength = std::ssize(anchor.point)}}};
    if (wanted.name.starts_with(proxyPrefix)) {
        throw Refusal(Reason::CommandSubNameError, "a SubName cannot start with {}", proxyPrefix);
    }
    return wanted;
}

std::string detailsOf(const Definition& subscription) {
    std::string details;
    const std::string_view topic = subscription.state.topic;
    const auto prefix = static_cast<std::size_t>(subscription.state.registration.streamLength +
                                                 subscription.state.registration.pointLength);
    wire::appendText(details, "Topic", topic.substr(prefix));
    if (!subscription.name.starts_with(madeUpName)) {
        wire::appendText(details, "SubName", subscription.name);
    }
    const Registration& registration = subscription.state.registration;
    const std::string options = std::to_string(registration.options);
    const std::pair<std::string_view, std::string_view> shown[] = {{"QName", subscription.text(Attr::DEST)},
                                                                   {"QMgrName", registration.manager},
                                                                   {"CorrelId", subscription.text(Attr::DESTCORL)},
                                                                   {"Filter", subscription.text(Attr::SELECTOR)},
                                                                   {"SubUserData", subscription.text(Attr::USERDATA)},
                                                                   {"UserId", subscription.text(Attr::SUBUSER)},
                                                                   {"RegOpt", options}};
    for (const auto& [element, value] : shown) {
        if (!value.empty()) {
            wire::appendText(details, element, value);
        }
    }
    for (const std::string& member : registration.members) {
        wire::appendText(details, "SubIdentity", member);
    }
    return details;
}

} // namespace orchard::queued
