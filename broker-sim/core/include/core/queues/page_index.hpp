#pragma once

#include "core/queues/page.hpp"

#include <set>

namespace orchard::core {

/// The pages of one queue: by block, in the order of delivery, and by the time at which they need attention.
class PageIndex {
public:
    /// Which entries a look is after.
    enum class Scope { Ready, All };

    /// `fingerprintBytes` is the total of all queues.
    PageIndex(MemoryBudget& memory, std::size_t& fingerprintBytes)
        : fingerprintBytes_(fingerprintBytes), memory_(memory) {}
    ~PageIndex() { fingerprintBytes_ -= ownFingerprintBytes_; }

    void insert(Block block, Page page);
    /// An empty page if the block has none.
    Page extract(Block block);
    const std::map<Block, Page>& pages() const { return pages_; }
    /// The entries of all its pages.
    std::size_t count() const { return count_; }
    bool contains(std::int64_t sequence) const;
    bool hasReady() const { return !ready_.empty(); }

    /// The lowest key, from `first` and below `beyond`, that a paged entry for this probe may have.
    std::optional<EntryKey> firstBetween(EntryKey first, EntryKey beyond, Scope scope, Probe probe = {}) const;
    /// The lowest sequence number, likewise.
    std::optional<std::int64_t> oldest(Scope scope) const;

    using Times = std::set<std::pair<Millis, Block>>;
    const Times& byDelivery() const { return byDelivery_; }
    const Times& byExpiry() const { return byExpiry_; }

private:
    /// A page stands here once for each of its ranks, at the first key of its block.
    using Order = std::map<EntryKey, const Page*>;

    static std::optional<EntryKey> firstIn(const Order& order, EntryKey first, EntryKey beyond, Probe probe);
    void countMemory();

    std::map<Block, Page> pages_;
    std::size_t count_ = 0;
    Order ready_;
    Order delayed_;
    Times byDelivery_;
    Times byExpiry_;
    std::size_t& fingerprintBytes_;
    std::size_t ownFingerprintBytes_ = 0;
    MemoryShare memory_;
};

} // namespace orchard::core
