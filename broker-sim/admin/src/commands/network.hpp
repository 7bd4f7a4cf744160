#pragma once

#include "commands/listing.hpp"

namespace orchard::admin {

/// Whether the command names a sender or receiver. If so, it has checked the authority to control it.
bool isBetweenManagers(const Job& job);

std::vector<Heading> withClusterState(std::vector<Heading> headings);
/// Adds a row for each member's definition of each cluster topic that the command names.
void listClusterTopics(const Job& job, Listing& listing);

} // namespace orchard::admin
