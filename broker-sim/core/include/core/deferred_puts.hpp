#pragma once

#include "core/session.hpp"

namespace orchard::core {

/// Commands that a session has put ahead of time, to take effect when it ends. IBM's JMS client leaves a DeregSub
/// this way for each subscriber. Methods throw Refusal.
class DeferredPuts {
public:
    explicit DeferredPuts(QueueManager& manager) : manager_(manager) {}

    /// Completes the descriptor. Takes wire::putOption bits.
    void add(const Session& session, const Handle& handle, wire::Descriptor& descriptor, std::int32_t options,
             std::string_view data);
    void release(const wire::Id& messageId);
    void cancel(const wire::Id& messageId);
    void releaseAll();

    /// Puts the persistent ones whose sessions ended with the queue manager.
    static void releaseRecovered(QueueManager& manager);

private:
    struct Waiting {
        wire::Id messageId;
        Record record;
        bool isStored = false;
    };
    Waiting take(const wire::Id& messageId);

    QueueManager& manager_;
    std::vector<Waiting> waiting_;
};

} // namespace orchard::core
