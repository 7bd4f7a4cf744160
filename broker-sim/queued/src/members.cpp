#include "members.hpp"

namespace orchard::queued {
namespace {

constexpr std::size_t mostMembers = 256, longestMember = 256;

} // namespace

void requireSoleUse(const Definition& subscription, const Order& order) {
    for (const std::string& member : subscription.state.registration.members) {
        if (member != order.member) {
            throw Refusal(subscription.state.registration.isExclusive ? Reason::SubscriptionLocked
                                                                      : Reason::CommandSubscriptionInUse,
                          fmt::format("subscription '{}' has been joined by '{}'", subscription.name, member));
        }
    }
}

bool join(Definition& subscription, const Order& order) {
    if (!order.has(registerOption::joinShared | registerOption::joinExclusive)) {
        return true;
    }
    const bool exclusive = order.has(registerOption::joinExclusive);
    if (exclusive || subscription.state.registration.isExclusive) {
        requireSoleUse(subscription, order);
    }
    const std::string member = order.member.value_or("");
    std::vector<std::string>& members = subscription.state.registration.members;
    const bool isNew = std::ranges::count(members, member) == 0;
    if (isNew) {
        members.push_back(member);
    }
    if (members.size() > mostMembers || member.size() > longestMember) {
        throw Refusal(Reason::SubIdentityError, "a subscription has at most {} identities, of up to {} bytes",
                      mostMembers, longestMember);
    }
    subscription.state.registration.isExclusive = exclusive;
    return isNew;
}

bool leave(Definition& subscription, const Order& order) {
    std::vector<std::string>& members = subscription.state.registration.members;
    if (std::erase(members, order.member.value_or("")) == 0) {
        if (order.has(registerOption::leaveOnly)) {
            throw Refusal(Reason::SubIdentityError, "the SubIdentity has not joined subscription '{}'",
                          subscription.name);
        }
        requireSoleUse(subscription, order);
    }
    subscription.state.registration.isExclusive = false;
    return members.empty() && !order.has(registerOption::leaveOnly);
}

} // namespace orchard::queued
