#pragma once

#include "commands/listing.hpp"
#include "core/sessions/session.hpp"

namespace orchard::admin {

/// In the order in which they connected.
std::vector<const core::Session*> sessionsInOrder(const core::QueueManager& manager);

/// The headings that say who is behind a connection, after the given ones.
std::vector<Heading> withPeer(std::vector<Heading> headings);
/// The values for withPeer()'s headings, and the connection's id.
Row connectionRow(const core::Session& session);

} // namespace orchard::admin
