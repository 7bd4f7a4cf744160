#pragma once

#include "clients/client_socket.hpp"

namespace orchard::server {

/// A stop that gives clients a few seconds to finish their work.
class Quiescence {
public:
    Quiescence(EventLoop& loop, const ClientSockets& sockets) : loop_(loop), sockets_(sockets) {}

    bool hasBegun() const { return hasBegun_; }
    /// Tells the conversations, and quits the event loop when their time is up.
    void begin();
    /// The sockets that have no work left to finish.
    std::vector<ClientSocket*> idleSockets() const;

private:
    std::vector<Conversation*> connected() const;

    EventLoop& loop_;
    const ClientSockets& sockets_;
    bool hasBegun_ = false;
    core::Alarm timeUp_{loop_.alarms(), [this] { loop_.quit(); }};
};

} // namespace orchard::server
