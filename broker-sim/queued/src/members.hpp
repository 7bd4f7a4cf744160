#pragma once

#include "command.hpp"

/// The applications that have joined a subscription, each under its SubIdentity. These throw Refusal.
namespace orchard::queued {

/// Does what the order's JoinShared or JoinExcl asks. False if it was a member already.
bool join(Definition& subscription, const Order& order);
/// Takes the order's SubIdentity off. True if the subscription is to end with that.
bool leave(Definition& subscription, const Order& order);
/// Throws unless nobody but the order's SubIdentity has joined.
void requireSoleUse(const Definition& subscription, const Order& order);

} // namespace orchard::queued
