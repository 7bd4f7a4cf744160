#pragma once

#include "core/commands/message_commands.hpp"
#include "core/queues/gradual_filling.hpp"

namespace orchard::core {

/// What a start needs to finish a move, beside the set of its messages.
struct MovePlan {
    Principal principal;
    QueueId source = 0;
    QueueId target = 0;
    /// Of the source. Later messages stay.
    std::int64_t lastSequence = 0;
    /// The sequence numbers that are left for them on the target.
    GradualFilling::Range places;
    /// How many of those that are still to move would survive a crash.
    std::size_t storedLeft = 0;

    std::string encode() const;
    static MovePlan decode(std::string_view bytes);
};

} // namespace orchard::core
