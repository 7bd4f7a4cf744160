#pragma once

#include "core/unit_of_work.hpp"

/// What becomes of messages that go back to their queues: who is blamed, how long they rest, and when they are set
/// aside.
namespace orchard::core {

void giveBack(QueueManager& manager, Taken taken, Return how);
/// For UnitOfWork::rollBack().
void giveBackAll(QueueManager& manager, std::vector<Taken> taken, Return earlier, Return latest);
/// For UnitOfWork::fail().
void giveBackFailed(QueueManager& manager, std::vector<Taken> taken);

} // namespace orchard::core
