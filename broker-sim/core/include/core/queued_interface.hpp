#pragma once

#include "core/authority.hpp"
#include "core/queue.hpp"

namespace orchard::core {

class QueueManager;
namespace queued {
class Reader;
class Registrations;
} // namespace queued

/// Queued publish/subscribe: carries out the commands that applications put on the control queue and on streams.
class QueuedInterface {
public:
    explicit QueuedInterface(QueueManager& manager);
    QueuedInterface(const QueuedInterface&) = delete;
    QueuedInterface& operator=(const QueuedInterface&) = delete;
    ~QueuedInterface();

    /// Follows PSMODE, the list of streams and their queues, from the next turn on.
    void noteChange(const Definition& object, bool removed);

    /// Records with a command who put it. The descriptor's user will not do: it is cut short, and can be set.
    static void noteSender(Entry& entry, const Principal& sender);
    /// `nobody`, for a message that came some other way than by a put.
    static Principal senderOf(const Entry& entry);

private:
    void refresh();

    QueueManager& manager_;
    std::unique_ptr<queued::Registrations> registrations_;
    /// By the names of the control queue and the streams. Null where nothing is read.
    std::map<std::string, std::unique_ptr<queued::Reader>, std::less<>> readers_;
    Alarm refreshing_;
};

} // namespace orchard::core
