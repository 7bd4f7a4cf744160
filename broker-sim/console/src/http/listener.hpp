#pragma once

#include "http/exchange.hpp"

#include <list>
#include <thread>

namespace orchard::console::http {

/// Gives each connection a thread. When there are too many, the one that has waited longest for its peer makes room,
/// so that idle and slow ones cannot keep others out.
class Listener {
public:
    Listener(net::Descriptor socket, Handler& handler);
    /// Waits for the requests that are being answered.
    ~Listener();

    const net::Address& address() const { return address_; }

private:
    struct Guest;
    void run();
    void welcome(net::Descriptor socket);
    bool makeRoom();

    net::Descriptor socket_;
    net::Address address_;
    Handler& handler_;
    /// Readable once it is stopping.
    net::Descriptor alarm_;
    std::list<Guest> guests_;
    std::thread thread_;
};

} // namespace orchard::console::http
