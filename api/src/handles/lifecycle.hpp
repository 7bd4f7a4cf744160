#pragma once

#include <api/fork.hpp>
#include <orchard/jms/exceptions.hpp>

#include <atomic>
#include <cstdlib>
#include <thread>

namespace orchard::api {

class ProducerCore;
class SessionCore;

/// What the library knows about the calling thread. A callback is a listener that one of its own threads runs.
struct CallingThread {
    bool inCallback = false;
    /// It is a thread of the program, in a handler of handleNext().
    bool inHandler = false;
    /// Null unless this is a session's thread.
    SessionCore* session = nullptr;
    /// The producer whose completion listener this thread is running, or null.
    const ProducerCore* completingFor = nullptr;
};
inline thread_local CallingThread callingThread;

/// For a thread that has been told to end. Two callbacks that waited for each other's threads would deadlock.
inline void joinUnlessInCallback(std::thread thread) {
    if (thread.joinable()) {
        callingThread.inCallback ? thread.detach() : thread.join();
    }
}

/// Throws IllegalStateException in a child made by fork().
inline void requireOwn(const HomeProcess& home) {
    if (home.isInherited()) {
        throw jms::IllegalStateException("the connection belongs to the process that called fork(): create a new one "
                                         "in the child");
    }
}

/// Called after each listener. If the listener called fork(), the child exits here, because it has no main() to
/// return to and must not go on with its parent's work.
inline void endIfInherited(const HomeProcess& home) {
    if (home.isInherited()) {
        std::exit(EXIT_SUCCESS);
    }
}

enum class CloseCause {
    Call,     ///< close(), which may throw and honours DELIVER_ALL
    LastCopy, ///< the destructor of the last handle, which does neither
};

/// Whether an object is open, closing or closed. While it is closing, only callbacks and handlers may still use it.
class Lifecycle {
public:
    bool isOpen() const noexcept { return phase_ == Phase::Open; }
    bool isClosed() const noexcept { return phase_ == Phase::Closed; }
    bool isUsable() const noexcept {
        return isOpen() || ((callingThread.inCallback || callingThread.inHandler) && !isClosed());
    }

    /// Returns false if it was not open.
    bool beginClosing() noexcept {
        Phase open = Phase::Open;
        return phase_.compare_exchange_strong(open, Phase::Closing);
    }
    void finishClosing() noexcept { phase_ = Phase::Closed; }

private:
    enum class Phase { Open, Closing, Closed };
    std::atomic<Phase> phase_ = Phase::Open;
};

} // namespace orchard::api
