#include "orchard/lending_feed.hpp"

#include "calls/calls.hpp"

namespace orchard::server {
namespace {

/// A window holds a tenth of a second's work, so a consumer that takes longer than this is stuck.
constexpr core::Millis watchInterval = 250;
/// Even a consumer that is alone keeps no more work than this, which bounds a close under DELIVER_ALL.
constexpr std::int64_t mostMicrosecondsLent = 2'000'000;

} // namespace

LendingFeed::LendingFeed(Conversation& conversation, core::Handle& handle, const wire::extension::Consume& terms)
    : conversation_(conversation), handle_(handle), streams_(terms.readAhead == wire::extension::ReadAhead::Yes),
      windowMessages_(static_cast<std::size_t>(std::max(terms.windowMessages, 1))),
      windowBytes_(static_cast<std::size_t>(std::max(terms.windowBytes, 1))),
      watching_(conversation.engine().loop().alarms(), [this] { reclaimIfSlow(); }) {}

void LendingFeed::take(const wire::extension::Progress& progress) {
    if (progress.windowMessages > 0) {
        windowMessages_ = static_cast<std::size_t>(progress.windowMessages);
        microsecondsEach_ = std::max<std::int64_t>(progress.microsecondsEach, 1);
    }
    if (progress.acknowledge && progress.expired == 0) {
        handle_.consumer->markAcknowledged(progress.seenIndex);
    } else {
        handle_.consumer->markSeen(progress.seenIndex, progress.expired);
    }
}

void LendingFeed::watch() {
    watchedIndex_ = handle_.consumer->lastIndex();
    watching_.set(conversation_.engine().loop().now() + watchInterval);
}

void LendingFeed::reclaimIfSlow() {
    const core::Consumer& consumer = *handle_.consumer;
    const std::size_t lent = consumer.lentCount();
    const bool isStuck = lent > consumer.lastIndex() - *std::exchange(watchedIndex_, std::nullopt);
    if (lent == 0 || consumer.feed() != this || conversation_.isClosing()) {
        return;
    }
    const bool hasTooMuch = lent > 1 && std::cmp_greater(microsecondsEach_, mostMicrosecondsLent / lent);
    if (isStuck && (hasTooMuch || handle_.queue->hasIdleConsumerBesides(consumer))) {
        isReclaiming_ = true;
        notify(conversation_, wire::extension::Reclaim{}, handle_.number);
    } else {
        watch();
    }
}

void LendingFeed::takeBack(std::uint32_t keptIndex) {
    handle_.consumer->recallAfter(keptIndex);
    isReclaiming_ = requested_ = false;
    windowMessages_ = 1;
}

std::size_t LendingFeed::window() const {
    if (batch_ > 0) {
        return batch_;
    }
    // Until its pace is known, it shares one first window with the others.
    const std::size_t consumers = microsecondsEach_ == 0 ? handle_.queue->status().inputHandles : 1;
    return std::max<std::size_t>(windowMessages_ / std::clamp<std::size_t>(consumers, 1, 16), 1);
}

void LendingFeed::request(std::int32_t options) {
    options_ = options;
    handle_.consumer->noteAsking();
    // Without read ahead, a request that crossed its message on the way must not fetch a second one.
    requested_ = streams_ || handle_.consumer->lentCount() == 0;
    handle_.queue->wakeConsumers();
    // Refused now, even if the queue has nothing to offer.
    if (conversation_.engine().isQuiescing()) {
        serveOne();
    }
}

void LendingFeed::withdraw() {
    if (std::exchange(requested_, false)) {
        handle_.consumer->noteAsking();
    }
}

bool LendingFeed::serveNow(std::size_t batch) {
    core::Queue& queue = *handle_.queue;
    const std::uint32_t before = handle_.consumer->lastIndex();
    isFencing_ = handle_.consumer->lentCount() == 0;
    batch_ = batch;
    requested_ = requested_ || batch > 0;
    hasFoundNone_ = false;
    queue.serve();
    isFencing_ = false;
    batch_ = 0;
    if (handle_.consumer->seeker().isPending() && handle_.consumer->lastIndex() == before) {
        throw SearchPending();
    }
    return hasFoundNone_ || !(queue.hasReady() || (queue.framed() != nullptr && queue.framed()->waiting() != nullptr));
}

bool LendingFeed::hasRoom() {
    const core::Consumer& consumer = *handle_.consumer;
    if (isReclaiming_ || consumer.lentCount() == 0) {
        return !isReclaiming_;
    }
    return consumer.lentCount() < window() && consumer.lentBytes() < windowBytes_ && !conversation_.isCongested();
}

bool LendingFeed::takesFrames() const {
    return streams_;
}

bool LendingFeed::lendFramed() {
    core::Consumer& consumer = *handle_.consumer;
    const core::FrameRange* next = consumer.nextFramed();
    if (next == nullptr || next->frame->summary().largest > conversation_.terms().maxMessage ||
        conversation_.socket().isLong(next->items().size())) {
        return false;
    }
    conversation_.session().requireGet(handle_, false, true);
    const std::uint32_t firstIndex = consumer.lastIndex() + 1;
    const std::size_t room = std::max(window(), consumer.lentCount() + 1) - consumer.lentCount();
    conversation_.deliver(handle_.number, firstIndex, consumer.lendFramed(room));
    return true;
}

bool LendingFeed::serveOne() {
    if (!requested_ || conversation_.isClosing() || !hasRoom()) {
        return false;
    }
    try {
        conversation_.checkQuiescing(options_);
        if (conversation_.waitsForRestart(options_)) {
            return false;
        }
        core::Consumer& consumer = *handle_.consumer;
        if (!lendFramed()) {
            const std::optional<core::Consumer::Position> position = consumer.next(core::Consumer::Reads::Background);
            hasFoundNone_ = !position && !consumer.seeker().isPending();
            if (!position || !conversation_.socket().mayDeliver(consumer, *position,
                                                                isFencing_ ? 0 : (*position)->second.message->size)) {
                return false;
            }
            lend(*position);
        }
        if (streams_ && !watchedIndex_) {
            watch();
        }
        isFencing_ = false;
        requested_ = streams_ || batch_ > 0;
        return true;
    } catch (const Refusal& refusal) {
        requested_ = false;
        conversation_.session().noteRefused(core::Verb::Get, handle_, refusal);
        notify(conversation_, wire::extension::ConsumerFault{refusal.reason(), refusal.what()}, handle_.number);
        return false;
    }
}

void LendingFeed::lend(core::Consumer::Position position) {
    core::Consumer& consumer = *handle_.consumer;
    conversation_.session().requireGet(handle_, false, true);
    // A message of the greatest length must still be readable with a dead-letter header in front.
    const std::size_t size = position->second.message->size;
    requireFitsChannel(conversation_, size - std::min(size, sizeof(wire::DeadLetterHeader)));
    const core::Outgoing message = renderFor(conversation_, consumer, position, core::PropertyForm::JmsRfh2);
    const wire::Octets<16> token = wire::tokenOf(position->first);
    const core::BatchNumber batch = consumer.lend(position);
    wire::Delivery delivery{.prefix = {.handle = handle_.number, .index = consumer.lastIndex()},
                            .token = token,
                            .queue = consumer.lastIndex() == 1 ? handle_.queue->name() : std::string_view(),
                            .descriptor = message.descriptor};
    // The shorter form says all there is, unless the message is in a group.
    if (message.descriptor.groupId.isZero() && message.descriptor.flags == 0 &&
        message.descriptor.sequenceNumber == 1) {
        delivery.descriptor.version = 1;
    }
    conversation_.deliver(delivery, message, message.size(), batch);
}

} // namespace orchard::server
