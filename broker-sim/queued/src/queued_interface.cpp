#include "queued/queued_interface.hpp"

#include "queued/deferred_puts.hpp"
#include "reader.hpp"

namespace orchard::queued {

QueuedInterface::QueuedInterface(QueueManager& manager)
    : manager_(manager), registrations_(std::make_unique<Registrations>(manager)),
      refreshing_(manager.env().clock.alarms, [this] { refresh(); }),
      following_(manager.objects().changed.connect(std::bind_front(&QueuedInterface::noteChange, this))),
      checking_(manager.objectCommands().changing.connect(
          [this](const Principal& principal, const Definition*, const Definition* after) {
              authorizeStreams(principal, after);
          })) {
    refreshing_.set(manager.env().now());
}

QueuedInterface::~QueuedInterface() = default;

void QueuedInterface::noteChange(const Definition& object, bool removed) {
    const bool isLocalQueue = object.kind == ObjectKind::LocalQueue;
    if (isLocalQueue && removed) {
        registrations_->endWithQueue(object.name);
    }
    if (object.kind == ObjectKind::QueueManager || object.name == streamList ||
        (isLocalQueue && readers_.contains(object.name))) {
        refreshing_.set(manager_.env().now());
    }
}

void QueuedInterface::refresh() {
    const Objects& objects = manager_.objects();
    auto before = std::exchange(readers_, {});
    for (const auto& [name, reader] : before) {
        if (const std::shared_ptr<Queue> queue = manager_.queues().find(name)) {
            queue->status().takesCommands = false;
        }
    }
    std::vector<std::string> names = namesIn(objects, streamList);
    names.emplace_back(controlQueue);
    for (const std::string& name : names) {
        std::unique_ptr<Reader>& reader = readers_[name];
        const std::shared_ptr<Queue> queue = manager_.queues().find(name);
        if (!queue || reader) {
            continue;
        }
        // In every PSMODE, since what is put now may be carried out later.
        queue->status().takesCommands = true;
        if (objects.queueManager().is(Attr::PSMODE, "ENABLED")) {
            reader = std::make_unique<Reader>(manager_, *registrations_, queue);
        }
    }
    DeferredPuts::releaseRecovered(manager_);
}

/// The queue manager takes every message from a stream's queue, so naming one needs GET on it.
void QueuedInterface::authorizeStreams(const Principal& principal, const Definition* list) const {
    if (list == nullptr || list->kind != ObjectKind::Namelist || list->name != streamList) {
        return;
    }
    const std::vector<std::string> streams = namesIn(manager_.objects(), streamList);
    for (const std::string& queue : itemsOf(list->text(Attr::NAMES))) {
        if (std::ranges::count(streams, queue) == 0) {
            manager_.authorizer().require(principal, Right::Get, ObjectKind::LocalQueue, queue);
        }
    }
}

} // namespace orchard::queued
