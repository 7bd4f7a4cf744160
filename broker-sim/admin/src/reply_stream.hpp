#pragma once

#include "admin/escape.hpp"
#include "core/queue_manager.hpp"

#include <deque>

namespace orchard::admin {

/// Puts the responses to one command on its reply queue, no faster than they are taken from there.
class ReplyStream {
public:
    /// Makes the responses for one part of the reply.
    using Encoder = std::function<std::vector<wire::pcf::Message>(const Reply& part, bool isLast)>;

    /// `code` is the PCF command that is answered.
    ReplyStream(core::QueueManager& manager, const core::Command& command, std::int32_t code, Encoder encoder);

    void add(const Reply& part, bool isLast);
    /// Adds an empty response now and then, so that the client goes on waiting. Only Orchard's own understands it.
    void keepAlive();
    /// Puts what the reader has room for. False if nothing has moved since the last call.
    bool flush();
    /// Ends the reply with this failure, in place of what is not yet put.
    void cutShort(const core::Refusal& why);

    /// Whether the next part can be put at once.
    bool wantsMore() const;
    /// The last response is put, or no more can be.
    bool hasEnded() const { return hasEnded_; }
    bool hasReader() const { return queue_ && queue_->status().inputHandles > 0; }

private:
    bool isQueueFull() const;
    /// Brings `unread_` up to date, and says whether it fell.
    bool noteReads();
    void putNext();

    core::QueueManager& manager_;
    core::Principal principal_;
    std::string queueName_;
    std::shared_ptr<core::Queue> queue_;
    wire::Descriptor descriptor_;
    std::int32_t code_;
    Encoder encoder_;
    std::deque<wire::pcf::Message> pending_;
    core::MemoryShare memory_;
    core::Millis aliveAt_ = manager_.env().now();
    std::int32_t sent_ = 0;
    std::int64_t unread_ = 0;
    std::int64_t departures_ = 0;
    bool hasEnded_ = false;
};

} // namespace orchard::admin
