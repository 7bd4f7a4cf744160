#pragma once

#include "standard/session.hpp"

namespace orchard::mq::standard {

/// Moves the messages of one consumer that have reached BOTHRESH, since such a queue manager leaves that to its
/// clients. Used under the connection's lock. Its methods throw Interrupted.
class Backout {
public:
    /// `queue` is empty for a subscription's managed queue.
    Backout(Session& session, std::string queue) : session_{session}, queue_{std::move(queue)} {}

    /// Puts the message on BOQNAME, or else on the dead-letter queue, under syncpoint. False if it is not due, or if
    /// neither takes it: no message is discarded.
    bool moveIfDue(Lock& lock, const Source& source, const Arrival& arrival);
    /// Puts a message that has left its queue at the end of it again, or else reports its loss. Does not throw.
    void putBack(Lock& lock, const Arrival& arrival, const std::string& destination);

private:
    struct Rule {
        std::int32_t threshold = 0;
        std::string queue;
        std::string deadLetterQueue;
    };

    Rule readRule(Lock& lock, const Source& source);
    bool put(Lock& lock, const std::string& queue, std::int32_t openOptions, const wire::PutCall& message);

    Session& session_;
    const std::string queue_;
    /// Read when the first message comes again.
    std::optional<Rule> rule_;
    /// Why the puts of the latest move have failed.
    std::string obstacles_;
    bool hasReportedObstacles_ = false;
};

} // namespace orchard::mq::standard
