#pragma once

#include "runtime/event_loop.hpp"
#include "wire/handshake.hpp"

#include <condition_variable>
#include <deque>
#include <map>
#include <thread>

namespace orchard::server {

/// Compares passwords with their hashes on a thread of its own, which starts with the first.
///
/// Every session logs in, so a password that was right is remembered, as a keyed digest, until its hash changes.
/// Clients that come together with one password share one computation.
class PasswordChecker {
public:
    explicit PasswordChecker(EventLoop& loop) : loop_(loop) {}
    ~PasswordChecker();

    /// Calls `then` on the event loop, at once or later, with whether the password is right. An empty `hash` takes as
    /// long to fail as a real one. Returns false, and calls nothing, if too many are waiting.
    [[nodiscard]] bool check(const wire::Credentials& credentials, const std::string& hash,
                             std::function<void(bool)> then);

private:
    struct Task {
        std::string fingerprint;
        wire::Credentials credentials;
        std::string hash;
    };

    struct Queue {
        std::deque<Task> tasks;
        bool isStopping = false;
    };

    void work();
    void finish(const std::string& user, const std::string& fingerprint, bool isRight);

    EventLoop& loop_;
    std::string secret_;
    /// By user.
    std::map<std::string, std::string> lastRight_;
    /// By fingerprint.
    std::map<std::string, std::vector<std::function<void(bool)>>> waiting_;

    api::Guarded<Queue> queue_;
    std::condition_variable changed_;
    std::thread thread_;
};

} // namespace orchard::server
