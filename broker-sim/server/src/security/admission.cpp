#include "security/admission.hpp"

#include "monitor/events.hpp"

namespace orchard::server {
namespace {

using core::Refusal;
using wire::Reason;

constexpr const char* loopbackOnly = "authentication has been switched off, so only clients on loopback may connect";

/// The same for every cause, so that a refusal tells an intruder nothing.
Refusal refusedLogin() {
    return {Reason::NotAuthorized, "the login was refused; the queue manager's log says why"};
}

core::Applicant factsOf(const Applicant& applicant, bool isAuthenticated) {
    return {.channel = applicant.channel,
            // To the rules, another system user on the local socket is one more client on loopback.
            .address = applicant.address.host == "local" ? "127.0.0.1" : applicant.address.host,
            .protection = applicant.protection,
            .isOwner = applicant.isOwner,
            .claimedUser = applicant.credentials ? applicant.credentials->user : applicant.assertedUser,
            .isAuthenticated = isAuthenticated,
            .queueManager = applicant.queueManager};
}

} // namespace

Admission::Admission(core::QueueManager& manager, EventLoop& loop, const ServerOptions& options)
    : manager_(manager), loop_(loop), options_(options), certificates_(manager), passwords_(loop),
      delay_(loop.alarms(), [this] { answerDelayed(); }) {
    manager.authorizer().setAuthority(&manager.security());
}

bool Admission::needsTls(const net::Address& address) const {
    return !net::isLoopback(address) && !options_.insecure;
}

bool Admission::isExposed(const net::Address& address) const {
    return needsTls(address) && !manager_.admissionRules().isAuthenticationOn();
}

void Admission::requireMayListen(const net::Address& address) const {
    if (isExposed(address)) {
        throw Refusal(Reason::NotAuthorized,
                      "{} is not a loopback address, and nobody would be asked to log in; switch authentication on "
                      "with ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS), or start with --insecure",
                      address.host);
    }
    if (needsTls(address) && manager_.objects().queueManager().text(Attr::SSLKEYR).empty()) {
        manager_.env().warn("no client beyond loopback can use {}, because a login needs TLS there; name a "
                            "certificate's folder with ALTER QMGR SSLKEYR, or start with --insecure",
                            address.toString());
    }
}

std::optional<wire::Status> Admission::obstacleToLogin(const Applicant& applicant) const {
    if (applicant.protection || !needsTls(applicant.address)) {
        return std::nullopt;
    }
    if (isExposed(applicant.address)) {
        return {{wire::StatusCode::Security, loopbackOnly}};
    }
    return {{wire::StatusCode::CipherSpec,
             fmt::format("queue manager {} requires TLS beyond loopback, so that no password travels in plain text; "
                         "set SSLCAFILE or SSLCIPHERSUITE, or start it with --insecure",
                         manager_.name())}};
}

std::optional<wire::Status> Admission::obstacleTo(const core::Definition& channel, const Applicant& applicant) try {
    if (!applicant.isOwner) {
        core::requireProtection(channel, applicant.protection);
    }
    return std::nullopt;
} catch (const Refusal& refusal) {
    using wire::StatusCode;
    return {{refusal.reason() == Reason::SslPeerNameError         ? StatusCode::PeerName
             : refusal.reason() == Reason::UnsupportedCipherSuite ? StatusCode::CipherSpec
                                                                  : StatusCode::ClientCertificate,
             refusal.what()}};
}

void Admission::admit(const Applicant& applicant, const Callback& then) {
    if (isExposed(applicant.address)) {
        refuse(applicant, loopbackOnly, then);
    } else if (applicant.credentials && !applicant.credentials->user.empty() &&
               manager_.admissionRules().checksPassword(factsOf(applicant, false))) {
        checkPassword(applicant, then);
    } else {
        decide(applicant, false, then);
    }
}

std::string Admission::hashOf(const std::string& user) const {
    const core::Definition* known = manager_.security().findUser(user);
    return std::string(known != nullptr ? known->state.rare->passwordHash : "");
}

void Admission::checkPassword(const Applicant& applicant, const Callback& then) {
    const std::string hash = hashOf(applicant.credentials->user);
    const bool isTaken = passwords_.check(*applicant.credentials, hash, [this, applicant, then, hash](bool isRight) {
        const std::string& user = applicant.credentials->user;
        if (hash != hashOf(user)) { // changed meanwhile
            admit(applicant, then);
        } else if (isRight) {
            decide(applicant, true, then);
        } else if (manager_.security().findUser(user) == nullptr) {
            refuse(applicant, "there is no such user", then);
        } else {
            refuse(applicant, hash.empty() ? "the user has no password" : "the password is wrong", then);
        }
    });
    if (!isTaken) {
        then(Refusal(Reason::ChannelNotAvailable, "too many logins are waiting; try again"));
    }
}

void Admission::decide(const Applicant& applicant, bool isAuthenticated, const Callback& then) {
    core::Principal principal;
    try {
        principal = manager_.admissionRules().admit(factsOf(applicant, isAuthenticated));
    } catch (const Refusal& refusal) {
        return refuse(applicant, refusal.what(), then);
    }
    try {
        manager_.authorizer().require(principal, core::Right::Connect, core::ObjectKind::QueueManager, manager_.name());
    } catch (const Refusal& denial) {
        // Only a user who has logged in is told what is lacking.
        const Callback tell = [then, denial](const Verdict&) { then(denial); };
        return refuse(applicant, denial.what(), isAuthenticated ? tell : then);
    }
    then(principal);
}

void Admission::refuse(const Applicant& applicant, const std::string& why, const Callback& then) {
    constexpr std::size_t longestNameShown = 64;
    const std::string who = applicant.credentials            ? fmt::format("the login of '{}'",
                                                                           applicant.credentials->user.substr(0, longestNameShown))
                            : applicant.queueManager.empty() ? "a client without a login"
                                                             : "queue manager " + applicant.queueManager;
    manager_.env().warn("refused {} from {} on {}: {}", who, applicant.address.toString(), applicant.channel, why);
    raiseConnectRefused(manager_.events(), applicant, why);
    // The delay is against guessing, and without a password there is no guess.
    const std::int64_t seconds = applicant.credentials ? manager_.admissionRules().failedLoginDelay() : 0;
    if (seconds == 0) {
        then(refusedLogin());
    } else {
        delayed_.emplace(loop_.now() + seconds * 1000, then);
        delay_.set(delayed_.begin()->first);
    }
}

void Admission::answerDelayed() {
    while (!delayed_.empty() && delayed_.begin()->first <= loop_.now()) {
        delayed_.extract(delayed_.begin()).mapped()(refusedLogin());
    }
    if (!delayed_.empty()) {
        delay_.set(delayed_.begin()->first);
    }
}

} // namespace orchard::server
