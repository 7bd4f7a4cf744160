#pragma once

#include "retained_order.hpp"

/// The commands of a stream. They throw Refusal.
namespace orchard::queued {

void publish(QueueManager& manager, UnitOfWork& work, RetainedOrder& retained, const Request& request,
             const Order& order);
void deletePublications(QueueManager& manager, RetainedOrder& retained, const Request& request, const Order& order);

} // namespace orchard::queued
