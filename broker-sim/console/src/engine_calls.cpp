#include "engine_calls.hpp"

#include "http/exchange.hpp"

#include <QScopeGuard>

#include <ctime>
#include <thread>

namespace orchard::console {
namespace {

using namespace std::chrono;

nanoseconds processorTimeOfThread() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return seconds(time.tv_sec) + nanoseconds(time.tv_nsec);
}

} // namespace

void EngineCalls::throwStopped() {
    throw http::Error(http::Unavailable, "the queue manager has stopped");
}

void EngineCalls::run(const std::function<void()>& work) {
    auto tickets = tickets_.lock();
    turnEnded_.wait(tickets, [&, own = tickets->issued++] { return tickets->served == own; });
    tickets.unlock();
    const auto endTurn = qScopeGuard([this] {
        ++tickets_.lock()->served;
        turnEnded_.notify_all();
    });

    std::this_thread::sleep_until(pauseEnd_);
    auto promise = std::make_shared<std::promise<std::exception_ptr>>();
    std::future<std::exception_ptr> future = promise->get_future();
    server_.post([this, &work, promise = std::move(promise)] {
        const nanoseconds before = processorTimeOfThread();
        std::exception_ptr failure;
        try {
            work();
        } catch (const core::StoreError&) {
            throw; // It stops the queue manager, as it does for any client.
        } catch (const std::exception&) {
            failure = std::current_exception();
        }
        pauseEnd_ = steady_clock::now() + 3 * (processorTimeOfThread() - before);
        promise->set_value(std::move(failure));
    });
    if (const std::exception_ptr failure = take(future)) {
        std::rethrow_exception(failure);
    }
}

void EngineCalls::walk(const std::function<bool()>& step) {
    for (bool hasMore = true; hasMore;) {
        run([&] {
            const net::Deadline end = steady_clock::now() + 1ms;
            do {
                hasMore = step();
            } while (hasMore && steady_clock::now() < end);
        });
    }
}

std::future<bool> EngineCalls::syncAndAskIfQuiescing() {
    auto promise = std::make_shared<std::promise<bool>>();
    std::future<bool> future = promise->get_future();
    server_.post([this, promise = std::move(promise)] {
        server_.whenSynced([promise, isQuiescing = gateway_.isQuiescing()] { promise->set_value(isQuiescing); });
    });
    return future;
}

void EngineCalls::awaitSync() {
    std::future<bool> future = syncAndAskIfQuiescing();
    take(future);
}

std::optional<std::string> EngineCalls::healthProblem(seconds limit) {
    std::future<bool> future = syncAndAskIfQuiescing();
    if (!waitFor(future, steady_clock::now() + limit)) {
        return fmt::format("the queue manager or its disk has not answered for {} seconds", limit.count());
    }
    return take(future) ? std::optional<std::string>("the queue manager is stopping") : std::nullopt;
}

} // namespace orchard::console
