#pragma once

#include "engine_calls.hpp"
#include "http/exchange.hpp"

#include <core/sessions/session.hpp>

#include <nlohmann/json.hpp>

namespace orchard::console {

using Json = nlohmann::json;

class History;
class Logins;
class Taps;

/// The JSON object of a POST, or the query of a GET. Throws http::Error.
Json argumentsOf(const http::Request& request);

/// One request for an operation, and all that it may work on.
struct Call {
    EngineCalls& engine;
    Logins& logins;
    Taps& taps;
    const History& history;
    const http::Request& request;
    Json arguments;
    core::Principal principal;

    // These throw http::Error for an argument that is of another type, or required and absent.
    std::optional<std::string> optionalText(const char* name) const;
    std::string text(const char* name) const;
    std::int64_t number(const char* name, std::int64_t otherwise, std::int64_t most) const;
    bool flag(const char* name) const;
    /// The first is the default.
    std::string choice(const char* name, const std::vector<std::string>& choices) const;

    // These are for the queue manager's thread.
    core::QueueManager& manager() const { return engine.manager(); }
    void authorize(core::Right right, core::ObjectKind kind, std::string_view name) const {
        manager().authorizer().require(principal, right, kind, name);
    }
    void authorizeDisplayOfManager() const {
        authorize(core::Right::Display, core::ObjectKind::QueueManager, manager().name());
    }
    /// Identifies the caller, for opening a core::Session.
    core::Peer peer() const;
};

} // namespace orchard::console
