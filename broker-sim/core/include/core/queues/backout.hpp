#pragma once

#include "core/queues/queue.hpp"
#include "wire/back_off.hpp"

/// What becomes of messages that go back to their queues: which is blamed, how long it rests, and when it is set aside.
namespace orchard::core {

using wire::BackOff;

/// A message that was taken from its queue and is not yet acknowledged.
struct Taken {
    std::shared_ptr<Queue> queue;
    Queue::Held held;
    BackOff backOff;
    ConsumerId consumer = 0;
    /// It was got as a part of a group or segmented message. To rest or set aside a part would strand the others.
    bool isPart = false;
};

/// What is known of a message that goes back to its queue.
enum class Return {
    Unseen,   ///< as it was
    Seen,     ///< flagged
    Suspect,  ///< flagged, and delivered alone
    Involved, ///< flagged; it was rolled back with others, and any of them may be to blame
    Failed,   ///< flagged, and one step nearer to its backout threshold
};

/// Decides when a message has failed too often, and sets it aside.
class BackoutPolicy {
public:
    virtual ~BackoutPolicy() = default;
    /// The BOTHRESH that applies to the message, or 0.
    virtual std::int64_t thresholdFor(const Queue& queue, const Entry& entry) = 0;
    /// Copies the message to another queue if it has reached its threshold. Absent if it has to stay.
    virtual std::optional<BatchNumber> backOutIfDue(const Queue& queue, const Entry& entry) = 0;
    /// For the log, as in "message ID:… of subscription 'a' has failed 6 times".
    virtual std::string describeFailure(const Queue& queue, const Entry& entry) = 0;
};

BatchNumber giveBack(Taken taken, Return how);

/// How the messages of a unit of work go back.
struct Verdict {
    /// `latest` is for the message that was taken last, and `earlier` for the others.
    Return earlier = Return::Involved;
    Return latest = Return::Involved;
    /// The application has rolled back. That counts as a failure of a message only if the message can be singled out.
    bool isFailure = false;
};

/// Shares a verdict out among the messages of a unit of work. They must stay where they are until they have gone back.
class Blame {
public:
    /// In the order in which they were taken.
    void add(const Taken& taken);
    void decide(Verdict verdict);
    BatchNumber giveBack(Taken& taken) const;

private:
    /// What one consumer has brought to the unit of work.
    struct Share {
        std::size_t size = 0;
        const Taken* last = nullptr;
        /// The strictest of its messages.
        std::size_t limit = SIZE_MAX;
        std::uint16_t mostBackouts = 0;
        bool isToBeHalved = false;

        bool isOverLimit() const { return size > limit; }
    };

    std::map<ConsumerId, Share> shares_;
    const Taken* last_ = nullptr;
    Verdict verdict_;
};

} // namespace orchard::core
