#include "server/gateway.hpp"

#include "engine.hpp"

namespace orchard::server {

using core::Refusal;
using wire::Reason;

Gateway::Gateway(Server& server, std::string channel) : engine_(*server.engine_), channel_(std::move(channel)) {}

core::QueueManager& Gateway::manager() const {
    return engine_.manager();
}

admin::Administrator& Gateway::administrator() const {
    return engine_.administrator();
}

network::Network& Gateway::network() const {
    return engine_.network();
}

bool Gateway::isQuiescing() const {
    return engine_.isQuiescing();
}

bool Gateway::isInDatabase() const {
    return engine_.options().takeoverAfter.has_value();
}

bool Gateway::isChannelStopped(std::string_view channel) const {
    return engine_.isChannelStopped(channel);
}

std::size_t Gateway::instancesOf(const std::string& channel) const {
    return engine_.clientChannels().instancesOf(channel);
}

void Gateway::requireMayListen(const net::Address& address) const {
    engine_.admission().requireMayListen(address);
}

std::optional<net::TlsContext> Gateway::tlsContext() const try {
    return engine_.admission().certificates().context();
} catch (const net::TlsError& error) {
    engine_.env().warn("no TLS on {}: {}", channel_, error.what());
    return std::nullopt;
}

void Gateway::requireOpenTo(const GatewayClient& client) const {
    if (engine_.admission().isExposed(client.address)) {
        throw Refusal(Reason::NotAuthorized, "authentication is off, so only clients on loopback may connect");
    }
    if (!client.protection && engine_.admission().needsTls(client.address)) {
        throw Refusal(Reason::NotAuthorized, "this port requires TLS beyond loopback, so that no password travels in "
                                             "plain text; use https, or start the queue manager with --insecure");
    }
    if (isChannelStopped(channel_)) {
        throw Refusal(Reason::ChannelNotAvailable, "channel {} is stopped", channel_);
    }
    if (const core::Definition* channel = manager().objects().find(core::ObjectKind::Channel, channel_)) {
        core::requireProtection(*channel, client.protection);
    }
}

core::Applicant Gateway::factsOf(const GatewayClient& client, const std::string& user) const {
    return {.channel = channel_, .address = client.address.host, .protection = client.protection, .claimedUser = user};
}

LoginProof Gateway::proofFor(const std::string& user) const {
    return {user, engine_.admission().hashOf(user)};
}

void Gateway::admit(const GatewayClient& client, const std::optional<wire::Credentials>& credentials,
                    const std::function<void(Outcome)>& then) const {
    const std::string user = credentials ? credentials->user : "";
    const bool isChecked = !user.empty() && manager().admissionRules().checksPassword(factsOf(client, user));
    const Applicant applicant{
        .channel = channel_, .address = client.address, .protection = client.protection, .credentials = credentials};
    engine_.admission().admit(applicant, [this, user, isChecked, then](const Verdict& verdict) {
        if (const auto* principal = std::get_if<core::Principal>(&verdict)) {
            then(Admitted{*principal, isChecked ? std::optional(proofFor(user)) : std::nullopt});
        } else {
            then(std::get<Refusal>(verdict));
        }
    });
}

core::Principal Gateway::readmit(const GatewayClient& client, const LoginProof& proof) const {
    if (proof.passwordHash.empty() || proofFor(proof.user).passwordHash != proof.passwordHash) {
        throw Refusal(Reason::NotAuthorized, "the user has been removed, or has a new password");
    }
    core::Applicant facts = factsOf(client, proof.user);
    facts.isAuthenticated = manager().admissionRules().checksPassword(facts);
    core::Principal principal = manager().admissionRules().admit(facts);
    manager().authorizer().require(principal, core::Right::Connect, core::ObjectKind::QueueManager, manager().name());
    return principal;
}

} // namespace orchard::server
