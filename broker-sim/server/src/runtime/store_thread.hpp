#pragma once

#include "core/messages/page_ins.hpp"
#include "runtime/event_loop.hpp"

#include <condition_variable>
#include <thread>

namespace orchard::server {

/// The store as the event loop uses it. Requests are carried out in order on a thread of their own, and each reports
/// its completion on the event loop. A failure of the store is thrown from there, or from awaitCompletion().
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
    /// Does the work, and gives what reports it.
    using Request = std::function<std::function<void()>()>;
    struct Queues {
        std::deque<Request> requests;
        std::vector<std::function<void()>> reports;
        bool isStopping = false;
    };

    void add(Request request);
    void work();
    void complete(std::function<void()> report);
    void report();

    core::Store& store_;
    EventLoop& loop_;
    api::Guarded<Queues> queues_;
    std::condition_variable changed_;
    std::thread thread_;
};

} // namespace orchard::server
