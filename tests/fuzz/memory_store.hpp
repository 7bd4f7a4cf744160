#pragma once

#include <core/storage/store.hpp>

#include <map>
#include <mutex>

namespace orchard::fuzz {

/// Spares each execution the making of a database.
class MemoryStore : public core::Store {
public:
    void recover(const std::function<void(core::Record)>& onRecord,
                 const std::function<void(core::StoredEntry)>& onEntry) override {
        for (const auto& [key, record] : records_) {
            onRecord(record);
        }
        for (const auto& [key, entry] : entries_) {
            onEntry(entry);
        }
    }

    void commit(const core::Batch& batch) override {
        const std::scoped_lock lock(mutex_);
        for (const core::Change& change : batch) {
            std::visit([this](const auto& each) { apply(each); }, change);
        }
    }

    core::SharedBytes readBody(core::BodyId id) override {
        const std::scoped_lock lock(mutex_);
        return bodies_.at(id);
    }

    bool tidy() override { return false; }
    bool isNearlyFull() const override { return false; }

private:
    void apply(const core::change::WriteBody& change) { bodies_[change.id] = change.bytes; }
    void apply(const core::change::EraseBody& change) { bodies_.erase(change.id); }
    void apply(const core::StoredEntry& entry) { entries_[{entry.queue, entry.sequence}] = entry; }
    void apply(const core::change::EraseEntry& change) { entries_.erase({change.queue, change.sequence}); }
    void apply(const core::change::EraseMany& change) {
        for (const core::change::EraseEntry& entry : change.entries) {
            apply(entry);
        }
        for (const core::BodyId id : change.bodies) {
            bodies_.erase(id);
        }
    }
    void apply(const core::Record& record) { records_[{record.kind, record.key}] = record; }
    void apply(const core::change::EraseRecord& change) { records_.erase({change.kind, change.key}); }

    std::mutex mutex_;
    std::map<core::BodyId, core::SharedBytes> bodies_;
    std::map<std::pair<core::QueueId, std::int64_t>, core::StoredEntry> entries_;
    std::map<std::pair<std::string, std::string>, core::Record> records_;
};

} // namespace orchard::fuzz
