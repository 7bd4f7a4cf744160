#pragma once

#include "core/queues/queues.hpp"

namespace orchard::core {

/// Reads the store into the objects and queues. Of a deep queue it reads only the pages' records and the entries that
/// were in memory. The other records are left in the journal, for the parts that wrote them.
void recoverQueues(Store& store, Objects& objects, Queues& queues);

} // namespace orchard::core
