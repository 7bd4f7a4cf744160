#include "transport/link.hpp"

#include <api/pending_close.hpp>

#include <algorithm>

namespace orchard::amqp {

Channel::~Channel() {
    Lock lock = transport_.lock();
    end(lock);
    transport_.remove(lock, *this);
}

pn_session_t* Channel::session() {
    if (session_ == nullptr) {
        session_ = pn_session(transport_.connection());
        pn_session_set_context(session_, this);
        pn_session_open(session_);
    }
    return session_;
}

void Channel::end(Lock& lock) {
    observer_ = {};
    // Detached one by one, because a broker keeps a plain subscription of an ended session for a while.
    std::ranges::for_each(links_, &Link::abandon);
    if (session_ == nullptr) {
        return;
    }
    pn_session_close(session_);
    transport_.flush();
    if (!wait(lock, [this] { return session_ == nullptr; }, Clock::now() + transport_.timeout())) {
        transport_.abortConnection("it did not answer a close within CONNECTTIMEOUT");
    }
}

void Channel::ended(pn_session_t* session) {
    if (auto* channel = static_cast<Channel*>(pn_session_get_context(session))) {
        channel->session_ = nullptr;
        channel->makeActivity();
    }
    pn_session_set_context(session, nullptr);
    pn_session_free(session);
}

void Channel::makeActivity() {
    ++activity_;
    changed_.notify_all();
}

void Channel::awaitActivity(Lock& lock, std::uint64_t mark, Deadline deadline) {
    transport_.flush();
    const auto changed = [&] { return activity_ != mark; };
    deadline == never ? changed_.wait(lock, changed) : void(changed_.wait_until(lock, deadline, changed));
}

void Channel::beginClosing() {
    if (closers_++ == 0) {
        closingSince_ = Clock::now();
        changed_.notify_all();
    }
}

Deadline Channel::closeDeadline(Deadline waitingSince) const {
    const Deadline since = std::min(closers_ > 0 ? closingSince_ : never, api::PendingClose::awaitsCallerSince());
    return since != never ? std::max(waitingSince, since) + transport_.timeout() : never;
}

bool Channel::wait(Lock& lock, const std::function<bool()>& done, Deadline deadline) {
    transport_.flush();
    for (const Deadline start = Clock::now(); !done();) {
        const Deadline limit = std::min(deadline, closeDeadline(start));
        if (Clock::now() >= limit) {
            return false;
        }
        const Deadline until = std::min(limit, api::PendingClose::nextLook());
        until == never ? changed_.wait(lock) : void(changed_.wait_until(lock, until));
    }
    return true;
}

bool Channel::awaitAnswer(Lock& lock, const std::function<bool()>& answered, Deadline deadline) {
    const std::uint64_t epoch = transport_.epoch();
    if (!wait(lock, [&] { return epoch != transport_.epoch() || answered(); }, deadline)) {
        if (Clock::now() >= deadline) {
            return false;
        }
        transport_.abortConnection("it did not answer within CONNECTTIMEOUT of a close");
    }
    if (epoch != transport_.epoch()) {
        throw Interrupted{};
    }
    return true;
}

void Channel::retrying(Lock& lock, const std::function<void()>& call) {
    do {
        if (!wait(lock, [this] { return transport_.isUp() || transport_.hasEnded(); })) {
            fail(Reason::ConnectionBroken, "the connection was lost, and a close has ended the wait for its return");
        }
        transport_.requireWorking();
    } while (!completes(call));
}

void Channel::socketLost() {
    session_ = nullptr;
    std::ranges::for_each(links_, &Link::drop);
    makeActivity();
}

void Channel::stateChanged() {
    if (observer_) {
        observer_();
    }
    makeActivity();
}

void Channel::onTimer() {
    std::ranges::for_each(links_, &Link::onTimer);
}

void Channel::restore(LinkRole role) {
    for (Link* link : links_) {
        link->restore(role);
    }
}

bool Channel::isAttaching() const {
    return std::ranges::any_of(links_, &Link::isAttaching);
}

} // namespace orchard::amqp
