#pragma once

#include "core/base/environment.hpp"
#include "core/base/peer.hpp"
#include "core/base/signal.hpp"
#include "core/objects/system_objects.hpp"
#include "wire/pcf.hpp"

namespace orchard::core {

struct Event {
    /// Any kind of queue: local, remote, or an alias of a queue or topic.
    std::string queue;
    std::int32_t command = 0;
    std::int32_t reason = 0;
    /// The queue manager's name is put in front of them, except in a configuration event.
    std::vector<wire::pcf::Parameter> parameters;
    /// A change of an object is told in two messages with one CorrelId.
    std::int32_t sequence = 1;
    bool isLast = true;
    wire::Id correlationId = {};
};

class Objects;
/// Adds the fields that MQ always gives with an event of its reason, and that it lacks.
void completeFields(Event& event, const Objects& objects);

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
    bool configuration = false;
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

    /// Raises a configuration event, whatever the switch says. Either definition may be null, and both are the same
    /// for a refresh.
    void raiseConfiguration(Environment& env, const Principal& principal, const Definition* before,
                            const Definition* after);

    /// While the result lives, events say that they have this wire::pcf::origin. `message` is the command's, if any.
    [[nodiscard]] Connection stateOrigin(std::int32_t origin, const wire::Descriptor* message = nullptr);
    /// Who has caused a command or configuration event, and how.
    wire::pcf::Group contextOf(const Environment& env, const Principal& principal) const;

    bool isWaiting() const { return !waiting_.empty(); }
    /// Passes each to `put`. One for which that throws Refusal is counted, logged and dropped.
    void deliver(Environment& env, const std::function<void(Event&)>& put);

private:
    EventSwitches switches_;
    std::vector<Event> waiting_;
    std::uint64_t overflow_ = 0;
    std::optional<std::int32_t> origin_;
    const wire::Descriptor* message_ = nullptr;
    bool isDelivering_ = false;
};

} // namespace orchard::core
