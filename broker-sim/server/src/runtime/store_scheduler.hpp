#pragma once

#include "core/queue_manager.hpp"
#include "runtime/store_thread.hpp"

namespace orchard::server {

/// Decides when the core's changes and reads go to the store. One batch of each is on its way at a time, so all that
/// happens meanwhile shares the next sync.
class StoreScheduler {
public:
    /// `beforeBatch` may add to the batch that is about to be taken. `onSynced` is called after each batch.
    StoreScheduler(core::QueueManager& manager, core::Store& store, EventLoop& loop, std::function<void()> beforeBatch,
                   std::function<void()> onSynced)
        : manager_(manager), loop_(loop), beforeBatch_(std::move(beforeBatch)), onSynced_(std::move(onSynced)),
          store_(store, loop) {}

    /// Hands over the journal's changes, unless a batch is on its way.
    void submit();
    /// The same within a few milliseconds. Changes that nobody waits for, such as automatic acknowledgements, would
    /// keep the disk busy just when the next put comes.
    void submitSoon();
    /// Blocks until every change is on disk.
    void syncAll();

    /// Hands over the reads that consumers have asked for.
    void submitReads();
    /// Calls `action` once, when the next reads are done or the next millisecond has come.
    void afterRead(std::function<void()> action);

private:
    void endWaits();

    core::QueueManager& manager_;
    EventLoop& loop_;
    std::function<void()> beforeBatch_;
    std::function<void()> onSynced_;
    std::vector<std::function<void()>> afterRead_;
    bool isCommitting_ = false;
    bool isReading_ = false;
    core::Alarm due_{loop_.alarms(), [this] { submit(); }};
    core::Alarm endingWaits_{loop_.alarms(), [this] { endWaits(); }};
    StoreThread store_;
};

} // namespace orchard::server
