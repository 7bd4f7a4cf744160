#include "commands/move.hpp"

#include "core/messages/outgoing.hpp"
#include "core/messages/put.hpp"

namespace orchard::core {
namespace {

/// False if the entry alone shows that no filter with this probe wants it.
bool mayCorrelate(const Entry& entry, Probe probe) {
    return probe.field != Probe::Field::Correlation || entry.message->correlationKey == probe.key ||
           (entry.envelope && keyOf(entry.envelope->correlationId) == probe.key);
}

} // namespace

MessageCommands::Move::Move(MessageCommands& owner, const std::shared_ptr<Queue>& source,
                            const std::shared_ptr<Queue>& target, MovePlan plan)
    : env_(owner.env_), journal_(source->services().journal), plan_(std::move(plan)), filter_(plan_.selection.filter()),
      pass_{.queue = source, .lastSequence = source->lastSequence()}, source_(source, {}), target_(target, {}),
      claims_{owner.claim(*source), owner.claim(*target)} {}

void MessageCommands::Move::resume() {
    // The numbers of non-persistent messages that the crash has taken are given out again.
    pass_.lastSequence = plan_.lastSequence = std::min(plan_.lastSequence, pass_.lastSequence);
    holdQueues();
    setLeft(plan_.storedLeft);
    save();
    env_.info("the move from queue {} to {} goes on, with {} messages left", source_->name(), target_->name(), left_);
}

LongJob::State MessageCommands::Move::goOn(Effort& effort) {
    try {
        requireQueues();
        if (!filling_ && !count(effort)) {
            return State::Going;
        }
        if (filling_ && !carry(effort)) {
            return State::Going;
        }
    } catch (const Refusal& refusal) {
        const std::size_t moved = transfer_->sent;
        transfer_->refusal = Refusal(refusal.reason(), "{}; {}", refusal.what(),
                                     moved == 0 ? "nothing was moved" : fmt::format("{} messages were moved", moved));
    }
    end();
    return State::Ended;
}

bool MessageCommands::Move::forEachMatch(Effort& effort, const std::function<void(Queue::Position)>& action) {
    const bool needsContent = filter_.needsContent();
    const Probe probe = filter_.probe();
    return pass_.goOn(effort, [&](Queue::Position position) {
        const Entry& entry = position->second;
        if (entry.message->hasExpired(env_.now()) || !mayCorrelate(entry, probe)) {
            return true;
        }
        if (needsContent) {
            if (!pass_.hasBody(position, effort)) {
                return false;
            }
            effort.spend(1, entry.message->size);
            const Content content = source_->content(position);
            if (!filter_.matches(descriptorOf(entry, content, env_.now()), content,
                                 source_->asideOf(entry, content).get(), entry, source_->name())) {
                return true;
            }
        }
        action(position);
        return true;
    });
}

bool MessageCommands::Move::count(Effort& effort) {
    const bool hasEnded = forEachMatch(effort, [this](Queue::Position position) {
        const Message& message = *position->second.message;
        firstKey_ = left_++ == 0 ? position->first : firstKey_;
        lastKey_ = position->first;
        longest_ = std::max<std::size_t>(longest_, message.size);
        plan_.storedLeft += message.persistent ? 1 : 0;
        requireRoom();
    });
    if (hasEnded && left_ > 0) {
        requireRoom();
        commit();
    }
    return hasEnded;
}

void MessageCommands::Move::requireQueues() const {
    for (const Queue* queue : {source_.get(), target_.get()}) {
        if (queue->isDeleted()) { // with its subscription, or its creator's connection
            throw Refusal(Reason::QDeleted, queue->explain(Reason::QDeleted, 0));
        }
    }
}

void MessageCommands::Move::requireRoom() const {
    target_->requireRoomFor(longest_);
    if (const std::size_t depth = target_->status().depth; depth + left_ > target_->settings().maxDepth) {
        throw Refusal(Reason::QFull, "queue {} would be full, with CURDEPTH({}) and MAXDEPTH({})", target_->name(),
                      depth, target_->settings().maxDepth);
    }
    if (plan_.storedLeft > 0 && target_->settings().temporary) {
        throw Refusal(Reason::PersistentNotAllowed, "queue {} is temporary", target_->name());
    }
}

void MessageCommands::Move::commit() {
    plan_.source = source_->id();
    plan_.target = target_->settings().temporary ? 0 : target_->id(); // The next start may give its id to another.
    plan_.lastSequence = pass_.lastSequence;
    plan_.maxLength = target_->settings().maxLength;
    pass_.next = firstKey_;
    pass_.last = lastKey_;
    plan_.places = {target_->lastSequence() + 1, static_cast<std::int64_t>(left_)};
    holdQueues();
    setLeft(left_);
}

void MessageCommands::Move::holdQueues() {
    pass_.waitsForFillings = false;
    emptying_.emplace(pass_.queue, 0, 0);
    filling_.emplace(target_->shared_from_this(), plan_.places);
}

bool MessageCommands::Move::carry(Effort& effort) {
    const std::size_t sentBefore = transfer_->sent;
    bool hasEnded = false;
    try {
        hasEnded = forEachMatch(effort, [&](Queue::Position position) {
            effort.spend(2);
            carryOne(position);
        });
    } catch (const Refusal&) {
        // The queue has logged the damage and holds that message back. The others must still go.
        hasEnded = carry(effort);
    }
    if (!hasEnded && (!isSaved_ || transfer_->sent > sentBefore)) {
        save();
        filling_->letConsumersFollow();
    }
    return hasEnded;
}

void MessageCommands::Move::carryOne(Queue::Position position) {
    const Entry& entry = position->second;
    const bool isPersistent = entry.message->persistent;
    if (entry.message->size > plan_.maxLength || (isPersistent && target_->settings().temporary)) {
        return; // It was held or delayed when the others were checked.
    }
    Entry copy = entry.copy();
    if (source_->settings().aside) { // Then the queue knows the origin, and the body is not looked at.
        copy.editEnvelope().aside = source_->asideOf(entry, Content(nullptr));
    }
    copy.deliverAt = 0; // A redelivery delay applies only on the queue where the message failed.
    if (target_->status().takesCommands) {
        noteSender(copy, plan_.principal);
    }
    source_->discard(position, Removal::Moved);
    filling_->place(std::move(copy));
    ++transfer_->sent;
    plan_.storedLeft -= isPersistent && plan_.storedLeft > 0 ? 1 : 0;
    setLeft(left_ > 0 ? left_ - 1 : 0);
}

void MessageCommands::Move::setLeft(std::size_t left) {
    source_->status().leaving = target_->status().arriving = left_ = left;
}

void MessageCommands::Move::save() {
    plan_.places = filling_->range();
    journal_.write(record::move, std::to_string(plan_.source), plan_.encode());
    isSaved_ = true;
}

void MessageCommands::Move::end() {
    setLeft(0);
    if (isSaved_) { // Its client may be gone by now.
        journal_.erase(record::move, std::to_string(plan_.source));
        env_.info("the move from queue {} to {} has ended: {}", source_->name(), target_->name(),
                  transfer_->refusal ? transfer_->refusal->what()
                                     : fmt::format("{} messages were moved", transfer_->sent));
    }
    transfer_->hasEnded = true;
}

} // namespace orchard::core
