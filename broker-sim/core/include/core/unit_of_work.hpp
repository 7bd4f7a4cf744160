#pragma once

#include "core/queue.hpp"
#include "wire/back_off.hpp"

namespace orchard::core {

class QueueManager;
class Subscription;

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

/// A message on its way to a queue that has reserved room for it.
struct Staged {
    std::shared_ptr<Queue> queue;
    Entry entry;
    /// Set if the entry is that subscription's copy.
    std::shared_ptr<Subscription> subscription;
    /// Set if the entry is to be the retained publication of that topic.
    std::unique_ptr<std::string> retainedTopic;
};

/// Puts and gets that take effect together.
class UnitOfWork {
public:
    explicit UnitOfWork(QueueManager& manager) : manager_(manager) {}

    void stage(Staged staged);
    std::size_t stagedCount() const { return staged_.size(); }
    /// Sets Stamp::sender of the publications that are staged to be retained.
    void signRetained(const std::string& sender);
    /// Takes back the puts beyond the first `count`.
    void unstageTo(std::size_t count);
    void add(Taken taken) { taken_.push_back(std::move(taken)); }
    bool empty() const { return staged_.empty() && taken_.empty(); }
    /// Null if nothing is taken.
    const Taken* lastTaken() const { return taken_.empty() ? nullptr : &taken_.back(); }
    std::size_t takenCount() const { return taken_.size(); }

    /// With `isRecorded`, its outcome goes into the journal's next batch, and nobody sees its puts before that is
    /// synced.
    void commit(bool isRecorded = false);
    /// `latest` is for the message that was taken last, `earlier` for the others.
    void rollBack(Return earlier, Return latest);
    /// The application's rollback. It counts as a failure of a message only if that can be singled out.
    void fail();
    /// Rises with each commit and rollback.
    std::uint64_t round() const { return round_; }

private:
    QueueManager& manager_;
    std::vector<Staged> staged_;
    std::vector<Taken> taken_;
    std::uint64_t round_ = 0;
};

} // namespace orchard::core
