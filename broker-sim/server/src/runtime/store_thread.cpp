#include "runtime/store_thread.hpp"

#include <api/quiet_thread.hpp>

namespace orchard::server {
namespace {

constexpr std::chrono::microseconds shortCommit{400};
/// A client can answer a reply in this time.
constexpr std::chrono::microseconds closeBehind{250};

} // namespace

StoreThread::StoreThread(core::Store& store, EventLoop& loop)
    : store_(store), loop_(loop), thread_(api::startQuietThread("orchard-disk", [this] { work(); })) {}

StoreThread::~StoreThread() {
    queues_.lock()->isStopping = true;
    changed_.notify_all();
    thread_.join();
}

void StoreThread::commit(core::Batch batch, std::function<void(std::chrono::microseconds)> done) {
    if (const auto now = Clock::now(); now - shortCommitAt_ < closeBehind) {
        loop_.stayAwakeUntil(now + shortCommit);
    }
    add([this, batch = std::move(batch), done = std::move(done)]() mutable {
        const auto start = Clock::now();
        store_.commit(batch);
        const auto took = std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - start);
        // The batch goes back, so that its bodies are freed by the thread that allocated them.
        return [this, batch = std::move(batch), done = std::move(done), took] {
            shortCommitAt_ = took < shortCommit ? Clock::now() : Clock::time_point();
            done(took);
        };
    });
}

void StoreThread::read(core::Reads reads, std::function<void(core::Reads)> done) {
    add([this, reads = std::move(reads), done = std::move(done)]() mutable {
        reads.carryOut(store_);
        return [reads = std::move(reads), done = std::move(done)]() mutable { done(std::move(reads)); };
    });
}

void StoreThread::add(Request request) {
    queues_.lock()->requests.push_back(std::move(request));
    ++requestCount_;
    changed_.notify_all();
}

void StoreThread::work() try {
    constexpr std::chrono::milliseconds quietBeforeTidying{50};
    for (bool cameClose = false;;) {
        const auto close = Clock::now() + closeBehind;
        if (cameClose) {
            lookForRequestUntil(close);
        }
        auto queues = queues_.lock();
        const auto isCalled = [&queues] { return !queues->requests.empty() || queues->isStopping; };
        for (bool untidy = !changed_.wait_for(queues, quietBeforeTidying, isCalled); untidy && !isCalled();
             queues.lock()) {
            queues.unlock();
            untidy = store_.tidy();
        }
        changed_.wait(queues, isCalled);
        if (queues->isStopping) {
            return;
        }
        const Request request = std::move(queues->requests.front());
        queues->requests.pop_front();
        --requestCount_;
        queues.unlock();
        const auto start = Clock::now();
        complete(request());
        cameClose = start < close && Clock::now() - start < shortCommit;
    }
} catch (...) {
    complete([failure = std::current_exception()] { std::rethrow_exception(failure); });
}

void StoreThread::lookForRequestUntil(Clock::time_point end) const {
    while (requestCount_ <= 0 && Clock::now() < end) {
        std::this_thread::yield();
    }
}

void StoreThread::complete(std::function<void()> report) {
    queues_.lock()->reports.push_back(std::move(report));
    changed_.notify_all();
    loop_.post([this] { this->report(); });
}

void StoreThread::report() {
    const std::vector<std::function<void()>> reports = std::exchange(queues_.lock()->reports, {});
    for (const auto& each : reports) {
        each();
    }
}

void StoreThread::awaitCompletion() {
    auto queues = queues_.lock();
    changed_.wait(queues, [&queues] { return !queues->reports.empty(); });
    queues.unlock();
    report();
}

} // namespace orchard::server
