#include "core/base/memory_budget.hpp"

#include <fmt/core.h>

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

/// A deep queue takes about a twentieth of the share, beyond what the pages that are being read need.
std::size_t residentEntriesFor(std::size_t share) {
    constexpr std::size_t forPages = 2 << 20;
    return std::clamp<std::size_t>((share - std::min(share, forPages)) / 4096, 8, 32768);
}

} // namespace

MemoryBudget::MemoryBudget(std::size_t total)
    : total_(total), forQueues_(shareOfQueues(total)), forDeepQueues_(forQueues_ - forQueues_ / 16),
      largeHolding_(std::max<std::size_t>(forQueues_ / 32, 64 << 10)), mostResident_(residentEntriesFor(forQueues_)) {}

bool MemoryBudget::hasReserveFor(std::size_t depth, bool isAbandoned) const {
    constexpr std::size_t deep = 1000;
    constexpr std::size_t nearlyEmpty = 4;
    // A deep queue may take a part of what is left, and never all: so a burst passes beside the cause of the shortage.
    constexpr std::size_t leftForEachMessage = 64;
    const std::size_t limit = forQueues_ - (isAbandoned ? reserve() / 2 : 0);
    return depth < nearlyEmpty || taken_ + (depth < deep ? 0 : std::min(depth, limit) * leftForEachMessage) < limit;
}

void MemoryBudget::list(MemoryHolding& holding, const std::string& queue) {
    const auto place = large_.insert_or_assign(&holding, &queue).first;
    holding.listing = std::shared_ptr<void>(&holding, [this, place](void*) { large_.erase(place); });
}

std::optional<MemoryBudget::Holder> MemoryBudget::largestHolder() const {
    const auto largest = std::ranges::max_element(large_, {}, [](const auto& each) { return each.first->bytes; });
    if (largest == large_.end()) {
        return std::nullopt;
    }
    return Holder{*largest->second, largest->first->bytes};
}

std::string MemoryBudget::explainShortage() const {
    const std::optional<Holder> holder = largestHolder();
    if (!holder) {
        return "no one queue holds much of it; DISPLAY QSTATUS(*) WHERE(CURDEPTH GT 0) lists the backlogs";
    }
    return fmt::format("{} holds the most, {:.1f} MiB", nameOwner ? nameOwner(holder->queue) : "queue " + holder->queue,
                       static_cast<double>(holder->bytes) / (1 << 20));
}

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
