#pragma once

#include "core/definition.hpp"
#include "wire/pcf.hpp"

#include <memory>

namespace orchard::core {

class Queue;
class QueueManager;

namespace eventQueue {
constexpr const char *queueManager = "SYSTEM.ADMIN.QMGR.EVENT", *performance = "SYSTEM.ADMIN.PERFM.EVENT",
                     *channel = "SYSTEM.ADMIN.CHANNEL.EVENT", *publishSubscribe = "SYSTEM.ADMIN.PUBSUB.EVENT",
                     *command = "SYSTEM.ADMIN.COMMAND.EVENT";
}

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

/// Event messages on their way to their queues. They wait for the next dispatch, so one can be raised in the middle of
/// any operation, and stands whether or not that operation does.
class Events {
public:
    /// All are off while events are being put, so that no event causes another.
    EventSwitches enabled() const { return isDelivering_ ? EventSwitches() : switches_; }
    void follow(const Definition& queueManager);

    /// The caller checks the switch.
    void raise(Event event);
    /// An event has changed the queue's own switches, which must be stored.
    void noteSwitched(std::shared_ptr<Queue> queue) { switched_.push_back(std::move(queue)); }

    bool isWaiting() const { return !waiting_.empty(); }
    /// An event that its queue cannot take is counted, logged and dropped.
    void deliver(QueueManager& manager);

private:
    EventSwitches switches_;
    std::vector<Event> waiting_;
    std::vector<std::shared_ptr<Queue>> switched_;
    std::uint64_t overflow_ = 0;
    bool isDelivering_ = false;
};

} // namespace orchard::core
