#pragma once

#include <cstddef>
#include <utility>

namespace orchard::core {

/// Counts the memory that cannot be paged out, which is mostly what queues keep of each message. Bodies are cached in
/// what that leaves of the budget.
class MemoryBudget {
public:
    explicit MemoryBudget(std::size_t total);

    std::size_t total() const { return total_; }
    void take(std::size_t bytes) { taken_ += bytes; }
    void giveBack(std::size_t bytes) { taken_ -= bytes; }

    /// Deep queues are refused first, so that one backlog does not stop the queues whose consumers keep up.
    bool hasRoomBehind(std::size_t depth) const {
        constexpr std::size_t deep = 1000;
        constexpr std::size_t nearlyEmpty = 4;
        return taken_ < forDeepQueues_ || (depth < deep && taken_ < forQueues_) || depth < nearlyEmpty;
    }
    std::size_t cacheLimit() const;
    /// How many small blocks of one kind may be kept for reuse.
    std::size_t mostSpares() const { return total_ >> 15; }
    /// The longest message that a channel may carry. A message is in memory twice while it comes or goes.
    std::size_t longestMessage() const;

private:
    std::size_t total_;
    std::size_t forQueues_;
    std::size_t forDeepQueues_;
    std::size_t taken_ = 0;
};

/// A part of the budget, for as long as this lives.
class MemoryShare {
public:
    explicit MemoryShare(MemoryBudget& budget, std::size_t bytes = 0) : budget_(budget) { resize(bytes); }
    MemoryShare(const MemoryShare&) = delete;
    MemoryShare& operator=(const MemoryShare&) = delete;
    ~MemoryShare() { resize(0); }

    void resize(std::size_t bytes) {
        budget_.giveBack(std::exchange(bytes_, bytes));
        budget_.take(bytes);
    }

private:
    MemoryBudget& budget_;
    std::size_t bytes_ = 0;
};

/// What the C library's allocator uses for a block of this size.
constexpr std::size_t heapCost(std::size_t size) {
    return (size + sizeof(void*) + 15) / 16 * 16;
}

/// The same for an element of a std::map or std::set.
template <class Element>
constexpr std::size_t treeNodeCost = heapCost(4 * sizeof(void*) + sizeof(Element));

} // namespace orchard::core
