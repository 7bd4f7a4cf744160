#pragma once

#include "commands/listing.hpp"

/// Rows and headings that more than one DISPLAY command shows. New headings come after the given ones.
namespace orchard::admin {

/// In the order in which they connected.
std::vector<const core::Session*> sessionsInOrder(const core::QueueManager& manager);
/// Who is behind a connection.
std::vector<Heading> withPeer(std::vector<Heading> headings);
/// The values for withPeer()'s headings, and the connection's id.
Row connectionRow(const core::Session& session);

std::vector<Heading> withSubscriptionStatus(std::vector<Heading> headings);
Row statusRow(const core::Subscription& subscription);

std::vector<Heading> withClusterState(std::vector<Heading> headings);
/// Adds a row for each member's definition of each cluster topic that the command names.
void listClusterTopics(const Job& job, Listing& listing);

} // namespace orchard::admin
