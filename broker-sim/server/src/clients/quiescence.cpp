#include "clients/quiescence.hpp"

#include "clients/conversation.hpp"

namespace orchard::server {

void Quiescence::begin() {
    constexpr core::Millis grace = 5000;
    if (!std::exchange(hasBegun_, true)) {
        timeUp_.set(loop_.now() + grace);
        for (Conversation* conversation : connected()) {
            conversation->dialect().onQuiescing();
        }
    }
}

std::vector<Conversation*> Quiescence::connected() const {
    std::vector<Conversation*> found;
    for (const auto& [number, socket] : sockets_) {
        for (const auto& [conversationNumber, conversation] : socket->conversations()) {
            if (conversation->isConnected()) {
                found.push_back(conversation.get());
            }
        }
    }
    return found;
}

std::vector<ClientSocket*> Quiescence::idleSockets() const {
    // A JMS connection fails when any of its sockets closes, so one busy conversation keeps them all open.
    const std::vector<Conversation*> conversations = connected();
    std::set<std::string_view> busyConnections;
    for (const Conversation* conversation : conversations) {
        if (const std::string& key = conversation->session().peer().connectionKey;
            !key.empty() && conversation->needsTime()) {
            busyConnections.insert(key);
        }
    }
    std::set<const ClientSocket*> busy;
    for (const Conversation* conversation : conversations) {
        if (busyConnections.contains(conversation->session().peer().connectionKey) || conversation->needsTime()) {
            busy.insert(&conversation->socket());
        }
    }
    std::vector<ClientSocket*> idle;
    for (const auto& [number, socket] : sockets_) {
        if (!busy.contains(socket.get())) {
            idle.push_back(socket.get());
        }
    }
    return idle;
}

} // namespace orchard::server
