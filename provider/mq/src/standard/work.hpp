#pragma once

#include "standard/inbox.hpp"

namespace orchard::mq::standard {

/// A session's unit of work. It never commits a message that the application has not seen.
/// Used under the connection's lock.
class Work {
public:
    Work(Conversation& conversation, Calls& calls, Inbox& inbox, jms::SessionMode mode)
        : conversation_{conversation}, calls_{calls}, inbox_{inbox}, mode_{mode} {}

    bool isTransacted() const { return mode_ == jms::SessionMode::Transacted; }
    bool isAutomatic() const { return api::isAutomatic(mode_); }
    /// Whether the application has seen or sent something that a backout would undo.
    bool isBegun() const;

    void noteSend(bool isAsynchronous, bool isPersistent);
    /// The application has been given the message.
    void noteTaken(Source& source, Arrival arrival);
    /// The library has dealt with a message by itself. That is committed at once, unless it is part of more.
    void noteDealtWith(Lock& lock);
    /// Sends back what has arrived for the source, if that undoes nothing else.
    void returnUnseen(Lock& lock, Source& source);
    /// The same for whatever the application has looked at and left, which would hold up automatic acknowledgements.
    void returnParked(Lock& lock);
    /// The same, for a source that is closing. If it cannot be done, the unit of work can only be rolled back.
    /// `putBack` gets a message in hand that then fails, if that has left its queue for good.
    using PutBack = std::function<void(Lock&, const Arrival&)>;
    void release(Lock& lock, Source& source, const PutBack& putBack);

    /// In the automatic modes. If that fails, the messages come again, flagged.
    void acknowledgeTaken(Lock& lock);
    /// Throws JMSException.
    void commit(Lock& lock);
    void rollback(Lock& lock);
    /// Before MQDISC, which would commit.
    void abandon(Lock& lock);
    void linkLost();

private:
    struct Taken {
        /// Null once it is closed.
        Source* source;
        Arrival arrival;
        PutBack putBack;
    };

    void commitIfAlone(Lock& lock);
    /// Why the asynchronous puts since the last call have failed. Empty if none has.
    std::string takePutFailure(Lock& lock);
    void backOut(Lock& lock);
    [[noreturn]] void failRolledBack(Lock& lock, std::string_view why);

    Conversation& conversation_;
    Calls& calls_;
    Inbox& inbox_;
    const jms::SessionMode mode_;

    /// What is to be acknowledged automatically.
    std::vector<Taken> inHand_;
    /// A commit would cover something.
    bool hasWork_ = false;
    bool hasAsynchronousPuts_ = false;
    /// One of those is not persistent, so its failure need not fail the commit.
    bool mustCheckPuts_ = false;
    /// Some of the work was lost with a link, so the rest must not take effect.
    bool isLost_ = false;
    /// It has a message of a closed consumer, which the application never saw.
    bool hasOrphan_ = false;
};

} // namespace orchard::mq::standard
