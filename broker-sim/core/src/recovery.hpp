#pragma once

#include "core/queues/large_work.hpp"
#include "core/queues/queues.hpp"
#include "core/topics/subscriptions.hpp"

namespace orchard::core {

/// Reads the store into the objects and queues. Of a deep queue it reads only the pages' records and the entries that
/// were in memory. The other records are left in the journal, for the parts that wrote them.
LargeWork::Commits recoverQueues(Store& store, Objects& objects, Queues& queues);
/// Ends the large commits that it has carried out, by dropping what FULLACT(DROPOLD) would have.
void endCommits(const LargeWork::Commits& commits, QueueServices& services, const Subscriptions& subscriptions);

} // namespace orchard::core
