#include "core/routing/publisher.hpp"

namespace orchard::core {

std::optional<std::size_t> Publisher::publish(UnitOfWork& work, bool isTransaction, TopicNode& node,
                                              const std::string& topic, const Put& put) {
    const std::size_t copies = router_.publish(work, node, topic, put, Router::Width::OneTurn);
    if (copies == Router::tooWide) {
        fanout_ = router_.publishInSlices(isTransaction ? &work : nullptr, topic, put);
        return std::nullopt;
    }
    noteCopies(copies);
    return copies;
}

bool Publisher::isUnfinished() const {
    const std::shared_ptr<Fanout> latest = fanout();
    return latest && !latest->isOver();
}

bool Publisher::isPending() const {
    const std::shared_ptr<Fanout> latest = fanout();
    return latest && latest->isPending();
}

void Publisher::abandon() {
    if (isUnfinished()) {
        fanout()->abandon();
    }
}

void Publisher::noteCopies(std::size_t copies) {
    // What one read of a socket brings of such publications makes no long turn.
    constexpr std::size_t fewCopies = 16;
    if (copies > fewCopies) {
        copies_ = copies + (std::exchange(copiedAt_, clock_.now) == clock_.now ? copies_ : 0);
    }
}

} // namespace orchard::core
