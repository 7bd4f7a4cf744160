#include "core/messages/page_ins.hpp"

namespace orchard::core {

void PageIns::request(BodyId id, std::size_t size) {
    constexpr std::size_t overhead = 512; // for its descriptor, and for keeping track of it
    if (byId_.emplace(id, nullptr).second) {
        requested_.push_back({id, size + overhead});
    }
}

std::vector<BodyRead> PageIns::take() {
    std::vector<BodyRead> reads;
    for (std::size_t bytes = 0; !requested_.empty() && (reads.empty() || bytes + requested_.front().size <= limit_);
         requested_.pop_front()) {
        bytes += reads.emplace_back(requested_.front()).size;
    }
    return reads;
}

void PageIns::finish(std::vector<BodyRead> reads) {
    for (BodyRead& read : reads) {
        keptBytes_ += read.size;
        kept_.push_back(std::move(read));
        byId_[kept_.back().id] = &kept_.back().bytes;
    }
}

void PageIns::trim() {
    for (; keptBytes_ > limit_; kept_.pop_front()) {
        keptBytes_ -= kept_.front().size;
        byId_.erase(kept_.front().id);
    }
}

} // namespace orchard::core
