#include "core/queues/page_index.hpp"

namespace orchard::core {
namespace {

std::size_t fingerprintCost(const Page& page) {
    return page.fingerprints.empty() ? 0 : heapCost(page.fingerprints.size() * sizeof(std::uint32_t));
}

} // namespace

void PageIndex::insert(Block block, Page page) {
    const Page& placed = pages_.insert_or_assign(block, std::move(page)).first->second;
    for (std::size_t rank = 0; rank < rankCount; ++rank) {
        if ((placed.readyRanks >> rank & 1) != 0) {
            ready_.emplace(keyAt(rank, block * blockSize), &placed);
        } else if ((placed.delayedRanks >> rank & 1) != 0) {
            delayed_.emplace(keyAt(rank, block * blockSize), &placed);
        }
    }
    if (placed.nextDelivery != 0) {
        byDelivery_.emplace(placed.nextDelivery, block);
    }
    if (placed.nextExpiry != 0) {
        byExpiry_.emplace(placed.nextExpiry, block);
    }
    count_ += placed.paged.count();
    ownFingerprintBytes_ += fingerprintCost(placed);
    fingerprintBytes_ += fingerprintCost(placed);
    countMemory();
}

Page PageIndex::extract(Block block) {
    auto node = pages_.extract(block);
    if (!node) {
        return {};
    }
    for (std::size_t rank = 0; rank < rankCount; ++rank) {
        ready_.erase(keyAt(rank, block * blockSize));
        delayed_.erase(keyAt(rank, block * blockSize));
    }
    byDelivery_.erase({node.mapped().nextDelivery, block});
    byExpiry_.erase({node.mapped().nextExpiry, block});
    count_ -= node.mapped().paged.count();
    ownFingerprintBytes_ -= fingerprintCost(node.mapped());
    fingerprintBytes_ -= fingerprintCost(node.mapped());
    countMemory();
    return std::move(node.mapped());
}

void PageIndex::countMemory() {
    memory_.resize(pages_.size() * treeNodeCost<std::pair<Block, Page>> + ownFingerprintBytes_ +
                   (ready_.size() + delayed_.size() + byDelivery_.size() + byExpiry_.size()) *
                       treeNodeCost<Order::value_type>);
}

bool PageIndex::contains(std::int64_t sequence) const {
    const Page* page = api::findIn(pages_, blockOf(sequence));
    return page != nullptr && page->paged[slotOf(sequence)];
}

std::optional<EntryKey> PageIndex::firstIn(const Order& order, EntryKey first, EntryKey beyond, Probe probe) {
    for (auto each = order.lower_bound(first - slotOf(sequenceOf(first))); each != order.end() && each->first < beyond;
         ++each) {
        const auto& [start, page] = *each;
        if (const std::optional<std::size_t> slot =
                page->mayAnswer(probe) ? page->firstFrom(std::max(first, start) - start) : std::nullopt) {
            return start + *slot < beyond ? std::optional(start + *slot) : std::nullopt;
        }
    }
    return std::nullopt;
}

std::optional<EntryKey> PageIndex::firstBetween(EntryKey first, EntryKey beyond, Scope scope, Probe probe) const {
    const std::optional<EntryKey> ready = firstIn(ready_, first, beyond, probe);
    const std::optional<EntryKey> delayed =
        scope == Scope::All ? firstIn(delayed_, first, ready.value_or(beyond), probe) : std::nullopt;
    return delayed ? delayed : ready;
}

std::optional<std::int64_t> PageIndex::oldest(Scope scope) const {
    std::optional<std::int64_t> lowest;
    for (std::size_t rank = 0; rank < rankCount; ++rank) {
        if (const std::optional<EntryKey> key = firstBetween(firstKeyOf(rank), firstKeyOf(rank + 1), scope)) {
            lowest = std::min(sequenceOf(*key), lowest.value_or(INT64_MAX));
        }
    }
    return lowest;
}

} // namespace orchard::core
