#include "commands/queue_pass.hpp"

namespace orchard::core {

bool QueuePass::goOn(Effort& effort, const std::function<bool(Queue::Position)>& visit) {
    if (waitsForFillings && queue->isBarred(lastSequence)) {
        return false;
    }
    while (next <= last && !queue->isDeleted()) {
        if (!effort.take() || !(effort.takeRead() || queue->pageInFrom(next))) {
            return false;
        }
        const std::optional<Queue::Position> found = takesDelayed ? queue->unheldFrom(next) : queue->visibleFrom(next);
        if (!found || (*found)->first > last) {
            break;
        }
        if (const EntryKey key = (*found)->first; sequenceOf(key) > lastSequence) {
            next = firstKeyOf(rankOf(key) + 1);
        } else if (visit(*found)) {
            next = key + 1;
        } else {
            return false;
        }
    }
    return true;
}

bool QueuePass::hasBody(Queue::Position position, Effort& effort) const {
    constexpr std::size_t readAhead = 1024;
    return effort.takeRead() || queue->pageInBodies(position, readAhead);
}

} // namespace orchard::core
