#include "core/storage/journal.hpp"

#include <utility>

namespace orchard::core {

BatchNumber Journal::add(Change change) {
    if (closed_) {
        return nothingToSync;
    }
    const auto* body = std::get_if<change::WriteBody>(&change);
    const auto* record = std::get_if<Record>(&change);
    const std::size_t bytes = sizeof change + (body != nullptr     ? body->bytes->size()
                                               : record != nullptr ? record->value.size()
                                                                   : 0);
    if (author_ != nullptr) {
        author_->noteJournaled(taken_ + 1, bytes);
    }
    openBytes_ += bytes;
    unsyncedBytes_ += bytes;
    open_.push_back(std::move(change));
    return latest();
}

BatchNumber Journal::writeLast(std::function<void()> writer) {
    lastWriters_.push_back(std::move(writer));
    return latest();
}

Batch Journal::take() {
    for (const auto& writer : std::exchange(lastWriters_, {})) {
        writer();
    }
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
