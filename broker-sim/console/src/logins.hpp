#pragma once

#include "engine_calls.hpp"
#include "http/exchange.hpp"

namespace orchard::console {

/// 32 hexadecimal digits that nobody can guess.
std::string newSecret();

/// Decides on whose behalf a request is made, anew for each one. A page logs in once and then shows a token, so that
/// it need not keep the password. Methods throw http::Error.
class Logins {
public:
    explicit Logins(EngineCalls& engine) : engine_(engine) {}

    /// The checks that need no login.
    void requireOpenTo(const http::Request& request);
    /// By the Authorization header, if there is one: Basic with a password, or Bearer with a token.
    core::Principal identify(const http::Request& request);

    /// Returns a token, which is empty if the queue manager did not check the password.
    std::string logIn(const http::Request& request, const wire::Credentials& credentials);
    void logOut(const http::Request& request);

private:
    struct Login {
        server::LoginProof proof;
        net::Deadline end;
    };

    server::Admitted admit(const http::Request& request, const std::optional<wire::Credentials>& credentials);
    core::Principal readmit(const http::Request& request, std::string_view token);

    EngineCalls& engine_;
    /// By token. Used on the queue manager's thread.
    std::map<std::string, Login, std::less<>> logins_;
};

} // namespace orchard::console
