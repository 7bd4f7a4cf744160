#pragma once

#include <mutex>

namespace orchard::api {

/// A hold on the one mutex that a session shares with its producers, consumers and browsers.
class SessionLock : public std::unique_lock<std::mutex> {
    friend class SessionCore;
    explicit SessionLock(std::mutex& mutex) : unique_lock{mutex} {}
};

/// Data that the session's mutex guards, so that only a caller who has a SessionLock can reach it.
template <class Data>
class SessionGuarded {
public:
    Data& under(const SessionLock&) { return data_; }

private:
    Data data_{};
};

} // namespace orchard::api
