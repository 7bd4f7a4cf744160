#include "foreign/request_feed.hpp"

namespace orchard::server {
namespace {

using wire::MessageRequest;

/// Also correct when the index has wrapped round.
bool hasReceived(std::uint32_t lastReceived, std::uint32_t globalIndex) {
    return static_cast<std::int32_t>(lastReceived - globalIndex) >= 0;
}

} // namespace

void deliverFailure(Conversation& conversation, wire::Delivery delivery) {
    conversation.deliver(delivery, {{}, core::Content(nullptr), {}, {}}, 0, 0);
}

void RequestFeed::take(const MessageRequest& request, const std::optional<wire::Selection>& selection) {
    // The end of a wait must not overtake a search that is still going on.
    if (has(request.flags, MessageRequest::noWait) && wanted_ == Wanted::ByGet && wasPending_) {
        serveBeforeAnswering();
    }
    request_ = request;
    isPauseAnnounced_ = false;
    forgetReceived(request.lastIndex);
    if (selection) {
        selection_ = *selection;
        if (!has(selection_.matchOptions, wire::matchOption::token)) {
            standingSelection_ = selection_;
        }
    }
    // The browsing listener of a connection consumer asks without a flag.
    const bool asks = has(request.flags, MessageRequest::byGet | MessageRequest::byListener) ||
                      (hasListener_ && has(request.getOptions, wire::getOption::browse) &&
                       !has(request.flags, MessageRequest::withdraw));
    // A request that crossed a delivery is answered by that delivery, and must not fetch another.
    if (!unconfirmed_ && asks) {
        wanted_ = has(request.flags, MessageRequest::byGet) ? Wanted::ByGet : Wanted::ByListener;
        handle_.consumer->releaseGroup();
        releaseGate();
        if (wanted_ == Wanted::ByGet) {
            has(request.flags, MessageRequest::noWait) ? serveBeforeAnswering() : void(serveOne());
        }
    }
    if (has(request.flags, MessageRequest::noWait)) {
        wanted_ = Wanted::Nothing;
    }
    if (has(request.flags, MessageRequest::withdraw)) {
        request_.bytesRequested = 0;
    }
    handle_.queue->wakeConsumers();
}

void RequestFeed::serveBeforeAnswering() {
    if (!serveOne() && handle_.consumer->seeker().isPending()) {
        throw SearchPending();
    }
}

void RequestFeed::forgetReceived(std::uint32_t globalIndex) {
    if (unconfirmed_ && hasReceived(globalIndex, *unconfirmed_)) {
        unconfirmed_.reset();
    }
    for (; !streamed_.empty() && hasReceived(globalIndex, streamed_.front().globalIndex); streamed_.pop_front()) {
        streamedBytes_ -= streamed_.front().bytes;
    }
}

void RequestFeed::setListener(bool isSet) {
    hasListener_ = isSet;
    handle_.consumer->releaseGroup();
    wanted_ = Wanted::Nothing;
    isPauseAnnounced_ = false;
    releaseGate();
    handle_.queue->wakeConsumers();
}

void RequestFeed::resumeListening(std::uint32_t lastReceived) {
    forgetReceived(lastReceived);
    // A listener that reads ahead takes the handle's last request to stand, and makes no other.
    if (hasListener_ && readsAhead() && !unconfirmed_) {
        wanted_ = Wanted::ByListener;
        request_.maxMessageLength = wire::unlimited;
        request_.flags = MessageRequest::byListener;
        selection_ = standingSelection_;
        handle_.queue->wakeConsumers();
    }
}

void RequestFeed::stopListening() {
    handle_.consumer->releaseGroup();
    if (wanted_ == Wanted::ByListener && !readsAhead()) {
        wanted_ = Wanted::Nothing;
    }
}

RequestFeed::~RequestFeed() {
    // Not releaseGate(): the session's handles are changing. The client restarts its listeners around a close.
    if (!session_.hasEnded() && gate_.busyHandle == handle_.number) {
        gate_.busyHandle = 0;
    }
}

void RequestFeed::interrupt(Reason reason) {
    if (wanted_ == Wanted::ByGet) {
        deliverFailure(conversation_, startDelivery(reason));
    }
}

void RequestFeed::releaseGate() {
    if (gate_.busyHandle == handle_.number) {
        gate_.busyHandle = 0;
        // The listeners take turns, or one with a backlog would starve the others.
        for (const bool comesLater : {true, false}) {
            conversation_.forEachFeed<RequestFeed>([&](RequestFeed& feed) {
                if (&feed != this && (feed.handle_.number > handle_.number) == comesLater &&
                    feed.wanted_ == Wanted::ByListener && feed.isWanted()) {
                    feed.serveOne();
                }
            });
        }
        conversation_.wakeConsumers();
    }
}

bool RequestFeed::readsAhead() const {
    return has(request_.queueStatus, MessageRequest::readsAhead);
}

bool RequestFeed::isWanted() const {
    return wanted_ == Wanted::ByGet || (wanted_ == Wanted::ByListener && gate_.started && gate_.busyHandle == 0);
}

RequestFeed::State RequestFeed::state() const {
    const Listener listener = gate_.started ? Listener::Started : Listener::Stopped;
    return {isWanted(), readsAhead() && streamable_, hasListener_ ? listener : Listener::None};
}

bool RequestFeed::mayStreamNext() {
    constexpr std::int32_t singly =
        wire::getOption::syncpoint | wire::getOption::browseFirst | wire::getOption::browseNext;
    if (!readsAhead()) {
        return false;
    }
    select(handle_, selection_, request_.getOptions);
    const std::optional<core::Consumer::Position> next = handle_.consumer->next(core::Consumer::Reads::Background);
    if (!next) {
        return false;
    }
    if (!streamable_ || has(request_.getOptions, singly) || (*next)->second.message->persistent) {
        announcePause();
        return false;
    }
    return std::cmp_less(streamedBytes_, request_.bytesRequested) && !conversation_.isCongested();
}

void RequestFeed::announcePause() {
    if (wanted_ == Wanted::Nothing && readsAhead() && !hasListener_ && !std::exchange(isPauseAnnounced_, true)) {
        notify(wire::Notification::streamPaused);
    }
}

void RequestFeed::notify(std::int32_t code, std::int32_t value) {
    wire::SegmentWriter writer = conversation_.send(wire::SegmentType::Notification);
    writer.write(wire::Notification{.handle = handle_.number, .code = code, .value = value});
    writer.finish();
}

bool RequestFeed::serveOne() {
    if (conversation_.isClosing() || conversation_.waitsForRestart(request_.getOptions)) {
        return false;
    }
    try {
        const bool streams = mayStreamNext();
        if (!streams && !isWanted()) {
            return false;
        }
        const bool isLimited = request_.maxMessageLength >= 0 && !streams;
        const std::optional<Fetched> fetched =
            fetch(conversation_, handle_,
                  {.options = request_.getOptions,
                   .selection = selection_,
                   .room = isLimited ? static_cast<std::size_t>(request_.maxMessageLength) : SIZE_MAX,
                   .canWait = !has(request_.flags, MessageRequest::noWait),
                   .isJms = isJms_});
        reportedObstacle_ = Reason::None;
        if (std::exchange(isInhibitionAnnounced_, false)) {
            notify(wire::Notification::getAllowed, wire::Notification::getEnabled);
        }
        wasPending_ = handle_.consumer->seeker().isPending();
        if (!fetched) {
            return false;
        }
        if (wanted_ == Wanted::ByListener && !streams) {
            gate_.busyHandle = handle_.number;
            // The listener's next request is the only sign that it has finished a message that needs no commit.
            handle_.consumer->keepGroup(fetched->freedGroup);
        }
        send(*fetched);
        return true;
    } catch (const Refusal& refusal) {
        if (isWanted()) {
            reportObstacle(refusal);
        }
        if (wanted_ == Wanted::ByGet) {
            deliverFailure(conversation_, startDelivery(refusal.reason()));
        } else {
            announcePause();
        }
        return false;
    }
}

/// A get is told a reason code, which is logged where it says too little. IBM's client would hand such a failure to a
/// listener as if it were a message, so a listener gets a notification, and its request stands.
void RequestFeed::reportObstacle(const Refusal& refusal) {
    const Reason reason = refusal.reason();
    const bool isListener = wanted_ == Wanted::ByListener;
    const bool needsText =
        reason == Reason::MsgTooBigForChannel || reason == Reason::OptionsError || reason == Reason::MatchOptionsError;
    if ((!isListener && !needsText) || std::exchange(reportedObstacle_, reason) == reason) {
        return;
    }
    conversation_.env().warn("a {} of {} gets no messages: {}", isListener ? "listener" : "consumer",
                             conversation_.session().describe(), refusal.what());
    // After any other reason, IBM's client would not call the listener again when the cause has gone.
    if (isListener && (reason == Reason::GetInhibited || reason == Reason::QDeleted)) {
        notify(wire::Notification::getInhibited, static_cast<std::int32_t>(reason));
        isInhibitionAnnounced_ = true;
    }
}

wire::Delivery RequestFeed::startDelivery(Reason reason) {
    wanted_ = Wanted::Nothing;
    unconfirmed_ = conversation_.lastGlobalIndex() + 1;
    wire::Delivery delivery{
        .prefix = {.handle = handle_.number, .index = ++lastIndex_, .selectionIndex = selection_.index},
        .reason = reason};
    if (lastIndex_ == 1) {
        delivery.queue = handle_.queue->name();
    }
    return delivery;
}

void RequestFeed::send(const Fetched& fetched) {
    wire::Delivery delivery = startDelivery(fetched.reason);
    delivery.token = wire::tokenOf(fetched.key);
    delivery.descriptor = fetched.message.descriptor;
    delivery.descriptor.version = selection_.descriptorVersion == 1 ? 1 : 2;
    conversation_.deliver(delivery, fetched.message, fetched.length, fetched.batch);
    if (readsAhead()) {
        streamed_.push_back({delivery.prefix.globalIndex, sizeof(wire::Descriptor) + fetched.length});
        streamedBytes_ += streamed_.back().bytes;
    }
}

} // namespace orchard::server
