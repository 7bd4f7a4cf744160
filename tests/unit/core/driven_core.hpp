#pragma once

#include "../../fuzz/memory_store.hpp"

#include <core/queue_manager.hpp>

namespace orchard::test {

struct CountingStore final : fuzz::MemoryStore {
    core::SharedBytes readBody(core::BodyId id) override {
        ++blockingReads;
        return MemoryStore::readBody(id);
    }
    core::SharedBytes readInBackground(core::BodyId id) { return MemoryStore::readBody(id); }

    int blockingReads = 0;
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

    /// Makes the next reads that consumers have asked for.
    void read() {
        std::vector<core::BodyRead> reads = manager_->messages().pageIns().take();
        for (core::BodyRead& each : reads) {
            each.bytes = store_.readInBackground(each.id);
        }
        manager_->dispatch();
        manager_->queues().finishReads(std::move(reads));
    }
    int blockingReads() const { return store_.blockingReads; }
    std::size_t storedRecords(core::RecordKind kind) {
        std::size_t count = 0;
        store_.recover([&](const core::Record& record) { count += record.kind == kind.name ? 1 : 0; },
                       [](const core::StoredEntry&) {});
        return count;
    }
    std::size_t storedEntries() {
        std::size_t count = 0;
        store_.recover([](const core::Record&) {}, [&count](const core::StoredEntry&) { ++count; });
        return count;
    }

    /// Starts again from what is synced. No session may be left.
    void crash() {
        manager_.emplace(store_, core::CoreOptions{.name = "QM1",
                                                   .memoryBudget = memoryBudget_,
                                                   .seed = ++runs_ << 32,
                                                   .now = now_,
                                                   .log = [](core::Severity, const std::string&) {}});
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

private:
    std::size_t memoryBudget_;
    core::Millis now_ = 1'800'000'000'000;
    std::uint64_t runs_ = 0;
    CountingStore store_;
    std::optional<core::QueueManager> manager_;
};

} // namespace orchard::test
