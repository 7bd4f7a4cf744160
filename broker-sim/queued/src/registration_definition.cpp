#include "registration_definition.hpp"

#include "streams.hpp"

namespace orchard::queued {
namespace {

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
         {Attr::PSPROP, request.isRfh1() ? "COMPAT" : "RFH2"},
         {Attr::WSCHEMA, request.isRfh1() ? "CHAR" : "TOPIC"},
         {Attr::REQONLY, order.has(option::onRequestOnly) ? "YES" : "NO"},
         {Attr::SUBSCOPE, order.has(option::local) ? "QMGR" : "ALL"},
         {Attr::VARUSER, order.has(option::variableUser) ? "ANY" : "FIXED"},
         {Attr::EXPIRY, request.descriptor.expiry > 0 ? std::to_string(request.descriptor.expiry) : "UNLIMITED"}},
        {.isGrouped = true,
         .newPublicationsOnly = order.has(option::newOnly),
         .rare = core::RareState{.registration = {.identity = identity.key(),
                                                  .manager = identity.manager,
                                                  .options = order.options & ~commandOnly,
                                                  .informsIfRetained = order.has(option::informIfRetained),
                                                  .persistence = persistenceFor(order),
                                                  .streamLength = std::ssize(anchor.stream),
                                                  .pointLength = std::ssize(anchor.point)}}}};
    if (wanted.name.starts_with(proxyPrefix)) {
        throw Refusal(Reason::CommandSubNameError, "a SubName cannot start with {}", proxyPrefix);
    }
    return wanted;
}

std::string detailsOf(const Definition& subscription) {
    std::string details;
    const std::string_view topic = subscription.state.topic;
    const Registration& registration = subscription.state.rare->registration;
    const auto prefix = static_cast<std::size_t>(registration.streamLength + registration.pointLength);
    wire::appendText(details, "Topic", topic.substr(prefix));
    if (!subscription.name.starts_with(madeUpName)) {
        wire::appendText(details, "SubName", subscription.name);
    }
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

void requireSoleUse(const Definition& subscription, const Order& order) {
    for (const std::string& member : subscription.state.rare->registration.members) {
        if (member != order.member) {
            throw Refusal(subscription.state.rare->registration.isExclusive ? Reason::SubscriptionLocked
                                                                            : Reason::CommandSubscriptionInUse,
                          "subscription '{}' has been joined by '{}'", subscription.name, member);
        }
    }
}

bool join(Definition& subscription, const Order& order) {
    constexpr std::size_t mostMembers = 256, longestMember = 256;
    if (!order.has(option::joinShared | option::joinExclusive)) {
        return true;
    }
    const bool exclusive = order.has(option::joinExclusive);
    if (exclusive || subscription.state.rare->registration.isExclusive) {
        requireSoleUse(subscription, order);
    }
    const std::string member = order.member.value_or("");
    std::vector<std::string>& members = subscription.state.rare.edit().registration.members;
    const bool isNew = std::ranges::count(members, member) == 0;
    if (isNew) {
        members.push_back(member);
    }
    if (members.size() > mostMembers || member.size() > longestMember) {
        throw Refusal(Reason::SubIdentityError, "a subscription has at most {} identities, of up to {} bytes",
                      mostMembers, longestMember);
    }
    subscription.state.rare.edit().registration.isExclusive = exclusive;
    return isNew;
}

bool leave(Definition& subscription, const Order& order) {
    std::vector<std::string>& members = subscription.state.rare.edit().registration.members;
    if (std::erase(members, order.member.value_or("")) == 0) {
        if (order.has(option::leaveOnly)) {
            throw Refusal(Reason::SubIdentityError, "the SubIdentity has not joined subscription '{}'",
                          subscription.name);
        }
        requireSoleUse(subscription, order);
    }
    subscription.state.rare.edit().registration.isExclusive = false;
    return members.empty() && !order.has(option::leaveOnly);
}

} // namespace orchard::queued
