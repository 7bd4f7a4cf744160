#pragma once

#include "command.hpp"

namespace orchard::queued {

/// Answers one command, with its sender's authority.
class Responder {
public:
    Responder(QueueManager& manager, UnitOfWork& work, const Request& request);
    Responder(const Responder&) = delete;
    Responder& operator=(const Responder&) = delete;
    ~Responder() { releaseRoom(); }

    bool isWanted(Outcome::Completion completion) const;
    /// Why the reply queue takes no reply, if it does not.
    const std::optional<Refusal>& obstacle() const { return obstacle_; }
    /// Whether the command must wait, because its reply has nowhere to go and may not be dropped.
    bool isStuck() const;
    /// Stages the reply for its queue, or as PSNPRES says for the dead-letter queue. False if it is dropped.
    bool send(const Outcome& outcome);

private:
    void findQueue();
    void releaseRoom();
    bool usesDeadLetterQueue() const;
    wire::Descriptor describeReply() const;

    QueueManager& manager_;
    UnitOfWork& work_;
    const Request& request_;
    /// Has room reserved, which the command's own publications must not take.
    std::shared_ptr<Queue> queue_;
    std::optional<Remote> remote_;
    std::optional<Refusal> obstacle_;
};

} // namespace orchard::queued
