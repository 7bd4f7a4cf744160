#pragma once

#include "core/queues/single_gets.hpp"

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

    /// Its own unit of work has got it. It keeps its place there, but has no entry any more.
    bool isWithdrawn() const { return !entry.message; }
};

/// Removes a message that is consumed outside a unit of work, together with staging its report.
BatchNumber acknowledge(Queue& queue, Queue::Held held);

/// Puts and gets that take effect together. After a commit or rollback it begins again, with a new id.
class UnitOfWork {
public:
    /// How large it may get.
    enum class Size {
        Bounded, ///< it ends in the turn of its commit or rollback
        Any,     ///< if it is large, it goes on as a LargeWork
    };

    explicit UnitOfWork(Environment& env, Size size = Size::Bounded) : env_(env), size_(size), id_(env.newNumber()) {}
    UnitOfWork(const UnitOfWork&) = delete;
    UnitOfWork& operator=(const UnitOfWork&) = delete;
    /// Rolls back what is not committed, and blames no message.
    ~UnitOfWork() { rollBack(Return::Seen, Return::Seen); }

    std::uint64_t id() const { return id_; }
    bool empty() const { return staged_.empty() && taken_.empty() && !large_ && singleCount() == 0; }

    void stage(Staged staged);
    std::size_t stagedCount() const;
    /// Takes back the puts beyond the first `count`.
    void unstageTo(std::size_t count);
    /// Says that unstageTo() will not take back what is staged so far.
    void keepStaged();
    /// Takes over what a bounded one has staged, and keeps it.
    void takeStaged(UnitOfWork& other);

    /// These two go in the order in which the messages came. Withdrawn puts are left out.
    void forEachPut(const std::function<void(Staged&)>& visit);
    void forEachGet(const std::function<void(const Taken&)>& visit) const;
    /// Takes back one of its puts, as if it were committed and consumed.
    void withdraw(Staged& put);
    /// Exchanges all that the two have put and taken, and their ids.
    void swap(UnitOfWork& other);

    /// Also stages the report of its delivery, if the message asks for one.
    void add(Taken taken);
    void addWithoutReport(Taken taken);
    /// Null if nothing is taken.
    const Taken* lastTaken() const { return taken_.empty() ? nullptr : &taken_.back(); }
    std::size_t takenCount() const;
    /// For gets that can be settled alone. A commit or rollback takes along those that are left.
    SingleGets& singles();
    std::size_t singleCount() const { return singles_ ? singles_->size() : 0; }

    /// Nobody sees its puts before the returned batch is synced, nor before `outcome` is.
    BatchNumber commit(BatchNumber outcome = nothingToSync);
    /// These two give the messages back as a Verdict says.
    BatchNumber rollBack(Return earlier, Return latest) { return rollBack({earlier, latest}); }
    BatchNumber fail() { return rollBack({.isFailure = true}); }
    /// Whether its latest large commit or rollback is still being carried out.
    bool isFinishing() const { return !finishing_.expired(); }
    /// Its owner has gone, so the consumers that fill it are served no more.
    void close() { isClosed_ = true; }
    bool isClosed() const { return isClosed_; }

private:
    BatchNumber rollBack(Verdict verdict);
    void reportDelivery(Queue& queue, const Entry& entry);
    LargeWork& large(QueueServices& services);
    /// Hands all that is left to the LargeWork, and gives that up.
    std::shared_ptr<LargeWork> endLarge();

    Environment& env_;
    Size size_;
    bool isClosed_ = false;
    std::uint64_t id_;
    /// These two are what is not yet with `large_`.
    std::vector<Staged> staged_;
    std::vector<Taken> taken_;
    std::unique_ptr<SingleGets> singles_;
    std::size_t stagedBytes_ = 0;
    std::shared_ptr<LargeWork> large_;
    std::weak_ptr<LargeWork> finishing_;
};

} // namespace orchard::core
