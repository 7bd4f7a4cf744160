#pragma once

#include "core/security/admission_rules.hpp"
#include "net/address.hpp"
#include "wire/handshake.hpp"

namespace orchard::server {

/// What is known of a client when it asks to connect.
struct Applicant {
    std::string channel;
    net::Address address;
    /// It came by the local socket, and runs as the same system user as the queue manager.
    bool isOwner = false;
    std::optional<core::Protection> protection;
    /// The operating-system user that the client claims to be.
    std::string assertedUser;
    std::optional<wire::Credentials> credentials;
    /// The name that it gives, if it is a queue manager.
    std::string queueManager = {};
    /// These two are known once it has called MQCONN.
    std::string application = {};
    std::int32_t applicationType = 0;
};

} // namespace orchard::server
