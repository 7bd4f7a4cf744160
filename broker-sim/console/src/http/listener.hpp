#pragma once

#include "http/exchange.hpp"

#include <atomic>
#include <thread>

namespace orchard::console::http {

/// Accepts on a thread of its own, and gives each connection a thread. When there are too many, it ends the one that
/// has waited longest for its peer, so that idle and slow ones cannot keep others out.
class Listener {
public:
    Listener(net::Descriptor socket, Handler& handler);
    /// Waits for the requests that are being answered.
    ~Listener();

    const net::Address& address() const { return address_; }

private:
    net::Descriptor socket_;
    net::Address address_;
    std::atomic<bool> isStopping_ = false;
    std::thread thread_;
};

} // namespace orchard::console::http
