#include "commands/selective_clearing.hpp"

namespace orchard::core {

MessageCommands::SelectiveClearing::SelectiveClearing(MessageCommands& owner, const std::shared_ptr<Queue>& queue,
                                                      const Selection& selection)
    : filter_(selection.filter()), pass_{.queue = queue,
                                         .lastSequence = queue->lastSequence(),
                                         .scope = PageIndex::Scope::All,
                                         .keys = selection.keys},
      claim_(owner.claim(*queue)) {}

LongJob::State MessageCommands::SelectiveClearing::goOn(Effort& effort) {
    Queue& queue = *pass_.queue;
    try {
        cleared_->hasEnded = pass_.goOn(effort, [&](Queue::Position position) {
            if (filter_.needsContent() && !pass_.queue->finder().mayRead(position, effort)) {
                return false;
            }
            effort.spend(2, filter_.needsContent() ? position->second.message->size : 0);
            if (!filter_.needsContent() || queue.matches(position, filter_)) {
                queue.discard(position, Removal::Cleared);
                ++cleared_->count;
            }
            return true;
        });
    } catch (const Refusal& refusal) {
        cleared_->refusal = Refusal(refusal.reason(), "{}; {} messages were deleted", refusal.what(), cleared_->count);
        cleared_->hasEnded = true;
    }
    return cleared_->hasEnded ? State::Ended : State::Going;
}

} // namespace orchard::core
