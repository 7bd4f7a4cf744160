#pragma once

#include <atomic>
#include <functional>
#include <thread>

namespace orchard::cli {

/// While it lives, SIGINT and SIGTERM ask for an orderly end. A second signal, or five seconds without that end,
/// ends the process at once. Make it before any thread that does not block signals.
class StopSignal {
public:
    /// `wake` runs on a thread of its own, once the stop is requested.
    explicit StopSignal(std::function<void()> wake = {});
    ~StopSignal();

    bool requested() const { return requested_; }

private:
    std::atomic<bool> requested_ = false;
    std::atomic<bool> leaving_ = false;
    std::thread watcher_;
};

} // namespace orchard::cli
