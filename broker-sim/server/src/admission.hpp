#pragma once

#include "core/authority.hpp"
#include "core/refusal.hpp"
#include "net/address.hpp"
#include "wire/handshake.hpp"

#include <functional>
#include <variant>

namespace orchard::server {

class Engine;

/// What is known of a client when it asks to connect.
struct Applicant {
    std::string channel;
    net::Address address;
    /// The operating-system user, on the client's word.
    std::string assertedUser;
    std::optional<wire::Credentials> credentials;
};

using Verdict = std::variant<core::Principal, core::Refusal>;

/// Decides who may connect, and as whom.
class Admission {
public:
    explicit Admission(Engine& engine) : engine_(engine) {}

    /// Throws core::Refusal if anybody on the network could come in unchecked at this address.
    void requireMayListen(const net::Address& address) const;
    /// Calls `then` on the event loop, at once or later.
    void admit(const Applicant& applicant, const std::function<void(const Verdict&)>& then);

private:
    Engine& engine_;
};

} // namespace orchard::server
