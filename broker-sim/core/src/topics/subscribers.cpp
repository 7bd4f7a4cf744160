#include "core/topics/subscribers.hpp"

namespace orchard::core {

Subscribers::Subscribers(std::vector<const Audience*> audiences) : audiences_(std::move(audiences)) {
    for (const Audience* audience : audiences_) {
        audience->appendProxies(proxies_);
    }
}

std::size_t Subscribers::size() const {
    std::size_t count = 0;
    for (const Audience* audience : audiences_) {
        count += audience->size();
    }
    return count;
}

std::size_t Subscribers::unindexedCount() const {
    std::size_t count = 0;
    for (const Audience* audience : audiences_) {
        count += audience->unindexedCount();
    }
    return count;
}

std::vector<Subscription*> Subscribers::all() const {
    std::vector<Subscription*> all;
    for (const Audience* audience : audiences_) {
        audience->appendAll(all);
    }
    return all;
}

std::size_t Subscribers::heapBytes() const {
    return heapCost(audiences_.capacity() * sizeof(void*)) + heapCost(proxies_.capacity() * sizeof(void*));
}

} // namespace orchard::core
