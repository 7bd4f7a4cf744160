#pragma once

#include "core/base/peer.hpp"
#include "core/objects/events.hpp"

namespace orchard::core {

enum class Verb { Open, Close, Put, Get, Subscribe };

/// A call, and what it named.
struct Attempt {
    Verb verb = Verb::Open;
    ObjectKind kind = ObjectKind::LocalQueue;
    std::string_view name;
    std::string_view topic;
    std::int32_t options = 0;
    /// The queue manager that it was looked for on.
    std::string_view owner = {};
};

/// Counts a refused call, and raises the event that it stands for.
void reportRefusal(Counters& counters, Events& events, const Peer& peer, const Attempt& attempt,
                   const Refusal& refusal);

} // namespace orchard::core
