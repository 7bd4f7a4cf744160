#pragma once

#include "transport/link.hpp"

#include <deque>

namespace orchard::amqp {

enum class Outcome {
    Accepted,
    /// Comes again as it was.
    Released,
    /// Comes again, flagged and counted.
    Failed,
    /// Never comes to this link again.
    Unwanted,
};

void settle(pn_delivery_t* delivery, Outcome outcome);

/// A link on which messages arrive, and those that wait in it. Under the transport's lock.
class ReceiverLink : public Link {
public:
    struct Arrival {
        pn_delivery_t* delivery = nullptr;
        std::string bytes;
    };

    /// `onEnd` is called when it has been detached, and the broker has taken back all that was not settled.
    ReceiverLink(Channel& channel, Terms terms, std::function<void()> onEnd = {});

    std::deque<Arrival>& arrived() { return arrived_; }
    /// Settles the oldest arrival, and returns its bytes.
    std::string takeOldest(Outcome outcome);
    /// Rises each time that the link is detached.
    std::uint64_t generation() const { return generation_; }

    /// Lets the broker send one message or, reading ahead, as many as the memory budget is likely to hold.
    /// False if that needed no new credit.
    bool grant(bool ahead);
    /// Asks the broker to send what it can now, and to forfeit the rest of its credit.
    void beginDrain();

    // These two give up at the deadline, and throw Interrupted.

    bool awaitDrain(Lock& lock, Deadline deadline = never);
    /// Unless a message waits here, gets one or learns that the broker has none.
    void fetch(Lock& lock, bool ahead, Deadline deadline = never);

    /// Gives back all that waits, as never seen.
    void releaseArrived();

protected:
    void ended() override;

private:
    void updated(pn_delivery_t* delivery) override;
    void flowed() override { endDrainIfDone(); }
    void onTimer() override;
    int outstanding() const { return pn_link_credit(get()) + static_cast<int>(arrived_.size()); }
    void adaptWindow(std::size_t size);
    void endDrainIfDone();

    std::function<void()> onEnd_;
    std::deque<Arrival> arrived_;
    std::string partial_;
    std::uint64_t generation_ = 0;
    bool draining_ = false;
    Deadline askAgain_;
    /// How many more times an empty drain is repeated before the queue counts as empty.
    int rechecks_ = 0;
    int window_ = 2;
};

} // namespace orchard::amqp
