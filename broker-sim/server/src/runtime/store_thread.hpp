#pragma once

#include "core/messages/page_ins.hpp"
#include "runtime/event_loop.hpp"

#include <atomic>
#include <condition_variable>
#include <thread>

namespace orchard::server {

/// The store as the event loop uses it. Requests are carried out in order on a thread of their own, and each reports
/// its completion on the event loop. A failure of the store is thrown from there, or from awaitCompletion().
///
/// Waking a thread takes a good part of a fast sync. So while short commits follow each other closely, neither thread
/// sleeps as it waits for the other. The loop never syncs by itself, since any sync may stall.
class StoreThread {
public:
    StoreThread(core::Store& store, EventLoop& loop);
    ~StoreThread();

    /// Reports, with the time that it took, once the batch is synced.
    void commit(core::Batch batch, std::function<void(std::chrono::microseconds)> done);
    void read(core::Reads reads, std::function<void(core::Reads)> done);
    /// Blocks until a request is complete, and reports that.
    void awaitCompletion();

private:
    using Clock = std::chrono::steady_clock;
    /// Does the work, and gives what reports it.
    using Request = std::function<std::function<void()>()>;
    struct Queues {
        std::deque<Request> requests;
        std::vector<std::function<void()>> reports;
        bool isStopping = false;
    };

    void add(Request request);
    void work();
    void lookForRequestUntil(Clock::time_point end) const;
    void complete(std::function<void()> report);
    void report();

    core::Store& store_;
    EventLoop& loop_;
    api::Guarded<Queues> queues_;
    std::condition_variable changed_;
    /// About the length of `requests`, for looking without the lock.
    std::atomic<int> requestCount_ = 0;
    /// When the latest commit was reported, if it was short. Only the loop uses it.
    Clock::time_point shortCommitAt_;
    std::thread thread_;
};

} // namespace orchard::server
