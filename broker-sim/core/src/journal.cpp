#include "core/journal.hpp"

#include <utility>

namespace orchard::core {

void Journal::add(Change change) {
    if (closed_) {
        return;
    }
    const auto* body = std::get_if<change::WriteBody>(&change);
    const std::size_t bytes = sizeof change + (body != nullptr ? body->bytes->size() : 0);
    openBytes_ += bytes;
    unsyncedBytes_ += bytes;
    ++changeCount_;
    open_.push_back(std::move(change));
}

Batch Journal::take() {
    ++taken_;
    takenBytes_.push_back(std::exchange(openBytes_, 0));
    return std::exchange(open_, {});
}

void Journal::markSynced() {
    ++synced_;
    unsyncedBytes_ -= takenBytes_.front();
    takenBytes_.pop_front();
}

} // namespace orchard::core
