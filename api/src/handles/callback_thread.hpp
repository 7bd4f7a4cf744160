#pragma once

#include <thread>

namespace orchard::api {

class SessionCore;

/// What the library knows of the calling thread. Application code runs on a library thread only as a callback.
struct CallingThread {
    bool inCallback = false;
    /// Null on a connection's thread, and on the application's.
    const SessionCore* session = nullptr;
};
inline thread_local CallingThread callingThread;

/// Waits for a thread that has been told to end, unless the caller is a callback: those wait for no other.
inline void retire(std::thread thread) {
    if (!thread.joinable()) {
        return;
    }
    if (callingThread.inCallback) {
        thread.detach();
    } else {
        thread.join();
    }
}

/// Why an object closes.
enum class CloseCause {
    Call,     ///< close(), which may throw and honours DELIVER_ALL
    LastCopy, ///< a destructor, which does neither
};

enum class Phase {
    Open,
    Closing, ///< only callbacks may still use the object
    Closed,
};

} // namespace orchard::api
