#pragma once

#include "connection.hpp"

namespace orchard::store::postgres {

/// Makes the session independent of whatever timeouts and planner settings the database has.
void configureSession(Connection& connection);

/// Throws core::StoreError if the database would confirm a commit before its disk has it, and Interruption if it is a
/// replica. The session's commits then wait for any synchronous replica's disk too. Returns what deserves a warning.
std::vector<std::string> requireDurability(Connection& connection, const std::string& database);

} // namespace orchard::store::postgres
