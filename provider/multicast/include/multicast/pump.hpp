#pragma once

#include "multicast/datagram.hpp"

#include <api/guarded.hpp>
#include <net/socket.hpp>

#include <functional>
#include <thread>
#include <vector>

namespace orchard::multicast {

/// A thread that polls the sockets and timers of its tasks. Safe from any thread.
class Pump {
public:
    class Task {
    public:
        virtual ~Task() = default;
        /// Negative for none.
        virtual int descriptor() const { return -1; }
        /// Called whenever the thread wakes. Returns when it must be called again, or nothing once it has ended.
        virtual std::optional<Time> serve(bool readable) = 0;
    };

    /// Starts a thread that takes no signals.
    using StartThread = std::thread (*)(const char* name, std::function<void()> work);

    /// Throws net::NetworkError.
    explicit Pump(StartThread start);
    ~Pump() { stop(); }

    void add(std::shared_ptr<Task> task);
    /// Has the tasks served now.
    void wake();
    /// No task is served after this. For the owner alone, which must hold no lock that a task takes.
    void stop();

private:
    struct Requests {
        std::vector<std::shared_ptr<Task>> added;
        bool stop = false;
    };

    void run();

    net::Descriptor wakeUp_;
    api::Guarded<Requests> requests_;
    std::thread thread_;
};

} // namespace orchard::multicast
