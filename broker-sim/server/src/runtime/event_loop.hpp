#pragma once

#include "core/alarm.hpp"
#include "net/socket.hpp"

#include <mutex>
#include <span>
#include <vector>

struct epoll_event;

namespace orchard::server {

/// A Qt event loop that watches one epoll descriptor, because Qt's own dispatcher polls every socket on every turn.
class EventLoop {
public:
    /// Must outlive the turn in which its descriptor was forgotten.
    class Watcher {
    public:
        virtual ~Watcher() = default;
        /// A hang-up or an error counts as readable.
        virtual void onReady(bool readable, bool writable) = 0;
    };

    /// What surrounds each round of events.
    class Turn {
    public:
        virtual ~Turn() = default;
        virtual void begin() = 0;
        /// Returns how long the loop may sleep at most, apart from its own alarms.
        virtual std::optional<core::Millis> end() = 0;
    };

    EventLoop();

    void watch(int descriptor, Watcher& watcher);
    void change(int descriptor, Watcher& watcher, bool reading, bool writing);
    /// Closing is not enough: a child process that is being started may still hold the descriptor.
    void forget(int descriptor);

    /// Monotonic, as of the start of the turn.
    core::Millis now() const { return now_; }
    core::Alarms& alarms() { return alarms_; }

    /// Throws what a watcher, an alarm or an action threw.
    void run(Turn& turn);
    void quit() { quitting_ = true; }
    /// Safe from any thread.
    void post(std::function<void()> action);

private:
    std::optional<core::Millis> takeTurn(Turn& turn, std::span<const epoll_event> events);
    /// Returns how long the loop may sleep.
    core::Millis takeTurnsWhileBusy(Turn& turn);
    void runPosted();
    void refusePosts();

    net::Descriptor epoll_;
    net::Descriptor bell_;
    core::Alarms alarms_;
    core::Millis now_;
    bool quitting_ = false;
    std::mutex postedMutex_;
    std::vector<std::function<void()>> posted_;
    bool ended_ = false;
};

} // namespace orchard::server
