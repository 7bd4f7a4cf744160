#pragma once

#include "core/queue_manager.hpp"

namespace orchard::queued {

class Reader;
class Registrations;

/// Queued publish/subscribe: carries out the commands that applications put on the control queue and on streams.
class QueuedInterface {
public:
    explicit QueuedInterface(core::QueueManager& manager);
    QueuedInterface(const QueuedInterface&) = delete;
    QueuedInterface& operator=(const QueuedInterface&) = delete;
    ~QueuedInterface();

private:
    /// Follows PSMODE, the list of streams and their queues, from the next turn on.
    void noteChange(const core::Definition& object, bool removed);
    void refresh();
    void authorizeStreams(const core::Principal& principal, const core::Definition* list) const;

    core::QueueManager& manager_;
    std::unique_ptr<Registrations> registrations_;
    /// By the names of the control queue and the streams. Null where nothing is read.
    std::map<std::string, std::unique_ptr<Reader>, std::less<>> readers_;
    core::Alarm refreshing_;
    core::Connection following_;
    core::Connection checking_;
};

} // namespace orchard::queued
