#pragma once

#include "core/security/admission_rules.hpp"
#include "net/tls.hpp"
#include "server/server.hpp"
#include "wire/handshake.hpp"

#include <variant>

namespace orchard::server {

/// A client of a gateway's port.
struct GatewayClient {
    net::Address address;
    std::optional<core::Protection> protection;
};

/// Records that a user gave the right password. It is valid until that password changes.
struct LoginProof {
    std::string user;
    std::string passwordHash;
};

struct Admitted {
    core::Principal principal;
    /// Empty unless a password was checked.
    std::optional<LoginProof> proof;
};

/// Lets a service with its own port and protocol, such as the web console, reach the queue manager. Its clients pass
/// the same checks as those of `channel`, which need not be defined.
/// Methods are for the server's thread, and throw core::Refusal.
class Gateway {
public:
    using Outcome = std::variant<Admitted, core::Refusal>;

    Gateway(Server& server, std::string channel);

    const std::string& channel() const { return channel_; }
    core::QueueManager& manager() const;
    admin::Administrator& administrator() const;
    network::Network& network() const;
    bool isQuiescing() const;
    /// Safe from any thread.
    bool isInDatabase() const;
    bool isChannelStopped(std::string_view channel) const;
    std::size_t instancesOf(const std::string& channel) const;

    void requireMayListen(const net::Address& address) const;
    /// Empty if the queue manager has no certificate that it can use.
    std::optional<net::TlsContext> tlsContext() const;

    /// What can be checked before a password is sent: the address, the channel's state and its demands on TLS.
    void requireOpenTo(const GatewayClient& client) const;
    /// Calls `then` at once or later.
    void admit(const GatewayClient& client, const std::optional<wire::Credentials>& credentials,
               const std::function<void(Outcome)>& then) const;
    /// Checks an earlier login against the current password and rules.
    core::Principal readmit(const GatewayClient& client, const LoginProof& proof) const;

private:
    core::Applicant factsOf(const GatewayClient& client, const std::string& user) const;
    LoginProof proofFor(const std::string& user) const;

    Engine& engine_;
    std::string channel_;
};

} // namespace orchard::server
