#include "core/consumer.hpp"

#include "core/queue_manager.hpp"

namespace orchard::core {

Consumer::Consumer(QueueManager& manager, std::shared_ptr<Queue> queue, UnitOfWork& work)
    : manager_(manager), queue_(std::move(queue)), work_(work), id_(++manager.context().lastUnique) {
    queue_->attach(*this);
}

Consumer::~Consumer() {
    recall(Return::Unseen);
    queue_->detach(*this);
}

void Consumer::setFilter(Filter filter) {
    filter_ = std::move(filter);
    takesEverything_ = filter_.takesEverything();
    correlationKey_ = filter_.correlationKey();
    searchFrom_ = 0;
}

void Consumer::requireReadable() const {
    if (queue_->isDeleted()) {
        throw Refusal(Reason::QDeleted, queue_->explain(Reason::QDeleted, 0));
    }
    if (!queue_->settings().canGet) {
        throw Refusal(Reason::GetInhibited, "queue " + queue_->name() + " has GET(DISABLED)");
    }
}

bool Consumer::wants(Position position) {
    if (filter_.key && *filter_.key != position->first) {
        return false;
    }
    if (!filter_.needsContent()) {
        return true;
    }
    const Content content = queue_->content(position);
    return filter_.matches(descriptorOf(position->second, content, manager_.context().now), content);
}

std::optional<Consumer::Position> Consumer::browseFrom(EntryKey key) {
    requireReadable();
    Backlog& backlog = queue_->backlog();
    for (Position position = backlog.from(std::max(key, searchFrom_), correlationKey_); position != backlog.end();
         position = backlog.from(position->first + 1, correlationKey_)) {
        if (wants(position)) {
            return position;
        }
        if (key <= searchFrom_) {
            searchFrom_ = position->first + 1;
        }
    }
    return std::nullopt;
}

std::optional<Consumer::Position> Consumer::search() {
    Backlog& backlog = queue_->backlog();
    if (takesEverything_) {
        const Position first = backlog.firstFor(id_);
        return first != backlog.end() ? std::optional(first) : std::nullopt;
    }
    std::optional<Position> found = browseFrom(0);
    while (found && !backlog.isOpenTo((*found)->second, id_)) {
        found = browseFrom((*found)->first + 1);
    }
    return found;
}

std::optional<Consumer::Position> Consumer::next() {
    requireReadable();
    if (!lent_.empty() && lent_.back().mapped().suspect) {
        return std::nullopt;
    }
    for (std::optional<Position> found = search(); found; found = search()) {
        const Entry& entry = (*found)->second;
        if (entry.message->expiresAt == 0 || entry.message->expiresAt > manager_.context().now) {
            return entry.suspect && !lent_.empty() ? std::nullopt : found;
        }
        queue_->expire(*found);
    }
    return std::nullopt;
}

Outgoing Consumer::render(Position position, PropertyForm form) {
    return core::render(position->second, queue_->content(position), form, manager_.context().now);
}

BatchNumber Consumer::takeForGood(Position position) {
    const Journal& journal = manager_.context().journal;
    const std::uint64_t changesBefore = journal.changeCount();
    BatchNumber batch = 0;
    queue_->settle(queue_->hold(position, id_, batch));
    return journal.changeCount() != changesBefore ? journal.latest() : batch;
}

BatchNumber Consumer::takeIntoWork(Position position) {
    BatchNumber batch = 0;
    work_.add({queue_, queue_->hold(position, id_, batch), backOff_});
    return batch;
}

BatchNumber Consumer::lend(Position position) {
    BatchNumber batch = 0;
    lentBytes_ += position->second.message->size;
    lent_.push_back(queue_->hold(position, id_, batch));
    ++lastIndex_;
    return batch;
}

void Consumer::markSeen(std::uint32_t index) {
    const std::uint32_t unseen = lastIndex_ - index; // right across a wrap too
    for (; lent_.size() > unseen; lent_.pop_front()) {
        lentBytes_ -= lent_.front().mapped().message->size;
        work_.add({queue_, std::move(lent_.front()), backOff_});
    }
    queue_->stir();
}

void Consumer::recall(Return how) {
    // Lent alone and lost again: the session's other consumers must not shield it from BOTHRESH for ever.
    if (how == Return::Suspect && lent_.size() == 1 && lent_.front().mapped().suspect) {
        how = Return::Failed;
    }
    for (Queue::Held& held : lent_) {
        giveBack(manager_, {queue_, std::move(held), backOff_}, how);
    }
    lent_.clear();
    lentBytes_ = 0;
}

} // namespace orchard::core
