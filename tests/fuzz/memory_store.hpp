#pragma once

#include <core/storage/store.hpp>

#include <map>
#include <mutex>
#include <set>

namespace orchard::fuzz {

/// Spares each execution the making of a database.
class MemoryStore : public core::Store {
public:
    void recover(const std::function<void(core::Record)>& onRecord) override {
        for (const auto& [key, record] : records_) {
            onRecord(record);
        }
    }

    std::vector<core::QueueId> queuesWithEntries() override {
        std::set<core::QueueId> queues;
        for (const auto& [key, entry] : entries_) {
            queues.insert(entry.queue);
        }
        return {queues.begin(), queues.end()};
    }

    core::BodyId lastBody() override { return bodies_.empty() ? 0 : bodies_.rbegin()->first; }

    void commit(const core::Batch& batch) override {
        const std::scoped_lock lock(mutex_);
        for (const core::Change& change : batch) {
            std::visit([this](const auto& each) { apply(each); }, change);
        }
    }

    core::SharedBytes readBody(core::BodyId id) override {
        const std::scoped_lock lock(mutex_);
        const auto found = bodies_.find(id);
        if (found == bodies_.end()) {
            throw core::DamagedBody("a body is missing");
        }
        return found->second;
    }

    core::StoredEntries readEntries(const core::EntryRange& range, std::size_t most) override {
        const std::scoped_lock lock(mutex_);
        core::StoredEntries read;
        for (auto each = entries_.lower_bound({range.queue, range.first});
             each != entries_.end() && each->first <= std::pair(range.queue, range.last) && read.entries.size() < most;
             ++each) {
            read.entries.push_back(each->second);
        }
        return read;
    }

    std::vector<core::Record> readRecords(std::string_view kind, std::string_view firstKey, std::size_t most) override {
        const std::scoped_lock lock(mutex_);
        std::vector<core::Record> read;
        for (auto each = records_.lower_bound({std::string(kind), std::string(firstKey)});
             each != records_.end() && each->second.kind == kind && read.size() < most; ++each) {
            read.push_back(each->second);
        }
        return read;
    }

    core::LooseBodies readLooseBodies(core::BodyId after, std::size_t count) override {
        const std::scoped_lock lock(mutex_);
        core::LooseBodies loose;
        for (auto each = bodies_.upper_bound(after); each != bodies_.end() && count-- > 0; ++each) {
            loose.reached = each->first;
            if (!named_.contains(each->first)) {
                loose.ids.push_back(each->first);
            }
        }
        return loose;
    }

    bool tidy() override { return false; }
    std::int64_t room() const override { return freeBytes; }

    std::size_t entryCount() const { return entries_.size(); }
    std::size_t bodyCount() const { return bodies_.size(); }

    std::int64_t freeBytes = std::int64_t{1} << 40;

private:
    void apply(const core::change::WriteBody& change) { bodies_[change.id] = change.bytes; }
    void apply(const core::change::EraseBody& change) { bodies_.erase(change.id); }
    void apply(const core::change::ReleaseBody& change) {
        if (!named_.contains(change.id)) {
            bodies_.erase(change.id);
        }
    }
    void apply(const core::StoredEntry& entry) {
        apply(core::change::EraseEntry{entry.queue, entry.sequence});
        entries_[{entry.queue, entry.sequence}] = entry;
        named_.insert(entry.body);
    }
    void apply(const core::change::EraseEntry& change) {
        if (const auto gone = entries_.extract({change.queue, change.sequence})) {
            named_.extract(gone.mapped().body);
        }
    }
    void apply(const core::Record& record) { records_[{record.kind, record.key}] = record; }
    void apply(const core::change::EraseRecord& change) { records_.erase({change.kind, change.key}); }

    std::mutex mutex_;
    std::map<core::BodyId, core::SharedBytes> bodies_;
    std::map<std::pair<core::QueueId, std::int64_t>, core::StoredEntry> entries_;
    std::multiset<core::BodyId> named_;
    std::map<std::pair<std::string, std::string>, core::Record> records_;
};

} // namespace orchard::fuzz
