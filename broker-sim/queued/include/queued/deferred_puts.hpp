#pragma once

#include "core/queue_manager.hpp"

namespace orchard::queued {

/// Commands that a session has put ahead of time, to take effect when it ends. IBM's JMS client leaves a DeregSub
/// this way for each subscriber. Methods throw Refusal, and return the batch of what they change.
class DeferredPuts {
public:
    explicit DeferredPuts(core::QueueManager& manager) : manager_(manager) {}

    /// Completes the descriptor. Takes wire::putOption bits.
    core::BatchNumber add(const core::Session& session, const core::Handle& handle, wire::Descriptor& descriptor,
                          std::int32_t options, std::string_view data);
    core::BatchNumber release(const wire::Id& messageId);
    core::BatchNumber cancel(const wire::Id& messageId);
    core::BatchNumber releaseAll();

    /// Puts the persistent ones whose sessions ended with the queue manager.
    static void releaseRecovered(core::QueueManager& manager);

private:
    struct Waiting {
        wire::Id messageId;
        core::Record record;
        bool isStored = false;
    };
    Waiting take(const wire::Id& messageId);

    core::QueueManager& manager_;
    std::vector<Waiting> waiting_;
};

} // namespace orchard::queued
