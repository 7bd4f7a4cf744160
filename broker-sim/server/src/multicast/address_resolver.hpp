#pragma once

#include "runtime/event_loop.hpp"

namespace orchard::server {

/// Turns the GRPADDR of COMMINFO objects into numeric multicast addresses, without blocking the event loop.
///
/// It does not use QHostInfo, whose cache would hide a changed name for a minute, and whose threads hold up an exit.
class AddressResolver {
public:
    /// Both are empty while the look-up runs.
    struct Result {
        std::string address;
        std::string fault;
    };

    explicit AddressResolver(EventLoop& loop) : loop_(loop) {}

    /// Starts a look-up if need be. An address is kept until forget(), and a fault until the `version` differs.
    const Result& resolve(const std::string& commInfo, const std::string& host, std::uint64_t version);
    void forget(const std::string& commInfo);
    std::uint64_t finishedLookUps() const { return finished_; }
    /// Calls the action once, when the next look-up has finished or been forgotten.
    void afterLookUp(std::function<void()> action) { waiting_.push_back(std::move(action)); }

private:
    struct Entry {
        Result result;
        /// The latest that was asked with.
        std::uint64_t version = 0;
    };

    void wakeWaiting();

    EventLoop& loop_;
    std::map<std::string, std::shared_ptr<Entry>> entries_;
    std::vector<std::function<void()>> waiting_;
    std::uint64_t finished_ = 0;
};

} // namespace orchard::server
