#pragma once

#include "core/base/alarm.hpp"
#include "wire/structures.hpp"

#include <fmt/core.h>

namespace orchard::core {

/// On whose behalf an operation is made.
struct Principal {
    std::string user;
    /// The queue manager itself, or whoever started it.
    bool isSystem = false;
    /// It connected while authentication was off, so it may do everything and its name is unchecked.
    bool isUnrestricted = false;
};

/// The user of a client that has not logged in.
constexpr std::string_view anonymousUser = "nobody";

/// What has gone over one socket.
struct SocketTraffic {
    std::uint64_t calls = 0;
    std::uint64_t segmentsReceived = 0;
    std::uint64_t bytesReceived = 0;
    std::uint64_t writes = 0;
    std::uint64_t bytesSent = 0;
    std::size_t mostConversations = 0;
};

/// Tells a client that is busy from one that is gone.
class Liveness {
public:
    virtual ~Liveness() = default;
    virtual Millis heardAt() const = 0;
    /// Asks the client for a sign of life. False if its protocol has no such question.
    virtual bool ping() = 0;
    virtual SocketTraffic traffic() const { return {}; }
};

/// Who is at the other end of a session.
struct Peer {
    Principal principal;
    std::string application;
    std::int32_t applicationType = 0;
    std::string channel;
    /// As `host(port)`.
    std::string address;
    std::int64_t processId = 0;
    /// Sessions with one number share a socket, which is one instance of the channel.
    std::uint64_t socketNumber = 0;
    /// Null unless it has a socket. It may be used only until the session has ended.
    Liveness* liveness = nullptr;
    /// These two are known for Orchard's client only.
    std::string clientId;
    std::string connectionKey;
    /// The session's connection id, which the session sets.
    wire::Id id;

    bool isOrchardClient() const { return !connectionKey.empty(); }
    /// Application, user, process and address, for messages.
    std::string describe() const {
        return fmt::format("'{}' (user {}, process {}, at {})", application, principal.user, processId, address);
    }
};

} // namespace orchard::core
