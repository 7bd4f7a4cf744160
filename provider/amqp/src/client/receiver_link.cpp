#include "client/receiver_link.hpp"

#include "mapping/encoder.hpp"

#include <algorithm>

namespace orchard::amqp {
namespace {

constexpr std::size_t windowMessages = 1024;
constexpr std::size_t windowBytes = 2 << 20;
/// Artemis ignores a drain that comes just as it has answered the last one.
constexpr std::chrono::milliseconds drainTimeout{200};
/// It also answers a drain whose credit a message has used up, and a late answer ends the next drain with nothing.
/// So after a message, emptiness is checked again, with pauses in which a late answer finds no drain to end.
constexpr int checksAfterMessage = 3;
constexpr std::chrono::milliseconds recheckPause{2};

} // namespace

void settle(pn_delivery_t* delivery, Outcome outcome) {
    pn_disposition_set_failed(pn_delivery_local(delivery), outcome >= Outcome::Failed);
    pn_disposition_set_undeliverable(pn_delivery_local(delivery), outcome == Outcome::Unwanted);
    pn_delivery_update(delivery, outcome == Outcome::Accepted   ? PN_ACCEPTED
                                 : outcome == Outcome::Released ? PN_RELEASED
                                                                : PN_MODIFIED);
    pn_delivery_settle(delivery);
}

ReceiverLink::ReceiverLink(Channel& channel, Terms terms, std::function<void()> onEnd)
    : Link{channel, std::move(terms)}, onEnd_{std::move(onEnd)} {}

bool ReceiverLink::grant(bool ahead) {
    const int wanted = ahead ? window_ : 1;
    if (!transport().isUp() || !isAttached() || draining_ || outstanding() > wanted / 2) {
        return false;
    }
    pn_link_flow(get(), wanted - outstanding());
    return true;
}

/// AMQP's credit counts messages only. So the window starts small, shrinks at once, and grows a message at a time.
void ReceiverLink::adaptWindow(std::size_t size) {
    const std::size_t fitting = std::clamp<std::size_t>(windowBytes / (size + 1), 1, windowMessages);
    window_ = std::min(window_ + 1, static_cast<int>(fitting));
}

void ReceiverLink::beginDrain() {
    if (isAttached() && pn_link_credit(get()) > 0) {
        draining_ = true;
        pn_link_set_drain(get(), true);
        askAgain_ = Clock::now() + drainTimeout;
        transport().setTimer(askAgain_);
    }
}

bool ReceiverLink::awaitDrain(Lock& lock, Deadline deadline) {
    return channel().awaitAnswer(lock, [this] { return !draining_; }, deadline);
}

void ReceiverLink::fetch(Lock& lock, bool ahead, Deadline deadline) {
    while (arrived_.empty()) {
        grant(ahead);
        beginDrain();
        if (!awaitDrain(lock, deadline) || !arrived_.empty() || rechecks_ == 0) {
            return;
        }
        --rechecks_;
        grant(ahead);
        channel().awaitAnswer(lock, [this] { return !arrived_.empty(); }, Clock::now() + recheckPause);
    }
}

void ReceiverLink::onTimer() {
    if (draining_) {
        Clock::now() >= askAgain_ ? beginDrain() : transport().setTimer(askAgain_);
    }
}

void ReceiverLink::endDrainIfDone() {
    if (!draining_ || pn_link_credit(get()) > 0) {
        return;
    }
    draining_ = false;
    pn_link_set_drain(get(), false);
    channel().makeActivity();
}

void ReceiverLink::updated(pn_delivery_t*) {
    // Reads from the link's current delivery, because the event's own may have been read at an earlier event.
    while (pn_delivery_t* delivery = pn_link_current(get())) {
        if (pn_delivery_aborted(delivery)) {
            partial_.clear();
            pn_delivery_settle(delivery);
            channel().makeActivity();
            continue;
        }
        const std::size_t before = partial_.size(), more = pn_delivery_pending(delivery);
        if (before + more > longestMessage) {
            return giveUp(failure(Reason::MsgTooBigForChannel, fmt::format("{}: the next message has over {} bytes",
                                                                           terms().attempt, longestMessage)));
        }
        partial_.resize(before + more);
        pn_link_recv(get(), partial_.data() + before, more);
        if (pn_delivery_partial(delivery)) {
            break;
        }
        pn_link_advance(get());
        adaptWindow(partial_.size());
        if (arrived_.empty()) {
            channel().makeActivity();
        }
        arrived_.push_back({delivery, std::exchange(partial_, {})});
    }
    rechecks_ = checksAfterMessage;
    endDrainIfDone();
}

std::string ReceiverLink::takeOldest(Outcome outcome) {
    Arrival arrival = std::move(arrived_.front());
    arrived_.pop_front();
    settle(arrival.delivery, outcome);
    return std::move(arrival.bytes);
}

void ReceiverLink::releaseArrived() {
    for (const Arrival& arrival : std::exchange(arrived_, {})) {
        settle(arrival.delivery, Outcome::Released);
    }
}

void ReceiverLink::ended() {
    ++generation_;
    arrived_.clear();
    partial_ = std::string{};
    draining_ = false;
    rechecks_ = 0;
    if (onEnd_) {
        onEnd_();
    }
}

} // namespace orchard::amqp
