#pragma once

#include "core/queues/backout.hpp"

namespace orchard::core {

/// Is told when the commit places a staged message on its queue.
class PutObserver {
public:
    virtual ~PutObserver() = default;
    /// Returns the batch of any change that it makes in turn.
    virtual BatchNumber onPlaced(Queue& queue, EntryKey key, const Message& message) = 0;
};

/// A message on its way to a queue that has reserved room for it.
struct Staged {
    std::shared_ptr<Queue> queue;
    Entry entry;
    std::shared_ptr<PutObserver> observer;
};

/// Puts and gets that take effect together. After a commit or rollback it begins again, with a new id.
class UnitOfWork {
public:
    explicit UnitOfWork(Environment& env) : env_(env), id_(env.newNumber()) {}
    UnitOfWork(const UnitOfWork&) = delete;
    UnitOfWork& operator=(const UnitOfWork&) = delete;
    /// Rolls back what is not committed, and blames no message.
    ~UnitOfWork() { rollBack(Return::Seen, Return::Seen); }

    std::uint64_t id() const { return id_; }
    bool empty() const { return staged_.empty() && taken_.empty(); }

    void stage(Staged staged);
    std::size_t stagedCount() const { return staged_.size(); }
    /// Takes back the puts beyond the first `count`.
    void unstageTo(std::size_t count);

    void add(Taken taken) { taken_.push_back(std::move(taken)); }
    /// Null if nothing is taken.
    const Taken* lastTaken() const { return taken_.empty() ? nullptr : &taken_.back(); }
    std::size_t takenCount() const { return taken_.size(); }

    /// Nobody sees its puts before the returned batch is synced, nor before `outcome` is.
    BatchNumber commit(BatchNumber outcome = nothingToSync);
    /// These two give the messages back as giveBackAll() and giveBackFailed() do.
    BatchNumber rollBack(Return earlier, Return latest) { return giveBackAll(abandon(), earlier, latest); }
    BatchNumber fail() { return giveBackFailed(abandon()); }

private:
    std::vector<Taken> abandon();

    Environment& env_;
    std::uint64_t id_;
    std::vector<Staged> staged_;
    std::vector<Taken> taken_;
};

} // namespace orchard::core
