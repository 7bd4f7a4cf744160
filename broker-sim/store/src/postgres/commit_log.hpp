#pragma once

#include "changes.hpp"
#include "connection.hpp"

/// The table `log`, which holds the commits that have not reached the other tables. A message that is consumed before
/// the next checkpoint never does.
namespace orchard::store::postgres {

/// For a batch that has a stored form. Returns its bytes.
std::size_t appendToLog(Connection& connection, std::int64_t commit, const core::Batch& batch);

/// What the log comes to. It needs a transaction in which the log cannot change.
/// Throws core::StoreError if it is damaged. `store` is for that message.
NetChanges readLog(Connection& connection, const std::string& store);

/// Takes what the log comes to into the tables, and empties it. No body in the tables has an id above `lastStoredBody`.
void settleLog(Connection& connection, const NetChanges& logged, core::BodyId lastStoredBody);

} // namespace orchard::store::postgres
