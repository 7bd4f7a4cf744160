#include "commands/queue_pass.hpp"

namespace orchard::core {

bool QueuePass::goOn(Effort& effort, const std::function<bool(Queue::Position)>& visit) {
    if (waitsForFillings && queue->isBarred(lastSequence)) {
        return false;
    }
    const EntryFinder finder = queue->finder();
    while (next <= last && !queue->isDeleted()) {
        if (!effort.take()) {
            return false;
        }
        if (const auto wanted = keys.lower_bound(next); wanted != keys.end()) {
            next = *wanted;
        } else if (!keys.empty()) {
            break;
        }
        const std::optional<Sighting> found = finder.firstFrom(next, scope);
        if (!found || found->key > last) {
            break;
        }
        if (sequenceOf(found->key) > lastSequence) {
            next = firstKeyOf(rankOf(found->key) + 1);
        } else if (found->position) {
            if (!keys.empty() && !keys.contains(found->key)) {
                next = found->key;
                continue;
            }
            if (!visit(*found->position)) {
                return false;
            }
            next = found->key + 1;
        } else if (effort.takeRead()) {
            finder.loadPage(found->key);
        } else {
            finder.requestPages(found->key, {}, scope);
            return false;
        }
    }
    return true;
}

} // namespace orchard::core
