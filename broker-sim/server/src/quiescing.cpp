// The half of Engine that lets clients finish before it stops.

#include "conversation.hpp"

namespace orchard::server {

void Engine::quiesce() {
    constexpr core::Millis grace = 5000;
    if (std::exchange(quiescing_, true)) {
        return;
    }
    listeners_.stopAll();
    graceEnd_.set(loop_.now() + grace);
    for (const auto& [number, link] : links_) {
        for (const auto& [conversationNumber, conversation] : link->conversations()) {
            if (conversation->isConnected()) {
                conversation->dialect().onQuiescing();
            }
        }
    }
}

void Engine::dismissIdleLinks() {
    // The sockets of one JMS connection fail together, so they stay together.
    std::set<const Link*> busyLinks;
    std::set<std::string_view> busyConnections;
    const auto forEachConnected = [this](auto visit) {
        for (const auto& [number, link] : links_) {
            for (const auto& [conversationNumber, conversation] : link->conversations()) {
                if (conversation->isConnected()) {
                    visit(*conversation, conversation->session().peer().connectionKey);
                }
            }
        }
    };
    forEachConnected([&](const Conversation& conversation, const std::string& key) {
        if (conversation.needsTime()) {
            busyLinks.insert(&conversation.link());
            busyConnections.insert(key);
        }
    });
    forEachConnected([&](const Conversation& conversation, const std::string& key) {
        if (!key.empty() && busyConnections.contains(key)) {
            busyLinks.insert(&conversation.link());
        }
    });
    for (const auto& [number, link] : links_) {
        if (!busyLinks.contains(link.get())) {
            dismiss(*link);
        }
    }
}

void Engine::dismiss(Link& link) const {
    link.close({wire::StatusCode::QueueManagerEnding, "queue manager " + manager_.name() + " is stopping"});
}

} // namespace orchard::server
