#pragma once

#include "commands/move_plan.hpp"
#include "commands/queue_pass.hpp"
#include "commands/sequence_set.hpp"
#include "core/queues/open_queue.hpp"

namespace orchard::core {

/// Moves messages in two passes. The first chooses and counts them, and changes nothing. The second begins only if the
/// target can take them all, and then only the deletion of a queue stops it: its plan is stored with each slice, and no
/// consumer finds a message on the source that is to go, or misses one on the target.
class MessageCommands::Move final : public LongJob {
public:
    Move(MessageCommands& owner, const std::shared_ptr<Queue>& source, const std::shared_ptr<Queue>& target,
         const Principal& principal, const Selection& selection);

    /// Goes straight to the second pass, for a plan that was stored.
    void resume(MovePlan plan, std::string_view chosen);
    std::shared_ptr<const Transfer> transfer() const { return transfer_; }
    State goOn(Effort& effort) override;

private:
    /// These two return true at the end of their pass.
    bool count(Effort& effort);
    bool carry(Effort& effort);
    void choose(EntryKey key, const Message& message);
    /// False if the message is not one of those that are to move.
    bool strikeOff(EntryKey key, const Message& message);
    void requireQueues() const;
    void requireRoom() const;
    void commit();
    void holdQueues();
    void carryOne(Queue::Position position);
    void setLeft(std::size_t left);
    void save();
    void end();

    Environment& env_;
    Journal& journal_;
    MovePlan plan_;
    Filter filter_;
    QueuePass pass_;
    /// Open, so that DELETE QLOCAL is refused.
    OpenQueue source_;
    OpenQueue target_;
    std::array<std::shared_ptr<void>, 2> claims_;
    /// What the first pass has found.
    SequenceSet chosen_;
    std::size_t left_ = 0;
    std::size_t longest_ = 0;
    EntryKey firstKey_ = beyondAllKeys;
    EntryKey lastKey_ = 0;
    /// These two are set in the second pass. The first only keeps consumers away.
    std::optional<Filling> emptying_;
    std::optional<GradualFilling> filling_;
    bool isSaved_ = false;
    Connection followingConsumers_;
    std::shared_ptr<Transfer> transfer_ = std::make_shared<Transfer>();
};

} // namespace orchard::core
