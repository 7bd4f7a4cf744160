#pragma once

#include "commands/queue_pass.hpp"
#include "core/commands/message_commands.hpp"

namespace orchard::core {

/// One pass over a queue of messages that were set aside. Each goes back by itself, so a crash may stop it anywhere.
class MessageCommands::Replay final : public LongJob {
public:
    Replay(MessageCommands& owner, Principal principal, const std::shared_ptr<Queue>& source,
           const Selection& selection);

    std::shared_ptr<const Transfer> transfer() const { return transfer_; }
    State goOn(Effort& effort) override;

private:
    /// By a hash of the origin. They hold for one slice.
    using Targets = std::map<std::int64_t, Target>;

    void consider(Queue::Position position, Targets& targets, Effort& effort);
    Target locate(const wire::SetAside& aside) const;
    Entry restored(const Entry& entry, const Content& content) const;
    void send(Entry entry, const Target& target) const;

    MessageCommands& owner_;
    Environment& env_;
    Principal principal_;
    Filter filter_;
    QueuePass pass_;
    Queue& source_;
    std::shared_ptr<void> claim_;
    /// The origins that have refused a message. Their later ones stay too, so that they keep their order.
    std::set<std::int64_t> blocked_;
    MemoryShare memory_;
    std::shared_ptr<Transfer> transfer_ = std::make_shared<Transfer>();
};

} // namespace orchard::core
