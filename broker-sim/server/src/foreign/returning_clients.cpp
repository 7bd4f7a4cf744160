#include "foreign/returning_clients.hpp"

#include "clients/conversation.hpp"

namespace orchard::server {

void ReturningClients::add(Conversation& conversation, const wire::Id& formerId) {
    conversations_.emplace(conversation.session().id().view(), &conversation);
    const Conversation* former = api::valueIn(conversations_, formerId.view());
    if (former == nullptr || &former->socket() == &conversation.socket()) {
        return;
    }
    const core::Peer &before = former->session().peer(), &now = conversation.session().peer();
    if (before.principal.user == now.principal.user && before.processId == now.processId &&
        before.application == now.application) {
        ClientSocket& socket = former->socket();
        socket.protocol().close({wire::StatusCode::ChannelUnavailable, "the client has connected again"});
        // At once, so that what they hold is free.
        for (const auto& [number, each] : socket.conversations()) {
            each->disconnect(core::Ending::Stopped);
        }
    }
}

} // namespace orchard::server
