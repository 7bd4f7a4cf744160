#pragma once

#include <api/guarded.hpp>
#include <server/gateway.hpp>

#include <atomic>
#include <condition_variable>
#include <future>

namespace orchard::console {

/// Carries work from the connections' threads to the queue manager's. One piece runs at a time, in a turn of its own,
/// and a pause follows it, so that all browsers together take at most a quarter of that thread.
/// Methods throw what the work threw, or http::Error once the queue manager has stopped.
class EngineCalls {
public:
    EngineCalls(server::Server& server, const server::Gateway& gateway) : server_(server), gateway_(gateway) {}

    /// These two may be used only on the queue manager's thread.
    const server::Gateway& gateway() const { return gateway_; }
    core::QueueManager& manager() const { return gateway_.manager(); }

    void run(const std::function<void()>& work);
    /// As run(), and returns the work's result.
    auto ask(const auto& work) {
        decltype(work()) result{};
        run([&] { result = work(); });
        return result;
    }
    /// Repeats the step until it returns false, a millisecond at a time. Anything may change between two steps.
    void walk(const std::function<bool()>& step);

    /// Runs `start`, and waits until the function that it was given is called.
    template <class Result>
    Result await(const std::function<void(std::function<void(Result)>)>& start) {
        std::future<Result> future;
        run([&] {
            const auto promise = std::make_shared<std::promise<Result>>();
            future = promise->get_future();
            start([promise](Result result) { promise->set_value(std::move(result)); });
        });
        return take(future);
    }

    /// Waits until every change so far is on disk.
    void awaitSync();
    struct Health {
        /// Why the queue manager is not fit to serve, or nothing.
        std::string problem;
        /// What an operator should see to, or nothing.
        std::string warning;
    };
    /// The queue manager has `limit` to take a turn and to sync.
    Health health(std::chrono::seconds limit);

    /// Makes all waiting calls throw. Call it only after the queue manager's event loop has ended.
    void abandon() { isAbandoned_ = true; }

private:
    [[noreturn]] static void throwStopped();
    std::future<Health> syncAndAskHealth();

    template <class Result>
    bool waitFor(std::future<Result>& future, net::Deadline deadline) const {
        while (future.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
            if (isAbandoned_) {
                throwStopped();
            }
            if (std::chrono::steady_clock::now() >= deadline) {
                return false;
            }
        }
        return true;
    }

    template <class Result>
    Result take(std::future<Result>& future) const try {
        waitFor(future, net::Deadline::max());
        return future.get();
    } catch (const std::future_error&) { // the work was dropped
        throwStopped();
    }

    server::Server& server_;
    const server::Gateway& gateway_;
    std::atomic<bool> isAbandoned_ = false;

    /// A ticket lock, which serves threads in order. With a plain mutex, a long walk would keep short requests waiting.
    struct Tickets {
        std::uint64_t issued = 0;
        std::uint64_t served = 0;
    };
    api::Guarded<Tickets> tickets_;
    std::condition_variable turnEnded_;
    /// Only the thread that has the turn uses this.
    net::Deadline pauseEnd_;
};

} // namespace orchard::console
