#pragma once

#include "core/queue_manager.hpp"
#include "runtime/event_loop.hpp"

namespace orchard::server {

class SystemTopics;

/// The queue manager's start and stop events, and its statistics below `$SYS/MQ`.
class Monitor {
public:
    Monitor(core::QueueManager& manager, EventLoop& loop, std::string dataFolder);
    Monitor(const Monitor&) = delete;
    Monitor& operator=(const Monitor&) = delete;
    ~Monitor();

    void noteStart();
    /// Also puts the events that are still waiting.
    void noteStop(bool wasQuiesced);

private:
    void noteInterest(std::string_view topic);

    core::QueueManager& manager_;
    EventLoop& loop_;
    std::string dataFolder_;
    /// Made when somebody first looks below `$SYS/MQ`.
    std::unique_ptr<SystemTopics> topics_;
};

} // namespace orchard::server
