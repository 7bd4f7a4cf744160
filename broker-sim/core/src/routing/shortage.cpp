#include "core/routing/shortage.hpp"

namespace orchard::core {

Shortage::Shortage(Environment& env, const Objects& objects, const Subscriptions& subscriptions)
    : env_(env), objects_(objects), subscriptions_(subscriptions) {
    env_.memory.nameOwner = [this](const std::string& queue) {
        const Subscription* owner = ownerOf(queue);
        return owner != nullptr ? "subscription " + owner->label() : "queue " + queue;
    };
}

const Subscription* Shortage::ownerOf(std::string_view queue) const {
    if (const Definition* definition = objects_.find(ObjectKind::LocalQueue, queue);
        definition != nullptr && definition->state.isManaged) {
        for (const Subscription* each : subscriptions_.feeding(queue)) {
            if (each->settings().managed) {
                return each;
            }
        }
    }
    return nullptr;
}

void Shortage::noteRefused(const Queue& queue, Reason reason) {
    constexpr Millis interval = 60'000;
    if (reason == Reason::QSpaceNotAvailable) {
        if (const std::shared_ptr<const Queue> known = diskFiller(); !known || known->diskBytes() < queue.diskBytes()) {
            diskFiller_ = queue.weak_from_this();
        }
    } else if (reason != Reason::StorageNotAvailable) {
        return;
    }
    if (env_.now() >= quietUntil_) {
        quietUntil_ = env_.now() + interval;
        env_.warn("{}, and messages are refused: {}",
                  reason == Reason::QSpaceNotAvailable ? "the disk is short" : "memory is short",
                  reason == Reason::QSpaceNotAvailable ? explainDisk(queue) : env_.memory.explainShortage());
    }
}

std::shared_ptr<const Queue> Shortage::diskFiller() const {
    const std::shared_ptr<const Queue> queue = diskFiller_.lock();
    return queue && !queue->isDeleted() && queue->outgrowsDisk() ? queue : nullptr;
}

std::string Shortage::explainDisk(const Queue& filler) const {
    return fmt::format("{} takes about {} MiB", env_.memory.nameOwner(filler.name()), filler.diskBytes() >> 20);
}

std::string Shortage::describe(bool names) const {
    constexpr const char* nameless = "/metrics names what holds the most";
    if (const std::shared_ptr<const Queue> filler = diskFiller()) {
        return "the disk is short: " + (names ? explainDisk(*filler) : nameless);
    }
    return env_.memory.isShort() ? "memory is short: " + (names ? env_.memory.explainShortage() : nameless) : "";
}

} // namespace orchard::core
