#pragma once

#include "commands/listing.hpp"

namespace orchard::admin {

/// The headings of a subscription's status, after the given ones.
std::vector<Heading> withSubscriptionStatus(std::vector<Heading> headings);
Row statusRow(const core::Subscription& subscription);

} // namespace orchard::admin
