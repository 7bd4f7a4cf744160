#include "server/annex.hpp"

#include "engine.hpp"

namespace orchard::server {

using core::Refusal;
using wire::Reason;

Annex::Annex(Server& server, std::string channel) : engine_(*server.engine_), channel_(std::move(channel)) {}

core::QueueManager& Annex::manager() const {
    return engine_.manager();
}

admin::Administrator& Annex::administrator() const {
    return engine_.administrator();
}

network::Network& Annex::network() const {
    return engine_.network();
}

bool Annex::isQuiescing() const {
    return engine_.isQuiescing();
}

bool Annex::isChannelStopped(std::string_view channel) const {
    return engine_.isChannelStopped(channel);
}

std::size_t Annex::instancesOf(const std::string& channel) const {
    return engine_.instancesOf(channel);
}

void Annex::requireMayListen(const net::Address& address) const {
    engine_.admission().requireMayListen(address);
}

std::optional<net::TlsContext> Annex::tlsContext() const {
    try {
        return engine_.admission().certificates().context();
    } catch (const net::TlsError& error) {
        engine_.log(core::Severity::Warning, "no TLS on " + channel_ + ": " + error.what());
        return std::nullopt;
    }
}

void Annex::requireOpenTo(const Visitor& visitor) const {
    if (engine_.admission().isExposed(visitor.address)) {
        throw Refusal(Reason::NotAuthorized, "authentication is off, so only clients on loopback may connect");
    }
    if (!visitor.protection && engine_.admission().needsTls(visitor.address)) {
        throw Refusal(Reason::NotAuthorized, "this port requires TLS beyond loopback, so that no password travels in "
                                             "plain text; use https, or start the queue manager with --insecure");
    }
    if (isChannelStopped(channel_)) {
        throw Refusal(Reason::ChannelNotAvailable, "channel " + channel_ + " is stopped");
    }
    if (const core::Definition* channel = manager().objects().find(core::ObjectKind::Channel, channel_)) {
        core::requireProtection(*channel, visitor.protection);
    }
}

core::Applicant Annex::factsOf(const Visitor& visitor, const std::string& user) const {
    return {
        .channel = channel_, .address = visitor.address.host, .protection = visitor.protection, .claimedUser = user};
}

LoginProof Annex::proofFor(const std::string& user) const {
    return {user, engine_.admission().hashOf(user)};
}

void Annex::admit(const Visitor& visitor, const std::optional<wire::Credentials>& credentials,
                  const std::function<void(Outcome)>& then) const {
    const std::string user = credentials ? credentials->user : "";
    const bool isChecked = !user.empty() && core::checksPassword(manager(), factsOf(visitor, user));
    const Applicant applicant{
        .channel = channel_, .address = visitor.address, .protection = visitor.protection, .credentials = credentials};
    engine_.admission().admit(applicant, [this, user, isChecked, then](const Verdict& verdict) {
        if (const auto* principal = std::get_if<core::Principal>(&verdict)) {
            then(Admitted{*principal, isChecked ? std::optional(proofFor(user)) : std::nullopt});
        } else {
            then(std::get<Refusal>(verdict));
        }
    });
}

core::Principal Annex::readmit(const Visitor& visitor, const LoginProof& proof) const {
    if (proof.passwordHash.empty() || proofFor(proof.user).passwordHash != proof.passwordHash) {
        throw Refusal(Reason::NotAuthorized, "the user has been removed, or has a new password");
    }
    core::Applicant facts = factsOf(visitor, proof.user);
    facts.isAuthenticated = core::checksPassword(manager(), facts);
    core::Principal principal = core::admit(manager(), facts);
    manager().authorize(principal, core::Right::Connect, core::ObjectKind::QueueManager, manager().name());
    return principal;
}

} // namespace orchard::server
