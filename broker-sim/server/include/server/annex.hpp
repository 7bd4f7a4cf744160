#pragma once

#include "core/entrance.hpp"
#include "net/tls.hpp"
#include "server/server.hpp"
#include "wire/handshake.hpp"

#include <variant>

namespace orchard::server {

/// Somebody at a port that is not the queue manager's own.
struct Visitor {
    net::Address address;
    std::optional<core::Protection> protection;
};

/// That a user once gave the right password. It holds until that password changes.
struct LoginProof {
    std::string user;
    std::string passwordHash;
};

struct Admitted {
    core::Principal principal;
    /// Empty unless a password was checked.
    std::optional<LoginProof> proof;
};

/// A server's insides, for a service with sockets of its own. Its visitors pass the same checks as the clients of a
/// channel, which need not be defined. Methods are for the server's thread, and throw core::Refusal.
class Annex {
public:
    using Outcome = std::variant<Admitted, core::Refusal>;

    Annex(Server& server, std::string channel);

    const std::string& channel() const { return channel_; }
    core::QueueManager& manager() const;
    admin::Administrator& administrator() const;
    network::Network& network() const;
    bool isQuiescing() const;
    bool isChannelStopped(std::string_view channel) const;
    std::size_t instancesOf(const std::string& channel) const;

    void requireMayListen(const net::Address& address) const;
    /// Empty if the queue manager has no certificate that it can use.
    std::optional<net::TlsContext> tlsContext() const;

    /// What can be checked before a password is sent: the address, the channel's state and its demands on TLS.
    void requireOpenTo(const Visitor& visitor) const;
    /// Calls `then` at once or later.
    void admit(const Visitor& visitor, const std::optional<wire::Credentials>& credentials,
               const std::function<void(Outcome)>& then) const;
    /// Applies today's rules to an earlier login.
    core::Principal readmit(const Visitor& visitor, const LoginProof& proof) const;

private:
    core::Applicant factsOf(const Visitor& visitor, const std::string& user) const;
    LoginProof proofFor(const std::string& user) const;

    Engine& engine_;
    std::string channel_;
};

} // namespace orchard::server
