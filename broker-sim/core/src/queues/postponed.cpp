#include "core/queues/postponed.hpp"

namespace orchard::core {
namespace {

Millis timeOf(const Entry& entry) {
    const Millis expiresAt = entry.message->expiresAt;
    return expiresAt != 0 ? std::min(entry.deliverAt, expiresAt) : entry.deliverAt;
}

} // namespace

Postponed::Position Postponed::insert(EntryKey key, Entry entry) {
    entry.isPostponed = true;
    byTime_.emplace(timeOf(entry), key);
    countMemory();
    Entries& entries = entry.isResting() ? resting_ : delayed_;
    return entries.emplace(key, std::move(entry)).first;
}

Entries::node_type Postponed::extract(Position position) {
    byTime_.erase({timeOf(position->second), position->first});
    countMemory();
    Entries::node_type node = (position->second.isResting() ? resting_ : delayed_).extract(position);
    node.mapped().isPostponed = false;
    return node;
}

Postponed::Position Postponed::next() {
    const EntryKey key = byTime_.begin()->second;
    const Position resting = resting_.find(key);
    return resting != resting_.end() ? resting : delayed_.find(key);
}

} // namespace orchard::core
