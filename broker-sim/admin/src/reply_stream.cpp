#include "reply_stream.hpp"

#include "messages.hpp"

#include <numeric>

namespace orchard::admin {
namespace {

/// About a megabyte.
constexpr std::int64_t mostUnread = 32;

/// An estimate, for one that is not yet encoded.
std::size_t costOf(const wire::pcf::Message& response) {
    std::size_t cost = sizeof response;
    for (const wire::pcf::Parameter& parameter : response.parameters) {
        const auto* text = std::get_if<std::string>(&parameter.value);
        cost += 2 * sizeof parameter + (text != nullptr ? text->size() : 0);
    }
    return cost;
}

/// Replies are not persistent, because the program that asked may never collect them.
wire::Descriptor replyDescriptorFor(const wire::Descriptor& request) {
    wire::Descriptor descriptor;
    descriptor.type = wire::messageType::reply;
    descriptor.format = wire::format::admin;
    descriptor.encoding = request.encoding;
    descriptor.persistence = wire::persistence::no;
    descriptor.priority = 0;
    descriptor.correlationId =
        wire::has(request.report, wire::report::passCorrelationId) ? request.correlationId : request.messageId;
    return descriptor;
}

} // namespace

ReplyStream::ReplyStream(core::QueueManager& manager, const core::Command& command, std::int32_t code, Encoder encoder)
    : manager_(manager), principal_(command.principal), queueName_(command.descriptor.replyToQueue.view()),
      descriptor_(replyDescriptorFor(command.descriptor)), code_(code), encoder_(std::move(encoder)),
      memory_(manager.env().memory) {}

void ReplyStream::add(const Reply& part, bool isLast) {
    if (queueName_.empty()) {
        if (!part.succeeded()) {
            // Later lines can quote the command, with any password in it.
            const std::string text = part.text();
            manager_.env().warn("a command without a reply queue failed: {}", text.substr(0, text.find('\n')));
        }
        hasEnded_ = true;
    } else if (!part.records.empty()) {
        std::ranges::move(encoder_(part, isLast), std::back_inserter(pending_));
        if (!pending_.empty()) {
            pending_.back().last = isLast;
        }
    } else if (isLast) {
        hasEnded_ = true;
    }
}

void ReplyStream::keepAlive() {
    constexpr core::Millis interval = 500; // The shortest wait of `orchard mqsc` is a second.
    if (manager_.env().now() - aliveAt_ >= interval) {
        aliveAt_ = manager_.env().now();
        pending_.push_back(toResponses({}, ReplyForm::Fields).front());
        pending_.back().last = false;
    }
}

bool ReplyStream::flush() {
    // Not before now, because the command itself may have made the queue.
    queue_ = queue_ ? queue_ : manager_.queues().find(queueName_);
    if (!queue_ || queue_->isDeleted()) {
        if (!std::exchange(hasEnded_, true)) {
            manager_.env().warn("the reply to a command could not be put: there is no local queue {}", queueName_);
        }
        return true;
    }
    bool hasMoved = noteReads();
    for (; !hasEnded_ && !pending_.empty() && unread_ < mostUnread && !isQueueFull(); hasMoved = true) {
        putNext();
    }
    memory_.resize(std::transform_reduce(pending_.begin(), pending_.end(), std::size_t{0}, std::plus(), costOf));
    return hasMoved;
}

void ReplyStream::cutShort(const core::Refusal& why) {
    pending_.clear();
    add(failure(why), true);
    while (!hasEnded_) {
        putNext();
    }
}

bool ReplyStream::wantsMore() const {
    return !hasEnded_ && pending_.empty() && unread_ <= mostUnread / 2 && !isQueueFull();
}

bool ReplyStream::isQueueFull() const {
    // A first response does not wait, or a queue that nobody empties would hold up the commands themselves.
    const wire::Reason reason = sent_ > 0 ? core::Router::obstacleToReply(*queue_, 0) : wire::Reason::None;
    return reason == wire::Reason::QFull || reason == wire::Reason::StorageNotAvailable;
}

bool ReplyStream::noteReads() {
    // The depth would not do: the queue may hold others' messages, and the reader may commit only at the end.
    const core::QueueStatus& status = queue_->status();
    const auto waiting = static_cast<std::int64_t>(status.depth - status.held - status.uncommittedPuts);
    const std::int64_t departures = static_cast<std::int64_t>(status.puts.messages()) - waiting;
    const std::int64_t left = unread_ - (departures - std::exchange(departures_, departures));
    const std::int64_t before = unread_;
    unread_ = std::clamp<std::int64_t>(left, 0, std::min<std::int64_t>(waiting, sent_));
    return unread_ < before;
}

void ReplyStream::putNext() try {
    wire::pcf::Message response = std::move(pending_.front());
    pending_.pop_front();
    response.command = code_;
    response.sequence = ++sent_;
    ++unread_;
    hasEnded_ = response.last;
    manager_.directPuts().putOwn(principal_, *queue_, descriptor_,
                                 wire::pcf::encode(response, wire::orderOfEncoding(descriptor_.encoding)),
                                 core::Router::Purpose::Reply);
} catch (const core::Refusal& refusal) {
    manager_.env().warn("the reply to a command could not be put: {}", refusal.what());
    hasEnded_ = true;
}

} // namespace orchard::admin
