#pragma once

#include "core/base/environment.hpp"
#include "core/objects/system_objects.hpp"
#include "wire/pcf.hpp"

namespace orchard::core {

struct Event {
    /// Any kind of queue: local, remote, or an alias of a queue or topic.
    std::string queue;
    std::int32_t command = 0;
    std::int32_t reason = 0;
    /// The queue manager's name is put in front of them.
    std::vector<wire::pcf::Parameter> parameters;
};

/// The queue manager's attributes that switch events on.
struct EventSwitches {
    bool authority = false;
    bool inhibit = false;
    bool local = false;
    bool remote = false;
    bool startStop = false;
    bool performance = false;
    bool channelRoutine = false;
    bool channelExceptions = false;
    bool tls = false;
    bool commands = false;
    bool displayCommands = false;
};

/// Event messages on their way to their queues. They are put at the next dispatch, so one can be raised in the middle
/// of an operation, and is sent even if that operation fails.
class Events {
public:
    /// All are off while events are being put, so that no event causes another.
    EventSwitches enabled() const { return isDelivering_ ? EventSwitches() : switches_; }
    void follow(const Definition& queueManager);

    /// The caller checks the switch.
    void raise(Event event);

    bool isWaiting() const { return !waiting_.empty(); }
    /// Passes each to `put`. One for which that throws Refusal is counted, logged and dropped.
    void deliver(Environment& env, const std::function<void(Event&)>& put);

private:
    EventSwitches switches_;
    std::vector<Event> waiting_;
    std::uint64_t overflow_ = 0;
    bool isDelivering_ = false;
};

} // namespace orchard::core
