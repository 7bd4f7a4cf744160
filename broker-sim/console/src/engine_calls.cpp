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

/// It is given without a login, so it has no names once logins are needed.
std::string shortageWarning(const server::Gateway& gateway) {
    core::QueueManager& manager = gateway.manager();
    return admin::printable(manager.router().shortage().describe(!manager.admissionRules().isAuthenticationOn()));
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

std::future<EngineCalls::Health> EngineCalls::syncAndAskHealth() {
    auto promise = std::make_shared<std::promise<Health>>();
    std::future<Health> future = promise->get_future();
    server_.post([this, promise = std::move(promise)] {
        const Health health{gateway_.isQuiescing() ? "the queue manager is stopping" : "", shortageWarning(gateway_)};
        server_.whenSynced([promise, health] { promise->set_value(health); });
    });
    return future;
}

void EngineCalls::awaitSync() {
    std::future<Health> future = syncAndAskHealth();
    take(future);
}

EngineCalls::Health EngineCalls::health(seconds limit) {
    std::future<Health> future = syncAndAskHealth();
    if (!waitFor(future, steady_clock::now() + limit)) {
        return {fmt::format("the queue manager or its disk has not answered for {} seconds", limit.count()), {}};
    }
    return take(future);
}

} // namespace orchard::console
