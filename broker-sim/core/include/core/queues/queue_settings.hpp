#pragma once

#include "core/messages/message.hpp"
#include "core/objects/definition.hpp"
#include "wire/set_aside.hpp"

namespace orchard::core {

/// The attributes of a local queue that are read for every message.
struct QueueSettings {
    std::size_t maxDepth = 0;
    std::size_t maxLength = 0;
    bool canPut = true;
    bool canGet = true;
    bool byPriority = true;
    /// Lives in memory only, and so do its messages.
    bool temporary = false;
    bool persistentByDefault = false;
    /// NPMCLASS(HIGH), STREAMQ and TRIGGER.
    bool storesAll = false;
    bool streams = false;
    bool triggers = false;
    std::int32_t defaultPriority = 0;
    std::int64_t backoutThreshold = 0;
    /// CAPEXPRY, or 0.
    Millis longestLife = 0;
    /// Set on the queue that a replaced subscription has left. It holds for every message there.
    std::shared_ptr<const wire::SetAside> aside;

    static QueueSettings of(const Definition& queue);
    /// Whether a put does no more than add the message as it is.
    bool isPlain() const { return !storesAll && !streams && !triggers && longestLife == 0; }
    /// Applies CAPEXPRY and NPMCLASS to a message that is for this queue alone.
    void imposeOn(Message& message, Millis now) const {
        message.limitLife(longestLife, now);
        message.persistent = message.persistent || storesAll;
    }
};

} // namespace orchard::core
