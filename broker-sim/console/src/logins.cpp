#include "logins.hpp"

#include <server/crypto.hpp>

#include <QByteArray>

#include <algorithm>

namespace orchard::console {
namespace {

using std::chrono::steady_clock;

constexpr std::size_t mostLogins = 1000;
constexpr std::chrono::hours lifeOfLogin{12};

server::GatewayClient clientOf(const http::Request& request) {
    server::GatewayClient client{request.peer, std::nullopt};
    if (const std::optional<net::TlsFacts>& tls = request.tls) {
        client.protection = {tls->version, tls->suite, tls->subject, tls->issuer};
    }
    return client;
}

/// What follows the scheme, if the Authorization header has that one.
std::optional<std::string_view> authorization(const http::Request& request, std::string_view scheme) {
    const std::string_view header = request.header("AUTHORIZATION");
    return api::startsWithIgnoringCase(header, scheme) ? std::optional(api::trimmed(header.substr(scheme.size())))
                                                       : std::nullopt;
}

wire::Credentials basicCredentials(std::string_view base64) {
    const std::string pair =
        QByteArray::fromBase64(QByteArray::fromStdString(std::string(base64)), QByteArray::AbortOnBase64DecodingErrors)
            .toStdString();
    const std::size_t colon = pair.find(':');
    if (colon == std::string::npos) {
        throw http::Error(http::Unauthorized, "Basic authorization is user:password in base64");
    }
    return {pair.substr(0, colon), pair.substr(colon + 1)};
}

} // namespace

std::string newSecret() {
    return wire::toHex(server::randomBytes(16));
}

void Logins::requireOpenTo(const http::Request& request) try {
    engine_.run([&] { engine_.gateway().requireOpenTo(clientOf(request)); });
} catch (const core::Refusal& refusal) {
    const bool lacksTls = refusal.reason() == wire::Reason::UnsupportedCipherSuite && !request.tls;
    throw http::Error(http::Forbidden,
                      lacksTls ? fmt::format("channel {} requires TLS; use https", engine_.gateway().channel())
                               : refusal.what());
}

core::Principal Logins::identify(const http::Request& request) {
    if (const auto token = authorization(request, "Bearer ")) {
        return readmit(request, *token);
    }
    if (const auto base64 = authorization(request, "Basic ")) {
        return admit(request, basicCredentials(*base64)).principal;
    }
    if (request.headers.contains("AUTHORIZATION")) {
        throw http::Error(http::Unauthorized, "Authorization must be Basic or Bearer");
    }
    return admit(request, std::nullopt).principal;
}

server::Admitted Logins::admit(const http::Request& request, const std::optional<wire::Credentials>& credentials) {
    auto outcome = engine_.await<server::Gateway::Outcome>(
        [&](const auto& then) { engine_.gateway().admit(clientOf(request), credentials, then); });
    if (const auto* refusal = std::get_if<core::Refusal>(&outcome)) {
        throw http::Error(refusal->reason() == wire::Reason::NotAuthorized ? http::Unauthorized : http::Unavailable,
                          refusal->what());
    }
    return std::get<server::Admitted>(std::move(outcome));
}

core::Principal Logins::readmit(const http::Request& request, std::string_view token) {
    std::optional<core::Principal> principal;
    engine_.run([&] {
        const auto login = logins_.find(token);
        if (login == logins_.end() || login->second.end <= steady_clock::now()) {
            return;
        }
        try {
            principal = engine_.gateway().readmit(clientOf(request), login->second.proof);
        } catch (const core::Refusal& refusal) {
            engine_.manager().env().warn("ended the console login of '{}': {}", login->second.proof.user,
                                         refusal.what());
            logins_.erase(login);
        }
    });
    if (!principal) {
        throw http::Error(http::Unauthorized, "the login has ended; log in again");
    }
    return *principal;
}

std::string Logins::logIn(const http::Request& request, const wire::Credentials& credentials) {
    const std::optional<server::LoginProof> proof = admit(request, credentials).proof;
    if (!proof) {
        return {};
    }
    std::string token = newSecret();
    engine_.run([&] {
        if (logins_.size() >= mostLogins) {
            // Whoever logs in too often loses their own logins first.
            logins_.erase(std::ranges::min_element(logins_, {}, [&](const auto& each) {
                return std::pair(each.second.proof.user != proof->user, each.second.end);
            }));
        }
        logins_[token] = {*proof, steady_clock::now() + lifeOfLogin};
    });
    return token;
}

void Logins::logOut(const http::Request& request) {
    engine_.run([&] { logins_.erase(std::string(authorization(request, "Bearer ").value_or(""))); });
}

} // namespace orchard::console
