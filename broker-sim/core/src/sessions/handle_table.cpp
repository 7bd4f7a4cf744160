#include "core/sessions/handle_table.hpp"

namespace orchard::core {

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
}

Handle& HandleTable::add(Handle handle) {
    do {
        lastNumber_ = lastNumber_ < (1 << 30) ? lastNumber_ + 2 : 2;
    } while (handles_.contains(lastNumber_));
    const std::int32_t number = handle.number = lastNumber_;
    ++counters_.opens;
    return handles_.emplace(number, std::move(handle)).first->second;
}

void HandleTable::erase(const Handle& handle) {
    handles_.erase(std::int32_t{handle.number});
    ++counters_.closes;
}

std::size_t HandleTable::lentCount() const {
    std::size_t lent = 0;
    for (const auto& [number, handle] : handles_) {
        lent += handle.consumer ? handle.consumer->lentCount() : 0;
    }
    return lent;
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
