#pragma once

#include "../../fuzz/memory_store.hpp"

#include <core/queue_manager.hpp>

namespace orchard::test {

/// Counts the reads that the core makes itself.
struct CountingStore final : fuzz::MemoryStore {
    core::SharedBytes readBody(core::BodyId id) override {
        blockingReads += isInBackground ? 0 : 1;
        ++bodiesRead;
        return MemoryStore::readBody(id);
    }
    core::StoredEntries readEntries(const core::EntryRange& range, std::size_t most) override {
        blockingReads += isInBackground ? 0 : 1;
        core::StoredEntries read = MemoryStore::readEntries(range, most);
        entriesRead += read.entries.size();
        return read;
    }

    bool isInBackground = false;
    int blockingReads = 0;
    std::size_t bodiesRead = 0;
    std::size_t entriesRead = 0;
};

/// The core with no socket or thread, on a store in memory and a clock that the test moves.
class DrivenCore {
public:
    explicit DrivenCore(std::size_t memoryBudget = core::CoreOptions().memoryBudget) : memoryBudget_(memoryBudget) {
        crash();
    }

    core::QueueManager& manager() { return *manager_; }
    core::Millis now() const { return now_; }

    void pass(core::Millis time) {
        manager_->env().clock.now = now_ += time;
        manager_->env().clock.alarms.ringUntil(now_);
    }

    /// Syncs only if an operation has said that it must, so that a crash shows one that should have said so.
    void await(core::BatchNumber batch) {
        if (!manager_->journal().isSynced(batch)) {
            store_.commit(manager_->journal().take());
            manager_->markSynced();
        }
    }

    /// Makes the next reads that have been asked for, and says whether there were any.
    bool read() {
        core::Reads reads = manager_->messages().pageIns().take();
        const bool wereAny = !reads.empty();
        store_.isInBackground = true;
        reads.carryOut(store_);
        store_.isInBackground = false;
        manager_->dispatch();
        manager_->queues().finishReads(std::move(reads));
        return wereAny;
    }

    /// One round of an event loop with a quick disk. Returns the number of changes in its batch.
    std::size_t turn() {
        pass(1);
        read();
        if (!manager_->journal().hasChanges()) {
            return 0;
        }
        const core::Batch batch = manager_->journal().take();
        store_.commit(batch);
        manager_->markSynced();
        return batch.size();
    }
    /// Turns until the work in the background has ended.
    void settle() {
        constexpr int quietTurns = 12;
        for (int quiet = 0; quiet < quietTurns;) {
            const std::size_t before = store_.entriesRead;
            quiet = turn() > 0 || store_.entriesRead > before || !manager_->queues().services().finishing.empty()
                        ? 0
                        : quiet + 1;
        }
    }

    CountingStore& store() { return store_; }
    /// Since the start ended.
    int blockingReads() const { return store_.blockingReads; }
    std::size_t storedRecords(core::RecordKind kind) { return store_.readRecords(kind.name, {}, SIZE_MAX).size(); }
    std::size_t storedEntries() const { return store_.entryCount(); }

    /// Starts again from what is synced. No session may be left.
    void crash() {
        manager_.emplace(
            store_, core::CoreOptions{.name = "QM1",
                                      .memoryBudget = memoryBudget_,
                                      .seed = ++runs_ << 32,
                                      .now = now_,
                                      .log = [this](core::Severity, const std::string& line) { log += line + '\n'; }});
        store_.blockingReads = 0;
        await(manager_->journal().latest());
    }

    void defineQueue(const std::string& name) {
        manager_->objectCommands().define(
            {.isSystem = true}, {core::ObjectKind::LocalQueue, name, {{core::Attr::MAXDEPTH, "1000000"}}}, false);
        await(manager_->journal().latest());
    }

    std::unique_ptr<core::Session> connect() {
        return std::make_unique<core::Session>(manager_->sessionServices(), core::Peer{.principal = {"app"}});
    }

    core::Handle& open(core::Session& session, wire::ObjectName object, std::int32_t options) {
        const core::Session::Opened opened = session.open(object, options);
        await(opened.batch);
        return opened.handle;
    }

    std::string log;

private:
    std::size_t memoryBudget_;
    core::Millis now_ = 1'800'000'000'000;
    std::uint64_t runs_ = 0;
    CountingStore store_;
    std::optional<core::QueueManager> manager_;
};

} // namespace orchard::test
