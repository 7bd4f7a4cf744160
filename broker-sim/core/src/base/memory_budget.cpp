#include "core/base/memory_budget.hpp"

#include <algorithm>

namespace orchard::core {
namespace {

/// For code, definitions and the store's caches.
constexpr std::size_t fixedCost = 28 << 20;
constexpr std::size_t smallestCache = 4 << 20;

/// An eighth of the budget is for messages on their way: in sockets' buffers and in the journal.
std::size_t shareOfQueues(std::size_t total) {
    return total - std::min(total, fixedCost + smallestCache + total / 8);
}

} // namespace

MemoryBudget::MemoryBudget(std::size_t total)
    : total_(total), forQueues_(shareOfQueues(total)), forDeepQueues_(forQueues_ - forQueues_ / 16) {}

std::size_t MemoryBudget::cacheLimit() const {
    // Half, because the heap cannot use every hole that an evicted body leaves.
    const std::size_t spare = (forQueues_ - std::min(forQueues_, taken_)) / 2;
    return std::min(smallestCache + spare, std::max(smallestCache, total_ / 4));
}

std::size_t MemoryBudget::longestMessage() const {
    constexpr std::size_t usualLimit = 4 << 20;
    return std::max(usualLimit, (total_ - std::min(total_, fixedCost + smallestCache)) / 2);
}

} // namespace orchard::core
