#include "core/queued_interface.hpp"

#include "core/deferred_puts.hpp"
#include "queued/reader.hpp"
#include "queued/streams.hpp"

namespace orchard::core {
namespace {

/// A stored sender is one of these, and then the user's name.
constexpr char restricted = 'R', unrestricted = 'U';

} // namespace

QueuedInterface::QueuedInterface(QueueManager& manager)
    : manager_(manager), registrations_(std::make_unique<queued::Registrations>(manager)),
      refreshing_(manager.context().alarms, [this] { refresh(); }) {}

QueuedInterface::~QueuedInterface() = default;

void QueuedInterface::noteChange(const Definition& object, bool removed) {
    const bool isLocalQueue = object.kind == ObjectKind::LocalQueue;
    if (isLocalQueue && removed) {
        registrations_->endWithQueue(object.name);
    }
    if (object.kind == ObjectKind::QueueManager || object.name == queued::streamList ||
        (isLocalQueue && readers_.contains(object.name))) {
        refreshing_.set(manager_.context().now);
    }
}

void QueuedInterface::refresh() {
    const Objects& objects = manager_.objects();
    auto before = std::exchange(readers_, {});
    for (const auto& [name, reader] : before) {
        if (const std::shared_ptr<Queue> queue = objects.localQueue(name)) {
            queue->status().takesCommands = false;
        }
    }
    std::vector<std::string> names = queued::namesIn(objects, queued::streamList);
    names.emplace_back(queued::controlQueue);
    for (const std::string& name : names) {
        std::unique_ptr<queued::Reader>& reader = readers_[name];
        const std::shared_ptr<Queue> queue = objects.localQueue(name);
        if (!queue || reader) {
            continue;
        }
        // In every PSMODE, since what is put now may be carried out later.
        queue->status().takesCommands = true;
        if (objects.queueManager().is("PSMODE", "ENABLED")) {
            reader = std::make_unique<queued::Reader>(manager_, *registrations_, queue);
        }
    }
    DeferredPuts::releaseRecovered(manager_);
}

void QueuedInterface::noteSender(Entry& entry, const Principal& sender) {
    if (!entry.stamp) {
        entry.stamp = std::make_unique<Stamp>();
    }
    entry.stamp->sender = (sender.isUnrestricted || sender.isSystem ? unrestricted : restricted) + sender.user;
}

Principal QueuedInterface::senderOf(const Entry& entry) {
    if (!entry.stamp || entry.stamp->sender.empty()) {
        return {.user = std::string(Security::anonymous)};
    }
    const std::string& sender = entry.stamp->sender;
    return {.user = sender.substr(1), .isUnrestricted = sender.front() == unrestricted};
}

} // namespace orchard::core
