#include "queued/members.hpp"

namespace orchard::core::queued {
namespace {

constexpr std::size_t mostMembers = 256, longestMember = 256;

void setMembers(Definition& subscription, const std::vector<std::string>& members, bool exclusive) {
    std::string bytes;
    wire::Writer writer(bytes, wire::ByteOrder::Little);
    for (const std::string& member : members) {
        writer.counted(member);
    }
    subscription.set("_MEMBERS", bytes);
    subscription.set("_EXCLUSIVE", exclusive ? "YES" : "");
}

} // namespace

std::vector<std::string> membersOf(const Definition& subscription) {
    std::vector<std::string> members;
    for (wire::Reader reader(subscription.text("_MEMBERS"), wire::ByteOrder::Little); !reader.rest().empty();) {
        members.emplace_back(reader.counted());
    }
    return members;
}

void requireSoleUse(const Definition& subscription, const Order& order) {
    for (const std::string& member : membersOf(subscription)) {
        if (member != order.member) {
            throw Refusal(subscription.is("_EXCLUSIVE", "YES") ? Reason::SubscriptionLocked
                                                               : Reason::CommandSubscriptionInUse,
                          "subscription '" + subscription.name + "' has been joined by '" + member + "'");
        }
    }
}

bool join(Definition& subscription, const Order& order) {
    if (!order.has(registerOption::joinShared | registerOption::joinExclusive)) {
        return true;
    }
    const bool exclusive = order.has(registerOption::joinExclusive);
    if (exclusive || subscription.is("_EXCLUSIVE", "YES")) {
        requireSoleUse(subscription, order);
    }
    const std::string member = order.member.value_or("");
    std::vector<std::string> members = membersOf(subscription);
    const bool isNew = std::ranges::count(members, member) == 0;
    if (isNew) {
        members.push_back(member);
    }
    if (members.size() > mostMembers || member.size() > longestMember) {
        throw Refusal(Reason::SubIdentityError, "a subscription has at most " + std::to_string(mostMembers) +
                                                    " identities, of up to " + std::to_string(longestMember) +
                                                    " bytes");
    }
    setMembers(subscription, members, exclusive);
    return isNew;
}

bool leave(Definition& subscription, const Order& order) {
    std::vector<std::string> members = membersOf(subscription);
    if (std::erase(members, order.member.value_or("")) == 0) {
        if (order.has(registerOption::leaveOnly)) {
            throw Refusal(Reason::SubIdentityError,
                          "the SubIdentity has not joined subscription '" + subscription.name + "'");
        }
        requireSoleUse(subscription, order);
    }
    setMembers(subscription, members, false);
    return members.empty() && !order.has(registerOption::leaveOnly);
}

} // namespace orchard::core::queued
