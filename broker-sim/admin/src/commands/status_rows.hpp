#pragma once

#include "commands/listing.hpp"

/// Rows and headings that more than one DISPLAY command shows. New headings come after the given ones.
namespace orchard::admin {

/// In the order in which they connected.
std::vector<const core::Session*> sessionsInOrder(const core::QueueManager& manager);
/// Who is behind a connection.
std::vector<Heading> withPeer(std::vector<Heading> headings);
/// The values for withPeer()'s headings, and the connection's id.
Row peerRow(const core::Peer& peer);
/// The same, and the rest of what DISPLAY CONN shows.
Row connectionRow(const core::Session& session);

/// What one consumer is doing.
std::vector<Heading> withReaderStatus(std::vector<Heading> headings);
void addReaderStatus(Row& row, const core::ReaderStatus& reader);
/// Adds nothing unless the handle takes messages.
void addReaderStatus(Row& row, const core::Handle& handle);

/// The one that the command names, by name or SUBID. Throws core::Refusal.
core::Subscription& requireSubscription(const Job& job);
std::vector<Heading> withSubscriptionStatus(std::vector<Heading> headings);
Row statusRow(const core::Subscription& subscription);

std::vector<Heading> withClusterState(std::vector<Heading> headings);
/// Adds a row for each member's definition of each cluster topic that the command names.
void listClusterTopics(const Job& job, Listing& listing);

} // namespace orchard::admin
