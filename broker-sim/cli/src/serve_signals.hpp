#pragma once

#include <atomic>
#include <functional>
#include <thread>

namespace orchard::cli {

/// Takes SIGTERM, SIGINT and SIGHUP on a thread of its own, so that none is lost or ends the process during start-up.
/// Make it before any thread that does not block signals.
class ServeSignals {
public:
    /// `stop` is called once at most, and nothing after it.
    ServeSignals(std::function<void()> reload, std::function<void()> stop);
    ~ServeSignals();

private:
    std::atomic<bool> isLeaving_ = false;
    std::thread waiter_;
};

} // namespace orchard::cli
