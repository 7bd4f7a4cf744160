#pragma once

#include "core/messages/filter.hpp"
#include "core/security/authorizer.hpp"
#include "core/topics/subscriptions.hpp"

namespace orchard::core {

struct Replayed {
    std::size_t sent = 0;
    /// Those that match but cannot go back now, and the cause for the first of them.
    std::size_t left = 0;
    std::string obstacle;
};

/// What administrators do to the messages of a queue. Methods throw Refusal.
class MessageCommands {
public:
    MessageCommands(Environment& env, Queues& queues, const Resolver& resolver, const Subscriptions& subscriptions,
                    const Authorizer& authorizer)
        : env_(env), queues_(queues), resolver_(resolver), subscriptions_(subscriptions), authorizer_(authorizer) {}

    /// CLEAR QLOCAL. Refused while consumers hold messages or puts are uncommitted. Returns how many went.
    std::size_t clear(const Principal& principal, std::string_view queue);
    /// Moves the ready and resting messages that match, unchanged and all or none. Returns their number.
    std::size_t move(const Principal& principal, std::string_view from, std::string_view to, const Filter& filter);
    /// Sends the set-aside messages that match back to where each came from.
    Replayed replay(const Principal& principal, Queue& queue, const Filter& filter);

private:
    Environment& env_;
    Queues& queues_;
    const Resolver& resolver_;
    const Subscriptions& subscriptions_;
    const Authorizer& authorizer_;
};

} // namespace orchard::core
