#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace orchard::core {

/// What one queue has of the budget.
struct MemoryHolding {
    std::size_t bytes = 0;
    /// Keeps it on the budget's list, while it is large.
    std::shared_ptr<void> listing;
};

/// Counts the memory of entries, pages, topics and subscriptions. Bodies are cached in what that leaves of the budget.
class MemoryBudget {
public:
    explicit MemoryBudget(std::size_t total);

    std::size_t total() const { return total_; }
    void take(std::size_t bytes) { taken_ += bytes; }
    void giveBack(std::size_t bytes) { taken_ -= bytes; }
    /// The same for a queue, whose name must last as long as its holding.
    void take(std::size_t bytes, MemoryHolding& holding, const std::string& queue) {
        take(bytes);
        holding.bytes += bytes;
        if (holding.bytes >= largeHolding_ && !holding.listing) {
            list(holding, queue);
        }
    }
    void giveBack(std::size_t bytes, MemoryHolding& holding) {
        giveBack(bytes);
        holding.bytes -= bytes;
        if (holding.listing && holding.bytes < largeHolding_ / 2) {
            holding.listing.reset();
        }
    }

    /// Deep queues are refused first, and then absent subscribers, so that backlogs do not stop the queues whose
    /// consumers keep up.
    bool hasRoomBehind(std::size_t depth, bool isAbandoned = false) const {
        return taken_ < forDeepQueues_ || hasReserveFor(depth, isAbandoned);
    }
    /// Whether deep queues are refused, or soon will be.
    bool isShort() const { return taken_ >= forDeepQueues_ - reserve(); }
    struct Holder {
        std::string queue;
        std::size_t bytes;
    };
    /// Nothing if no queue holds enough to be the cause of a shortage.
    std::optional<Holder> largestHolder() const;
    /// Says what holds the memory.
    std::string explainShortage() const;
    /// Says what users know a queue as.
    std::function<std::string(const std::string& queue)> nameOwner;

    std::size_t taken() const { return taken_; }
    /// The most entries that one queue keeps in memory. Work on all of them, such as building an index, takes one turn.
    std::size_t mostResident() const { return mostResident_; }
    /// Whether all queues should page out what they can. `lowWater` is what was in use when they last had.
    bool callsForPaging(std::size_t lowWater) const {
        return taken_ > forQueues_ / 2 &&
               taken_ > lowWater + std::max(forDeepQueues_ - std::min(forDeepQueues_, lowWater), reserve()) / 4;
    }
    /// Whether memory fills faster than paging frees it.
    bool isPagingBehind() const { return taken_ > forQueues_ - forQueues_ / 4; }
    /// How much of what was read last is safe from being paged out again.
    std::size_t forPagesInUse() const { return forQueues_ / 8; }
    /// Whether pages may have more fingerprints, which only speed up searches, than these.
    bool hasRoomForHints(std::size_t bytes) const { return bytes < forQueues_ / 6 && !isShort(); }

    /// The most that frames may take, which cannot be paged out.
    std::size_t forFrames() const { return forQueues_ / 12; }
    std::size_t cacheLimit() const;
    /// How many small blocks of one kind may be kept for reuse.
    std::size_t mostSpares() const { return total_ >> 15; }
    /// The longest message that a channel may carry. A message is in memory twice while it comes or goes.
    std::size_t longestMessage() const;

private:
    std::size_t reserve() const { return forQueues_ - forDeepQueues_; }
    bool hasReserveFor(std::size_t depth, bool isAbandoned) const;
    void list(MemoryHolding& holding, const std::string& queue);

    std::size_t total_;
    std::size_t forQueues_;
    std::size_t forDeepQueues_;
    std::size_t largeHolding_;
    std::size_t mostResident_;
    std::size_t taken_ = 0;
    /// So few can be large that a search of them costs nothing.
    std::map<const MemoryHolding*, const std::string*> large_;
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
