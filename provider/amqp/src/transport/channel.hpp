#pragma once

#include "transport/transport.hpp"

namespace orchard::amqp {

class Link;
enum class LinkRole { TemporaryQueue, Consumer, Producer, Other };

/// An AMQP session, begun when its first link needs it, on whose events its users wait.
/// Used under the transport's lock, but made and destroyed without it.
class Channel {
public:
    explicit Channel(Transport& transport) : transport_{transport} { transport_.add(transport_.lock(), *this); }
    ~Channel();

    Transport& transport() const { return transport_; }
    /// It is called when the transport has come up, gone down or ended.
    void observe(std::function<void()> observer) { observer_ = std::move(observer); }
    /// Ends the session with its links, and waits a finite time for the broker to have done so.
    void end(Lock& lock);

    /// Needs no lock.
    std::uint64_t activity() const { return activity_; }
    void makeActivity();
    void awaitActivity(Lock& lock, std::uint64_t mark, Deadline deadline);
    /// Between these two, which nest, each wait is limited to CONNECTTIMEOUT.
    void beginClosing();
    void endClosing() { --closers_; }
    /// `never` unless it is closing, or a close waits for the calling thread.
    Deadline closeDeadline(Deadline waitingSince) const;

    /// Waits across losses of the socket. False at the deadline, or when a close has waited for CONNECTTIMEOUT.
    bool wait(Lock& lock, const std::function<bool()>& done, Deadline deadline = never);
    /// Waits for the broker's answer on this socket. False at the deadline. Throws Interrupted if the socket is lost.
    bool awaitAnswer(Lock& lock, const std::function<bool()>& answered, Deadline deadline = never);
    /// Makes a call once the transport is up, and again whenever it is interrupted. Throws JMSException.
    void retrying(Lock& lock, const std::function<void()>& call);

    // For the transport.

    void socketLost();
    void stateChanged();
    void onTimer();
    void restore(LinkRole role);
    bool isAttaching() const;
    static void ended(pn_session_t* session);

private:
    friend class Link;

    pn_session_t* session();

    Transport& transport_;
    std::function<void()> observer_;
    pn_session_t* session_ = nullptr;
    std::vector<Link*> links_;
    std::atomic<std::uint64_t> activity_ = 0;
    std::condition_variable changed_;
    int closers_ = 0;
    Deadline closingSince_;
};

} // namespace orchard::amqp
