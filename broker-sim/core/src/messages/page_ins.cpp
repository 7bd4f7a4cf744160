#include "core/messages/page_ins.hpp"

namespace orchard::core {

void Reads::carryOut(Store& store) {
    std::vector<BodyId> ids;
    for (const BodyRead& each : bodies) {
        ids.push_back(each.id);
    }
    // One that cannot be read may only have been erased meanwhile. If not, its queue reports it.
    auto each = bodies.begin();
    for (SharedBytes& bytes : store.readBodies(ids)) {
        (each++)->bytes = std::move(bytes);
    }
    for (const StoreRead& each : others) {
        each.read(store);
    }
}

void PageIns::request(BodyId id, std::size_t size) {
    constexpr std::size_t overhead = 512; // for its descriptor, and for keeping track of it
    if (byId_.emplace(id, nullptr).second) {
        requested_.push_back({id, size + overhead});
    }
}

Reads PageIns::take() {
    Reads reads;
    for (std::size_t bytes = 0;
         !requested_.empty() && (reads.bodies.empty() || bytes + requested_.front().size <= limit_);
         requested_.pop_front()) {
        bytes += reads.bodies.emplace_back(requested_.front()).size;
    }
    // Bodies go first. Otherwise a page could be paged out again while its consumer still waits for a body.
    for (const std::size_t most = requested_.empty() ? 8 : 1; !others_.empty() && reads.others.size() < most;
         others_.pop_front()) {
        reads.others.push_back(std::move(others_.front()));
    }
    return reads;
}

void PageIns::finish(Reads reads) {
    for (BodyRead& read : reads.bodies) {
        keptBytes_ += read.size;
        kept_.push_back(std::move(read));
        byId_[kept_.back().id] = &kept_.back().bytes;
    }
    for (const StoreRead& read : reads.others) {
        read.done();
    }
}

void PageIns::trim() {
    for (; keptBytes_ > limit_; kept_.pop_front()) {
        keptBytes_ -= kept_.front().size;
        byId_.erase(kept_.front().id);
    }
}

} // namespace orchard::core
