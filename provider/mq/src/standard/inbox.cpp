#include "standard/inbox.hpp"

namespace orchard::mq::standard {
namespace {

using Asking = Source::Asking;
using wire::Notification;
using wire::SegmentType;

constexpr std::int32_t wholeConnection = -1;
constexpr std::chrono::milliseconds pollInterval{50};
/// Nothing can end an MQGET early, so this is how long a close or another call may have to wait.
constexpr std::int32_t longestGetMillis = 200;

} // namespace

Source* Inbox::find(std::int32_t handle) const {
    const auto found = std::ranges::find(sources_, handle, &Source::handle);
    return found != sources_.end() && handle != 0 ? *found : nullptr;
}

bool Inbox::holdsWork(const Source& source) const {
    return std::ranges::any_of(source.arrived, [this](const Arrival& arrival) { return isInWork(arrival); });
}

bool Inbox::holdsWork() const {
    return std::ranges::any_of(sources_, [this](const Source* source) { return holdsWork(*source); });
}

bool Inbox::isHeldUp() const {
    return std::ranges::any_of(sources_, [this](Source* source) { return !source->isParked && holdsWork(*source); });
}

void Inbox::forgetWork() {
    for (Source* source : sources_) {
        std::erase_if(source->arrived, [](const Arrival& arrival) { return arrival.workEpoch != 0; });
    }
    conversation_.makeActivity();
}

void Inbox::ask(Lock& lock, Source& source, std::int32_t waitMillis) {
    if (source.isRequested || !source.arrived.empty() || isHeldUp()) {
        return;
    }
    const bool joinsListeners = source.hasListener && calls_.isShared();
    if (source.mustPoll || (getter_ != nullptr && getter_ != &source) || (areListenersStarted_ && !joinsListeners)) {
        if (Clock::now() >= source.nextPoll) {
            source.mustPoll = false;
            poll(lock, source);
            source.nextPoll = Clock::now() + pollInterval;
        }
        lookAgainAt(source.nextPoll);
    } else if (joinsListeners) {
        listen(lock, source);
    } else if (calls_.isShared()) {
        getter_ = &source;
        request(source, Asking::Waiting, waitMillis);
    } else {
        const std::int32_t most = sources_.size() > 1 ? std::int32_t{pollInterval.count()} : longestGetMillis;
        postGet(source, waitMillis == wire::unlimited ? most : std::min(waitMillis, most));
    }
    conversation_.link().flush();
}

void Inbox::request(Source& source, Asking asking, std::int32_t waitMillis) {
    source.isRequested = true;
    conversation_.sendSegment(
        {.type = SegmentType::RequestMessages, .request = wire::flowRequest},
        [&](wire::Writer& writer) { source.writeRequest(writer, asking, waitMillis, lastIndex_); });
}

void Inbox::postGet(Source& source, std::int32_t waitMillis) {
    const auto onReply = [this, &source](const Result& result, wire::Reader& body) {
        getter_ = nullptr;
        source.isRequested = false;
        mustRepeatGet_ = !source.add(result.header.reason, result.failed() ? wire::GetCall() : wire::readGetCall(body),
                                     conversation_.epoch());
        conversation_.makeActivity();
    };
    get_ = conversation_.post(
        SegmentType::Get, source.handle(), [&](wire::Writer& writer) { source.writeGet(writer, waitMillis); }, onReply);
    getter_ = &source;
    source.isRequested = true;
}

/// A get that does not wait replaces one that does, and its confirmation comes behind any delivery.
void Inbox::endGet(Lock& lock) {
    if (getter_ == nullptr) {
        return;
    }
    if (!calls_.isShared()) {
        conversation_.await(lock, get_);
        return;
    }
    Source& source = *getter_;
    conversation_.confirm(lock, SegmentType::RequestMessages,
                          [&](wire::Writer& writer) { source.writeRequest(writer, Asking::Now, 0, lastIndex_); });
    getter_ = nullptr;
    source.isRequested = false;
    conversation_.makeActivity(); // Whoever waits for it has to ask again.
}

void Inbox::poll(Lock& lock, Source& source) {
    if (getter_ != &source || !calls_.isShared()) {
        endGet(lock);
        stopListeners(lock);
        if (!source.arrived.empty() || source.fault || (isHeldUp() && !source.isBrowsing())) {
            return;
        }
    }
    do {
        mustRepeatGet_ = false;
        calls_.isShared() ? void(getter_ = &source) : postGet(source, 0);
        endGet(lock);
    } while (mustRepeatGet_);
}

void Inbox::notify(std::int32_t handle, std::int32_t code, std::int32_t value) {
    conversation_.sendSegment(
        {.type = SegmentType::Notification, .request = wire::flowRequest},
        [&](wire::Writer& writer) { writer.write(Notification{.handle = handle, .code = code, .value = value}); });
}

void Inbox::listen(Lock& lock, Source& source) {
    source.isWithdrawn = false;
    if (!source.isAnnounced) {
        stopListeners(lock);
    }
    if (isHeldUp()) {
        return;
    }
    areListenersStarted_ ? request(source, Asking::ForListener, 0) : startListeners();
    mayDeliverWork_ = true;
}

void Inbox::startListeners() {
    for (Source* source : sources_) {
        if (source->hasListener && source->handle() != 0 && !std::exchange(source->isAnnounced, true)) {
            notify(source->handle(), Notification::queueState, Notification::hasListener);
        }
    }
    notify(wholeConnection, Notification::connectionState, Notification::started);
    for (Source* source : sources_) {
        if (source->isAnnounced && !source->isWithdrawn && !source->fault && source->arrived.empty()) {
            request(*source, Asking::ForListener, 0);
        }
    }
    notify(wholeConnection, Notification::listenersReady, static_cast<std::int32_t>(lastIndex_));
    areListenersStarted_ = true;
}

void Inbox::stopListeners(Lock& lock) {
    if (!areListenersStarted_) {
        return;
    }
    conversation_.confirm(lock, SegmentType::Notification, [](wire::Writer& writer) {
        writer.write(Notification{.handle = wholeConnection, .code = Notification::connectionState});
    });
    areListenersStarted_ = mayDeliverWork_ = false;
    for (Source* source : sources_) {
        source->isRequested = false;
    }
    conversation_.makeActivity();
}

void Inbox::withdraw(Lock& lock, Source& source) {
    if (getter_ == &source) {
        endGet(lock);
    }
    if (source.hasListener && !std::exchange(source.isWithdrawn, true)) {
        stopListeners(lock);
    }
}

void Inbox::removeListener(Lock& lock, Source& source) {
    source.hasListener = source.isWithdrawn = false;
    if (std::exchange(source.isAnnounced, false)) {
        endGet(lock);
        stopListeners(lock);
        notify(source.handle(), Notification::queueState, 0);
        conversation_.link().flush();
    }
}

void Inbox::beforeCall(Lock& lock) {
    endGet(lock);
    if (!isListenerRunning_) {
        stopListeners(lock);
    }
}

void Inbox::beforeEndOfWork(Lock& lock) {
    beforeCall(lock);
    if (mayDeliverWork_) {
        stopListeners(lock);
    }
}

void Inbox::lookAgainAt(Deadline time) {
    if (time < nextLook_) {
        nextLook_ = time;
        conversation_.makeActivity(); // Another thread may be waiting with the later time.
    }
}

void Inbox::awaitActivity(Lock& lock, std::uint64_t mark, Deadline deadline) {
    conversation_.awaitActivity(lock, mark, std::min(deadline, nextLook_));
    if (nextLook_ != never && Clock::now() >= nextLook_) {
        nextLook_ = never;
        conversation_.makeActivity();
    }
}

void Inbox::delivered(const wire::Delivery& delivery) {
    lastIndex_ = delivery.prefix.globalIndex;
    Source* source = find(delivery.prefix.handle);
    if (source == nullptr) {
        return;
    }
    source->add(delivery, conversation_.epoch());
    if (delivery.reason == Reason::None && isInWork(source->arrived.back())) {
        mayDeliverWork_ = false;
    }
    if (getter_ == source) {
        getter_ = nullptr;
    }
    conversation_.makeActivity();
}

void Inbox::notified(const Notification& notification) {
    Source* source = find(notification.handle);
    if (source == nullptr || !calls_.isShared()) {
        return;
    }
    if (notification.code == Notification::getInhibited) {
        source->setFault(notification.value != 0 ? static_cast<Reason>(notification.value) : Reason::GetInhibited);
    } else if (notification.code == Notification::tooLong) {
        source->setFault(Reason::MsgTooBigForChannel);
    } else if (notification.code == Notification::streamFailed) {
        source->mustPoll = true;
    } else if (notification.code != Notification::streamPaused && notification.code != Notification::getAllowed) {
        return;
    }
    source->isRequested = false;
    conversation_.makeActivity();
}

void Inbox::linkLost() {
    for (Source* source : sources_) {
        source->attach(0);
    }
    lastIndex_ = 0;
    getter_ = nullptr;
    areListenersStarted_ = mayDeliverWork_ = false;
}

} // namespace orchard::mq::standard
