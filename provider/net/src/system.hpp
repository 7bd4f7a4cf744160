#pragma once

#include "net/socket.hpp"

#include <algorithm>
#include <system_error>

#include <poll.h>

namespace orchard::net {

inline std::string textOf(int error) {
    return std::generic_category().message(error);
}

/// False if time ran out before one of the poll() events came.
inline bool waitFor(int socket, short events, Deadline deadline) {
    pollfd wanted{socket, events, 0};
    for (int ready = 0; ready <= 0;) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
        if (left.count() <= 0) {
            return false;
        }
        ready = poll(&wanted, 1, static_cast<int>(std::min<std::int64_t>(left.count(), 60'000)));
    }
    return true;
}

constexpr const char* closedByPeer = "the other end closed the connection";

} // namespace orchard::net
