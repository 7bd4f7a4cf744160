#pragma once

#include "command.hpp"

/// Between the terms of a RegSub command and the attributes of a subscription.
namespace orchard::queued {

namespace option = registerOption;

/// Begins the name of a registration that was given no SubName.
constexpr std::string_view madeUpName = "SYSTEM.QUEUED.";

/// What the command asks for on one of its topics. Throws Refusal.
Definition registrationFor(QueueManager& manager, const Request& request, const Order& order, const std::string& topic);
/// The attributes that FullResp asks for.
std::string detailsOf(const Definition& subscription);

// Applications join a subscription, each under its SubIdentity. These throw Refusal.
/// Does what the order's JoinShared or JoinExcl asks. False if it was a member already.
bool join(Definition& subscription, const Order& order);
/// Takes the order's SubIdentity off. True if the subscription is to end with that.
bool leave(Definition& subscription, const Order& order);
/// Throws unless nobody but the order's SubIdentity has joined.
void requireSoleUse(const Definition& subscription, const Order& order);

} // namespace orchard::queued
