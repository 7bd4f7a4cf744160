#include "core/routing/memory_shortage.hpp"

namespace orchard::core {

MemoryShortage::MemoryShortage(Environment& env, const Objects& objects, const Subscriptions& subscriptions)
    : env_(env), objects_(objects), subscriptions_(subscriptions) {
    env_.memory.nameOwner = [this](const std::string& queue) {
        const Subscription* owner = ownerOf(queue);
        return owner != nullptr ? "subscription " + owner->label() : "queue " + queue;
    };
}

const Subscription* MemoryShortage::ownerOf(std::string_view queue) const {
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

void MemoryShortage::noteRefused(Reason reason) {
    constexpr Millis interval = 60'000;
    if (reason == Reason::StorageNotAvailable && env_.now() >= quietUntil_) {
        quietUntil_ = env_.now() + interval;
        env_.warn("memory is short, and messages are refused: {}", env_.memory.explainShortage());
    }
}

} // namespace orchard::core
