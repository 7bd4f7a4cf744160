#pragma once

#include "core/security/security.hpp"

namespace orchard::core {

/// A TLS connection's version, cipher suite and verified client certificate, if it had one.
struct Protection {
    int version = 0;
    std::string suite;
    std::string subject;
    std::string issuer;
};

/// What is known about a client that asks to connect.
struct Applicant {
    std::string channel;
    /// Numeric.
    std::string address;
    std::optional<Protection> protection;
    /// It came by the local socket, and runs as the same system user as the queue manager. It could as well edit
    /// the data folder, so no channel rule or attribute applies to it.
    bool isOwner = false;
    /// The name that it gives, which may be anything.
    std::string claimedUser;
    /// Whether it gave that user's password.
    bool isAuthenticated = false;
    /// The name that it gives, if it is a queue manager. Those never log in: TLS and CHLAUTH tell who they are.
    std::string queueManager = {};
};

/// Who may connect, and as whom: CONNAUTH, CHLAUTH and MCAUSER. The server compares the passwords.
class AdmissionRules {
public:
    AdmissionRules(const Environment& env, const Objects& objects, const Security& security)
        : env_(env), objects_(objects), security_(security) {}

    /// Whether CONNAUTH is in force, so that strangers have no authority and passwords are checked.
    bool isAuthenticationOn() const;
    /// Whether a password that this applicant gives has to be right. If not, it is ignored.
    bool checksPassword(const Applicant& applicant) const;
    /// FAILDLAY, in seconds.
    std::int64_t failedLoginDelay() const;
    /// Throws Refusal, with a text for the log alone.
    Principal admit(const Applicant& applicant) const;

private:
    const Environment& env_;
    const Objects& objects_;
    const Security& security_;
};

/// Throws Refusal, with a text that the client may see, unless the channel's TLS demands are met.
void requireProtection(const Definition& channel, const std::optional<Protection>& protection);

} // namespace orchard::core
