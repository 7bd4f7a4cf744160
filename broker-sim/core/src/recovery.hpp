#pragma once

#include "core/queues/queues.hpp"

namespace orchard::core {

/// Reads the store. It restores the clock, the objects and the messages, and leaves the other records in the journal.
void recoverQueues(Store& store, Objects& objects, Queues& queues);

} // namespace orchard::core
