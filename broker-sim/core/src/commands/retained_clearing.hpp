#pragma once

#include "core/commands/message_commands.hpp"
#include "routing/topic_walk.hpp"

namespace orchard::core {

/// Clears the publications that are retained beneath a pattern when it begins. A first pass checks the authority for
/// each, so that a refusal clears none. Once the second has begun, a crash does not stop it.
class MessageCommands::RetainedClearing final : public LongJob {
public:
    RetainedClearing(MessageCommands& owner, Principal principal, std::string pattern);
    /// Goes on from its record.
    RetainedClearing(MessageCommands& owner, const Record& stored);

    std::shared_ptr<const Cleared> progress() const { return progress_; }
    State goOn(Effort& effort) override;

private:
    /// Visits the topics whose publications are to go. True at the end.
    bool pass(Effort& effort, const std::function<void(TopicNode&, const std::string& topic)>& visit);
    void save();
    State end();

    MessageCommands& owner_;
    Journal& journal_ = owner_.queues_.services().journal;
    std::shared_ptr<Queue> queue_ = owner_.queues_.find(retainedQueueName);
    /// Of that queue. A later publication stays.
    std::int64_t lastSequence_ = queue_ ? queue_->lastSequence() : 0;
    Principal principal_;
    std::string pattern_;
    TopicWalk place_;
    bool isChecked_ = false;
    bool hasFoundAny_ = false;
    /// Empty until it has a record.
    std::string key_;
    std::shared_ptr<Cleared> progress_ = std::make_shared<Cleared>();
};

} // namespace orchard::core
