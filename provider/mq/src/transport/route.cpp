#include "transport/route.hpp"

#include "transport/common.hpp"

#include <api/ccdt.hpp>

#include <algorithm>

namespace orchard::mq {
namespace {

using api::Property;
using api::ReconnectOption;

Route commonPart(const api::Settings& factory) {
    Route route{.queueManager = factory.text(Property::QManager),
                .channel = factory.text(Property::Channel),
                .localAddress = factory.text(Property::LocalAddress),
                .compression = factory.words(Property::CompMsg)};
    if (route.queueManager.starts_with('*')) {
        route.queueManager.clear();
    }
    if (!factory.flag(Property::ShareConvAllowed)) {
        route.conversations = 1;
    }
    if (const auto asked = factory.choice<ReconnectOption>(Property::ClientReconnectOptions);
        asked != ReconnectOption::AsDefined) {
        route.reconnect = asked;
    }
    return route;
}

/// What the factory sets itself wins over the table.
Route withChannel(Route route, const api::CcdtChannel& channel, const api::Settings& factory) {
    route.channel = channel.name;
    route.cipherSpecification = channel.cipherSpecification;
    route.peerName = channel.certificatePeerName;
    if (channel.heartbeatSeconds.value_or(0) > 0) {
        route.heartbeatSeconds = *channel.heartbeatSeconds;
    }
    if (channel.maximumMessageLength.value_or(0) > 0) {
        route.maxMessage = std::min(*channel.maximumMessageLength, longestMessage);
    }
    if (channel.sharingConversations && factory.flag(Property::ShareConvAllowed)) {
        route.conversations = std::max(*channel.sharingConversations, 1);
    }
    if (!factory.isSet(Property::LocalAddress)) {
        route.localAddress = channel.localAddress;
    }
    if (!factory.isSet(Property::CompMsg)) {
        route.compression = channel.messageCompression;
    }
    if (factory.choice<ReconnectOption>(Property::ClientReconnectOptions) == ReconnectOption::AsDefined &&
        channel.reconnect.value_or(ReconnectOption::AsDefined) != ReconnectOption::AsDefined) {
        route.reconnect = *channel.reconnect;
    }
    return route;
}

void addEach(std::vector<Route>& routes, Route route, const std::vector<api::Endpoint>& endpoints) {
    for (const api::Endpoint& endpoint : endpoints) {
        route.address = net::Address{endpoint.host, static_cast<std::uint16_t>(endpoint.port)};
        routes.push_back(route);
    }
}

bool setsAny(const api::Settings& factory, std::initializer_list<Property> properties) {
    return std::ranges::any_of(properties, [&](Property property) { return factory.isSet(property); });
}

} // namespace

std::vector<Route> planRoutes(const api::Settings& factory) {
    const Route common = commonPart(factory);
    const bool chosen = factory.isSet(Property::Transport);
    const bool onlyLocal = chosen && factory.choice<api::Transport>(Property::Transport) == api::Transport::Bind;
    std::vector<Route> routes;
    if (factory.isSet(Property::CcdtUrl)) {
        const std::string url = factory.text(Property::CcdtUrl);
        for (const auto& channel : api::chooseChannels(api::loadCcdt(url), factory.text(Property::QManager))) {
            if (onlyLocal) {
                return {withChannel(common, channel, factory)};
            }
            addEach(routes, withChannel(common, channel, factory), channel.endpoints);
        }
        if (routes.empty()) {
            fail(Reason::ClientConnError, "no channel for this queue manager in {} has an address", url);
        }
        return routes;
    }
    // The local socket has no TLS, so a factory with TLS settings gets it only if TRANSPORT asks for it.
    const bool wantsTcp = setsAny(factory, {Property::HostName, Property::Port, Property::ConnectionNameList,
                                            Property::SslCaFile, Property::SslCertFile, Property::SslKeyFile,
                                            Property::SslKeyPassword, Property::SslCipherSuite, Property::SslPeerName});
    if (onlyLocal || (!chosen && !wantsTcp)) {
        routes.push_back(common);
    }
    if (!onlyLocal) {
        addEach(routes, common, factory.endpoints());
    }
    return routes;
}

} // namespace orchard::mq
