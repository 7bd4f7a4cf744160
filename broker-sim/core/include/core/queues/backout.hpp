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
/// `latest` is for the message that was taken last, and `earlier` for the others.
BatchNumber giveBackAll(std::vector<Taken> taken, Return earlier, Return latest);
/// After the application's rollback. That counts as a failure of a message only if the message can be singled out.
BatchNumber giveBackFailed(std::vector<Taken> taken);

} // namespace orchard::core
