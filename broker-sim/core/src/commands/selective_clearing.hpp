#pragma once

#include "commands/queue_pass.hpp"
#include "core/commands/message_commands.hpp"

namespace orchard::core {

/// One pass over a queue that deletes the messages which match. Each goes by itself, so a crash may stop it anywhere.
class MessageCommands::SelectiveClearing final : public LongJob {
public:
    SelectiveClearing(MessageCommands& owner, const std::shared_ptr<Queue>& queue, const Selection& selection);

    std::shared_ptr<const Cleared> progress() const { return cleared_; }
    State goOn(Effort& effort) override;

private:
    Filter filter_;
    QueuePass pass_;
    std::shared_ptr<void> claim_;
    std::shared_ptr<Cleared> cleared_ = std::make_shared<Cleared>();
};

} // namespace orchard::core
