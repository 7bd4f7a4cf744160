#pragma once

#include "command.hpp"
#include "core/queue_manager.hpp"

/// Between the terms of a RegSub command and the attributes of a subscription.
namespace orchard::queued {

/// Begins the name of a registration that was given no SubName.
constexpr std::string_view madeUpName = "SYSTEM.QUEUED.";

/// What the command asks for on one of its topics. Throws Refusal.
Definition registrationFor(QueueManager& manager, const Request& request, const Order& order, const std::string& topic);
/// The attributes that FullResp asks for.
std::string detailsOf(const Definition& subscription);

} // namespace orchard::queued
