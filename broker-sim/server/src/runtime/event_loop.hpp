#pragma once

#include "core/base/alarm.hpp"
#include "net/socket.hpp"

#include <api/guarded.hpp>

#include <chrono>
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

    /// What is done before and after each round of events.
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
    /// Needed before closing, because a child process that is being started may still hold the descriptor.
    void forget(int descriptor);

    /// Monotonic, as of the start of the turn.
    core::Millis now() const { return now_; }
    core::Alarms& alarms() { return alarms_; }

    /// `check` throws once nothing more may be sent. That holds for good, and ends run().
    void guardOutput(std::function<void()> check) { checkOutput_ = std::move(check); }
    /// Ask just before each write, since the process may have been paused at any point of the turn.
    bool maySend();

    /// Throws what a watcher, an alarm or an action threw.
    void run(Turn& turn);
    void quit() { quitting_ = true; }
    /// Until then the loop looks for events without sleeping, because one is about to come.
    void stayAwakeUntil(std::chrono::steady_clock::time_point time) { awakeUntil_ = time; }
    /// Safe from any thread.
    void post(std::function<void()> action) { posts_->add(std::move(action)); }
    /// Runs `work` on a new thread, and then `then` on the event loop, with the text of any exception. It is for work
    /// that cannot be interrupted, such as a name look-up. A stop does not wait for it, so `work` must own its data.
    void runDetached(const char* threadName, std::function<void()> work,
                     const std::function<void(const std::string& fault)>& then);

private:
    using Actions = std::vector<std::function<void()>>;
    /// Shared with the detached threads, which may outlive the loop.
    struct Posts {
        void add(std::function<void()> action);

        /// An eventfd that wakes the loop.
        net::Descriptor wakeUp;
        /// Absent once the loop has ended.
        api::Guarded<std::optional<Actions>> actions{Actions()};
    };

    std::optional<core::Millis> takeTurn(Turn& turn, std::span<const epoll_event> events);
    /// Returns how long the loop may sleep.
    core::Millis takeTurnsWhileBusy(Turn& turn);
    void runPosted();
    void requireMaySend();

    net::Descriptor epoll_;
    std::shared_ptr<Posts> posts_ = std::make_shared<Posts>();
    core::Alarms alarms_;
    core::Millis now_;
    std::chrono::steady_clock::time_point awakeUntil_;
    std::function<void()> checkOutput_;
    std::exception_ptr whySilent_;
    bool quitting_ = false;
};

} // namespace orchard::server
