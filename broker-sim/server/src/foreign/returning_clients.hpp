#pragma once

#include "wire/handshake.hpp"

#include <map>

namespace orchard::server {

class Conversation;

/// The conversations of foreign clients that reconnect. One that returns names its former connection, which may not
/// know yet that its link is broken, and still holds its subscriptions and temporary queues.
class ReturningClients {
public:
    /// Also ends the former connection's socket, if the same process had it as the same user.
    void add(Conversation& conversation, const wire::Id& formerId);
    void remove(const wire::Id& id) { conversations_.erase(std::string(id.view())); }

private:
    std::map<std::string, Conversation*, std::less<>> conversations_;
};

} // namespace orchard::server
