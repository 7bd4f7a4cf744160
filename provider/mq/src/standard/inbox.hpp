#pragma once

#include "standard/calls.hpp"
#include "standard/source.hpp"

namespace orchard::mq::standard {

/// Asks for the messages of a session's sources. Used under the connection's lock. Its waits throw Interrupted.
///
/// A message is in the session's unit of work from the moment that the queue manager sends it, and cannot go back
/// alone. So nothing is asked for while another message is on its way to the application, and no request stands during
/// a call that it could cross. Either one get waits, or the listeners do, which the queue manager serves one at a time.
/// Whoever else wants a message meanwhile interrupts that wait now and then.
class Inbox {
public:
    Inbox(Conversation& conversation, const Calls& calls) : conversation_{conversation}, calls_{calls} {}

    void add(Source& source) { sources_.push_back(&source); }
    /// Its requests must have ended.
    void remove(const Source& source) { std::erase(sources_, &source); }
    const std::vector<Source*>& sources() const { return sources_; }

    /// Asks, unless that has been done. An arrival counts as activity. `waitMillis` is only a hint.
    void ask(Lock& lock, Source& source, std::int32_t waitMillis);
    /// Fetches what the queue manager can give now, and ends the source's request.
    void poll(Lock& lock, Source& source);
    /// Ends the source's request. A message may cross that.
    void withdraw(Lock& lock, Source& source);
    void removeListener(Lock& lock, Source& source);

    /// Prepares for a call that leaves the unit of work's gets alone.
    void beforeCall(Lock& lock);
    /// Prepares for a commit or backout.
    void beforeEndOfWork(Lock& lock);
    /// While a listener runs it may make calls, though the others' requests stand.
    void setListenerRunning(bool isRunning) { isListenerRunning_ = isRunning; }

    bool isInWork(const Arrival& arrival) const { return arrival.workEpoch == conversation_.epoch(); }
    bool holdsWork(const Source& source) const;
    /// Whether a commit would take a message that the application has not seen.
    bool holdsWork() const;
    /// After a backout.
    void forgetWork();

    /// Has the session's waiting callers look again at that time.
    void lookAgainAt(Deadline time);
    void awaitActivity(Lock& lock, std::uint64_t mark, Deadline deadline);

    // For the conversation's owner.

    void delivered(const wire::Delivery& delivery);
    void notified(const wire::Notification& notification);
    void linkLost();

private:
    Source* find(std::int32_t handle) const;
    bool isHeldUp() const;
    void request(Source& source, Source::Asking asking, std::int32_t waitMillis);
    void notify(std::int32_t handle, std::int32_t code, std::int32_t value);
    void postGet(Source& source, std::int32_t waitMillis);
    void endGet(Lock& lock);
    void listen(Lock& lock, Source& source);
    void startListeners();
    void stopListeners(Lock& lock);

    Conversation& conversation_;
    const Calls& calls_;
    std::vector<Source*> sources_;
    std::uint32_t lastIndex_ = 0;
    Deadline nextLook_ = never;

    /// The source whose get is waiting, and the call if that is an MQGET.
    Source* getter_ = nullptr;
    Conversation::Ticket get_ = 0;
    bool mustRepeatGet_ = false;

    bool areListenersStarted_ = false;
    bool isListenerRunning_ = false;
    /// False from a listener's delivery under syncpoint until the next request.
    bool mayDeliverWork_ = false;
};

} // namespace orchard::mq::standard
