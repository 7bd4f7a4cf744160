#include "commands/move.hpp"

#include "core/messages/outgoing.hpp"
#include "core/messages/put.hpp"

namespace orchard::core {
namespace {

/// False if the entry alone shows that no filter with this probe wants it.
bool mayCorrelate(const Entry& entry, Probe probe) {
    return probe.field != Probe::Field::Correlation || std::ranges::count(entry.correlationKeys(), probe.key) > 0;
}

} // namespace

MessageCommands::Move::Move(MessageCommands& owner, const std::shared_ptr<Queue>& source,
                            const std::shared_ptr<Queue>& target, const Principal& principal,
                            const Selection& selection)
    : env_(owner.env_), journal_(source->services().journal), plan_{.principal = principal},
      filter_(selection.filter()),
      pass_{.queue = source, .lastSequence = source->lastSequence(), .keys = selection.keys}, source_(source, {}),
      target_(target, {}), claims_{owner.claim(*source), owner.claim(*target)}, chosen_(env_.memory),
      // What a consumer takes stays, even if it comes back by a rollback or a crash.
      followingConsumers_(
          source->services().holding.connect([this](const Queue& queue, EntryKey key, const Message& message) {
              if (&queue == source_.get()) {
                  strikeOff(key, message);
              }
          })) {}

void MessageCommands::Move::resume(MovePlan plan, std::string_view chosen) {
    plan_ = std::move(plan);
    chosen_.decode(chosen);
    isSaved_ = true;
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

void MessageCommands::Move::choose(EntryKey key, const Message& message) {
    chosen_.insert(sequenceOf(key));
    firstKey_ = std::min(firstKey_, key);
    lastKey_ = key;
    longest_ = std::max<std::size_t>(longest_, message.size);
    ++left_;
    plan_.storedLeft += message.persistent ? 1 : 0;
    requireRoom();
}

bool MessageCommands::Move::strikeOff(EntryKey key, const Message& message) {
    if (sequenceOf(key) > pass_.lastSequence || !chosen_.erase(sequenceOf(key))) {
        return false;
    }
    plan_.storedLeft -= message.persistent && plan_.storedLeft > 0 ? 1 : 0;
    left_ -= left_ > 0 ? 1 : 0;
    if (filling_) {
        setLeft(left_);
    }
    return true;
}

bool MessageCommands::Move::count(Effort& effort) {
    const bool needsContent = filter_.needsContent();
    const Probe probe = filter_.probe();
    const bool hasEnded = pass_.goOn(effort, [&](Queue::Position position) {
        const Message& message = *position->second.message;
        if (message.hasExpired(env_.now()) || !mayCorrelate(position->second, probe)) {
            return true;
        }
        if (needsContent) {
            if (!pass_.queue->finder().mayRead(position, effort)) {
                return false;
            }
            effort.spend(1, message.size);
        }
        if (!needsContent || source_->matches(position, filter_)) {
            choose(position->first, message);
        }
        return true;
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
    const bool hasEnded = pass_.goOn(effort, [&](Queue::Position position) {
        const Message& message = *position->second.message;
        if (strikeOff(position->first, message) && !message.hasExpired(env_.now())) {
            effort.spend(2);
            carryOne(position);
        }
        return true;
    });
    if (!hasEnded && (!isSaved_ || transfer_->sent > sentBefore)) {
        save();
        filling_->letConsumersFollow();
    }
    return hasEnded;
}

void MessageCommands::Move::carryOne(Queue::Position position) {
    const Entry& entry = position->second;
    const bool wasSpilled = entry.isSpilled;
    Entry copy = entry.copy();
    if (source_->settings().aside) { // Then the queue knows the origin, and the body is not looked at.
        copy.editEnvelope().aside = source_->asideOf(entry, Content(nullptr));
    }
    copy.deliverAt = 0; // A redelivery delay applies only on the queue where the message failed.
    if (target_->status().takesCommands) {
        noteSender(copy, plan_.principal);
    }
    source_->discard(position, Removal::Moved);
    const EntryKey key = filling_->place(std::move(copy));
    if (wasSpilled) {
        target_->keepSpilled(key);
    }
    ++transfer_->sent;
}

void MessageCommands::Move::setLeft(std::size_t left) {
    source_->status().leaving = target_->status().arriving = left_ = left;
}

void MessageCommands::Move::save() {
    plan_.places = filling_->range();
    journal_.write(record::move, std::to_string(plan_.source), plan_.encode());
    if (!std::exchange(isSaved_, true)) {
        journal_.write(record::chosenToMove, std::to_string(plan_.source), chosen_.encode());
    }
}

void MessageCommands::Move::end() {
    setLeft(0);
    if (isSaved_) { // Its client may be gone by now.
        journal_.erase(record::move, std::to_string(plan_.source));
        journal_.erase(record::chosenToMove, std::to_string(plan_.source));
        env_.info("the move from queue {} to {} has ended: {}", source_->name(), target_->name(),
                  transfer_->refusal ? transfer_->refusal->what()
                                     : fmt::format("{} messages were moved", transfer_->sent));
    }
    transfer_->hasEnded = true;
}

} // namespace orchard::core
