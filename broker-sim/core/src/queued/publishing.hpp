#pragma once

#include "core/queue_manager.hpp"
#include "queued/command.hpp"

/// The commands of a stream. They throw Refusal.
namespace orchard::core::queued {

void publish(QueueManager& manager, UnitOfWork& work, const Request& request, const Order& order);
void deletePublications(QueueManager& manager, const Request& request, const Order& order);

} // namespace orchard::core::queued
