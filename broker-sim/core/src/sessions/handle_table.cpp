#include "core/sessions/handle_table.hpp"

namespace orchard::core {
namespace {

std::size_t costOf(const Handle& handle) {
    // A consumer's empty deque and its feed.
    constexpr std::size_t besideConsumer = 900;
    return treeNodeCost<std::pair<std::int32_t, Handle>> + heapCost(handle.name.size()) + handle.topic.size() +
           handle.given.size() + (handle.consumer ? heapCost(sizeof(Consumer)) + besideConsumer : 0);
}

} // namespace

Handle& HandleTable::at(std::int32_t number) {
    const auto found = handles_.find(number);
    if (found == handles_.end()) {
        throw Refusal(Reason::HobjError, "handle {} is not open", number);
    }
    return found->second;
}

void HandleTable::requireRoom(std::size_t count, std::size_t most) const {
    if (handles_.size() + count > most) {
        throw Refusal(Reason::HandleNotAvailable, "the session has reached MAXHANDS({})", most);
    }
    // A few are always allowed, so that an administrator can get in. And handles are blamed only if they matter.
    if (constexpr std::size_t few = 8; handles_.size() >= few && memory_.isSizeable()) {
        memory_.requireRoom();
    }
}

Handle& HandleTable::add(Handle handle) {
    do {
        lastNumber_ = lastNumber_ < (1 << 30) ? lastNumber_ + 2 : 2;
    } while (handles_.contains(lastNumber_));
    const std::int32_t number = handle.number = lastNumber_;
    ++counters_.opens;
    handle.cost = static_cast<std::uint32_t>(costOf(handle));
    memory_.add(handle.cost);
    return handles_.emplace(number, std::move(handle)).first->second;
}

void HandleTable::erase(const Handle& handle) {
    memory_.remove(handle.cost);
    handles_.erase(std::int32_t{handle.number});
    ++counters_.closes;
}

std::size_t HandleTable::mayBeInHand() const {
    std::size_t lent = 0;
    for (const auto& [number, handle] : handles_) {
        lent += handle.consumer ? handle.consumer->mayBeInHand() : 0;
    }
    return lent;
}

void HandleTable::rewind(std::uint64_t work) {
    for (auto& [number, handle] : handles_) {
        if (handle.order) {
            handle.order->put.rollBack(work);
            handle.order->got.rollBack(work);
        }
    }
}

BatchNumber HandleTable::recallAll(Return how) {
    BatchNumber batch = nothingToSync;
    for (auto& [number, handle] : handles_) {
        if (handle.consumer) {
            batch = std::max(batch, handle.consumer->recall(how));
        }
    }
    return batch;
}

} // namespace orchard::core
