#pragma once

#include "core/queue_manager.hpp"
#include "runtime/event_loop.hpp"

#include <chrono>
#include <condition_variable>
#include <thread>

namespace orchard::server {

/// Carries the journal to the store on a thread of its own. One batch is on its way at a time, so all that happens
/// meanwhile shares the next sync. A failure of the store is thrown from the event loop, or from syncAll().
class DiskWriter {
public:
    /// `onSynced` is called on the event loop after each batch.
    DiskWriter(core::QueueManager& manager, EventLoop& loop, std::function<void()> beforeBatch,
               std::function<void()> onSynced);
    ~DiskWriter();

    /// Hands over the journal's changes, unless a batch is on its way.
    void submit();
    /// The same within a few milliseconds. Changes that nobody waits for, such as automatic acknowledgements, would
    /// keep the disk busy just when the next put comes.
    void submitSoon();
    /// Blocks until every change is on disk. Does not call `onSynced`.
    void syncAll();

private:
    void work();
    /// Tells the core if the batch is done, and says whether it was.
    bool collect();

    core::QueueManager& manager_;
    EventLoop& loop_;
    /// May add to the batch that is about to be taken.
    std::function<void()> beforeBatch_;
    std::function<void()> onSynced_;
    bool busy_ = false;
    core::Alarm due_{loop_.alarms(), [this] { submit(); }};

    std::mutex mutex_;
    std::condition_variable changed_;
    std::optional<core::Batch> waiting_;
    /// Comes back so that its bodies are freed by the thread that allocated them.
    std::optional<core::Batch> done_;
    std::chrono::steady_clock::duration timeInCommits_{};
    std::exception_ptr failure_;
    bool stopping_ = false;
    std::thread thread_;
};

} // namespace orchard::server
