#include "runtime/disk_writer.hpp"

#include <api/quiet_thread.hpp>

namespace orchard::server {
namespace {

constexpr std::chrono::milliseconds quietBeforeTidying{50};

} // namespace

DiskWriter::DiskWriter(core::QueueManager& manager, EventLoop& loop, std::function<void()> beforeBatch,
                       std::function<void()> onSynced)
    : manager_(manager), loop_(loop), beforeBatch_(std::move(beforeBatch)), onSynced_(std::move(onSynced)),
      thread_(api::startQuietThread("orchard-disk", [this] { work(); })) {}

DiskWriter::~DiskWriter() {
    {
        const std::scoped_lock lock(mutex_);
        stopping_ = true;
    }
    changed_.notify_all();
    thread_.join();
}

void DiskWriter::submit() {
    core::Journal& journal = manager_.context().journal;
    if (busy_) {
        return;
    }
    beforeBatch_();
    if (!journal.hasChanges()) {
        return;
    }
    busy_ = true;
    due_.cancel();
    {
        const std::scoped_lock lock(mutex_);
        waiting_ = journal.take();
    }
    changed_.notify_all();
}

void DiskWriter::submitSoon() {
    constexpr core::Millis patience = 5;
    constexpr std::size_t worthASync = 64 << 10;
    const core::Journal& journal = manager_.context().journal;
    if (!journal.hasChanges() || journal.unsyncedBytes() >= worthASync) {
        submit();
    } else {
        due_.setNoLaterThan(loop_.now() + patience);
    }
}

bool DiskWriter::collect() {
    std::optional<core::Batch> done;
    {
        const std::scoped_lock lock(mutex_);
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        done.swap(done_);
        manager_.context().counters.syncMicroseconds =
            static_cast<std::uint64_t>(timeInCommits_ / std::chrono::microseconds(1));
    }
    if (done) {
        busy_ = false;
        manager_.markSynced();
    }
    return done.has_value();
}

void DiskWriter::syncAll() {
    for (submit(); busy_; submit()) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return done_ || failure_; });
        lock.unlock();
        collect();
    }
}

void DiskWriter::work() {
    core::Store& store = manager_.context().store;
    const auto report = [this] {
        changed_.notify_all();
        loop_.post([this] {
            if (collect()) {
                onSynced_();
            }
        });
    };
    const auto isCalled = [this] { return waiting_ || stopping_; };
    std::unique_lock lock(mutex_, std::defer_lock);
    try {
        for (lock.lock(); !stopping_; lock.lock()) {
            if (!changed_.wait_for(lock, quietBeforeTidying, isCalled)) {
                for (bool untidy = true; untidy && !isCalled(); lock.lock()) {
                    lock.unlock();
                    untidy = store.tidy();
                }
                changed_.wait(lock, isCalled);
            }
            std::optional<core::Batch> batch = std::exchange(waiting_, std::nullopt);
            lock.unlock();
            if (batch) {
                const auto start = std::chrono::steady_clock::now();
                store.commit(*batch);
                lock.lock();
                timeInCommits_ += std::chrono::steady_clock::now() - start;
                done_ = std::move(batch);
                lock.unlock();
                report();
            }
        }
    } catch (...) {
        lock.lock();
        failure_ = std::current_exception();
        lock.unlock();
        report();
    }
}

} // namespace orchard::server
