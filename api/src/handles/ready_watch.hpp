#pragma once

#include "handles/linger.hpp"
#include "handles/session_lock.hpp"

#include <api/descriptor.hpp>
#include <api/provider.hpp>

namespace orchard::api {

class ConsumerCore;

/// Keeps a consumer's descriptor readable while a receive would give a message or an error. Under the session's lock.
class ReadyWatch {
public:
    /// Throws ResourceAllocationException.
    explicit ReadyWatch(ConsumerCore& consumer);

    int descriptor() const { return event_.get(); }
    bool isReadable() const { return isReadable_; }
    void setReadable(bool isReadable);
    void noteTaken() { linger_.noteTaken(); }

    /// For the session's thread, which then waits for activity. Brings `retry` forward to when it must look again.
    void refresh(const SessionLock& lock, Deadline& retry) noexcept;
    /// For a thread that goes back to the program.
    void refreshAfterCall(const SessionLock& lock) noexcept;
    /// The same, but it may first wait a moment for the next message.
    void refreshAfterReceive(SessionLock& lock) noexcept;

private:
    ConsumerCore& consumer_;
    Descriptor event_;
    bool isReadable_ = false;
    Linger linger_;
};

} // namespace orchard::api
