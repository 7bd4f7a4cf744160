#include "core/storage/journal.hpp"

#include <utility>

namespace orchard::core {
namespace {

/// Clearing a deep queue erases a million messages at once. In a long batch, erasures are therefore packed.
bool packErasure(Batch& batch, const Change& change) {
    constexpr std::size_t longBatch = 8192;
    constexpr std::size_t mostInOnePack = 4096;
    const auto* entry = std::get_if<change::EraseEntry>(&change);
    const auto* body = std::get_if<change::EraseBody>(&change);
    if (batch.size() < longBatch || (entry == nullptr && body == nullptr)) {
        return false;
    }
    auto* pack = std::get_if<change::EraseMany>(&batch.back());
    if (pack == nullptr || pack->entries.size() + pack->bodies.size() == mostInOnePack) {
        pack = &std::get<change::EraseMany>(batch.emplace_back(change::EraseMany()));
    }
    if (entry != nullptr) {
        pack->entries.push_back(*entry);
    } else {
        pack->bodies.push_back(body->id);
    }
    return true;
}

} // namespace

BatchNumber Journal::add(Change change) {
    if (closed_) {
        return nothingToSync;
    }
    const auto* body = std::get_if<change::WriteBody>(&change);
    const std::size_t bytes = sizeof change + (body != nullptr ? body->bytes->size() : 0);
    openBytes_ += bytes;
    unsyncedBytes_ += bytes;
    if (!packErasure(open_, change)) {
        open_.push_back(std::move(change));
    }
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
