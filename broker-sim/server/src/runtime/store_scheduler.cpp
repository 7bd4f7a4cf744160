#include "runtime/store_scheduler.hpp"

namespace orchard::server {

void StoreScheduler::submit() {
    if (isCommitting_ || !manager_.journal().hasChanges()) {
        return;
    }
    beforeBatch_();
    isCommitting_ = true;
    due_.cancel();
    store_.commit(manager_.journal().take(), [this](std::chrono::microseconds took) {
        isCommitting_ = false;
        manager_.env().counters.syncMicroseconds += static_cast<std::uint64_t>(took.count());
        manager_.markSynced();
        onSynced_();
    });
}

void StoreScheduler::submitSoon() {
    constexpr core::Millis patience = 5;
    constexpr std::size_t worthASync = 64 << 10;
    const core::Journal& journal = manager_.journal();
    if (!journal.hasChanges() || journal.unsyncedBytes() >= worthASync) {
        submit();
    } else {
        due_.setNoLaterThan(loop_.now() + patience);
    }
}

void StoreScheduler::syncAll() {
    for (submit(); isCommitting_; submit()) {
        store_.awaitCompletion();
    }
}

void StoreScheduler::submitReads() {
    core::Reads reads = isReading_ ? core::Reads() : manager_.messages().pageIns().take();
    if (reads.empty()) {
        return;
    }
    isReading_ = true;
    store_.read(std::move(reads), [this](core::Reads done) {
        isReading_ = false;
        manager_.queues().finishReads(std::move(done));
        endWaits();
    });
}

void StoreScheduler::afterRead(std::function<void()> action) {
    afterRead_.push_back(std::move(action));
    endingWaits_.setNoLaterThan(loop_.now() + 1);
}

void StoreScheduler::endWaits() {
    for (const auto& action : std::exchange(afterRead_, {})) {
        action();
    }
}

} // namespace orchard::server
