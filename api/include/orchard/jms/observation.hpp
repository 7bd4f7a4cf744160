#pragma once

#include <orchard/jms/listeners.hpp>

namespace orchard::jms {

/// Totals for one connection and all its sessions.
struct ConnectionCounters {
    /// Sends that have returned, and those that have thrown or have failed later.
    std::uint64_t sent = 0;
    std::uint64_t sendFailures = 0;
    /// Messages given to the program, and those of them that were flagged as redelivered.
    std::uint64_t received = 0;
    std::uint64_t redelivered = 0;
    /// Exceptions that have left a message listener, or a handler of handleNext().
    std::uint64_t handlerFailures = 0;
    /// How often the link to the broker has broken, and how often it has come back.
    std::uint64_t losses = 0;
    std::uint64_t reconnections = 0;
};

/// Does what a hook stands around. The hook must call it once, on its own thread, before it returns.
using Proceed = std::function<void()>;

/// Code that runs around a connection's work, as for tracing. A hook cannot hide an exception of `proceed`.
struct Hooks {
    /// Around each send, on the sender's thread. The message's properties can be set, even if it was received.
    Callback<Message&, const Destination&, const Proceed&> aroundSend{};
    /// Around each call of a message listener, or of a handler of handleNext().
    Callback<Message&, const Proceed&> aroundHandling{};
};

} // namespace orchard::jms
