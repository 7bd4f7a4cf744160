#pragma once

#include "security/applicant.hpp"
#include "security/certificates.hpp"
#include "security/password_checker.hpp"
#include "server/server.hpp"

#include <functional>
#include <variant>

namespace orchard::server {

using Verdict = std::variant<core::Principal, core::Refusal>;

/// Decides who may connect, and as whom. The rules are the core's; the passwords, files and delays are here.
class Admission {
public:
    using Callback = std::function<void(const Verdict&)>;

    /// Also switches on the core's authority checks.
    Admission(core::QueueManager& manager, EventLoop& loop, const ServerOptions& options);

    Certificates& certificates() { return certificates_; }

    /// Throws core::Refusal if anybody on the network could come in unchecked at this address.
    void requireMayListen(const net::Address& address) const;
    /// Why a socket may not use the channel. It is asked before the client has sent a password.
    static std::optional<wire::Status> obstacleTo(const core::Definition& channel, const Applicant& applicant);
    /// Why a client may not go on to log in from where it is. It, too, is asked before a password is sent.
    std::optional<wire::Status> obstacleToLogin(const Applicant& applicant) const;
    /// Calls `then` on the event loop, at once or later.
    void admit(const Applicant& applicant, const Callback& then);
    /// Whether the address is beyond loopback while nobody is asked to log in.
    bool isExposed(const net::Address& address) const;
    /// Whether a password from this address would cross a network, and so must not come in plain text.
    bool needsTls(const net::Address& address) const;
    /// Empty for a user who is unknown or has no password.
    std::string hashOf(const std::string& user) const;

private:
    void checkPassword(const Applicant& applicant, const Callback& then);
    void decide(const Applicant& applicant, bool isAuthenticated, const Callback& then);
    void refuse(const Applicant& applicant, const std::string& why, const Callback& then);
    void answerDelayed();

    core::QueueManager& manager_;
    EventLoop& loop_;
    const ServerOptions& options_;
    Certificates certificates_;
    PasswordChecker passwords_;
    /// Refusals that wait out FAILDLAY, by when they are due.
    std::multimap<core::Millis, Callback> delayed_;
    core::Alarm delay_;
};

} // namespace orchard::server
