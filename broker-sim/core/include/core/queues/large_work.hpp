#pragma once

#include "core/queues/filling.hpp"
#include "core/queues/unit_of_work.hpp"
#include "core/storage/work_part.hpp"

namespace orchard::core {

/// A unit of work that is too large to commit or roll back in one turn, or in one batch.
///
/// As it grows, each part of it is stored as a record. So its commit is one more small record, and what that promises
/// is then carried out a part at a time. If a crash comes first, the next start carries out the rest.
class LargeWork : public std::enable_shared_from_this<LargeWork> {
public:
    static constexpr std::size_t partSize = 2048;

    LargeWork(QueueServices& services, std::uint64_t id) : services_(services), id_(id) {}

    void addPuts(std::vector<Staged> staged);
    void addGets(std::vector<Taken> taken);
    std::size_t stagedCount() const { return stagedCount_; }
    std::size_t takenCount() const { return takenCount_; }
    void forEachPut(const std::function<void(Staged&)>& visit);
    void forEachGet(const std::function<void(const Taken&)>& visit) const;
    /// One of its puts may have been withdrawn.
    void noteWithdrawal() { hasWithdrawals_ = true; }

    /// Carries out the first part, and returns the batch that has the commit. Nobody sees its puts before that is
    /// synced, nor before `outcome` is.
    BatchNumber commit(BatchNumber outcome);
    void rollBack(Verdict verdict);

    /// By the key of its record `committing`: where a unit of work's puts begin on each queue.
    using Commits = std::map<std::string, std::map<QueueId, std::int64_t>, std::less<>>;
    /// Carries out, directly in the store, the commits that an earlier run has left unfinished. It leaves those
    /// records for the caller to erase.
    static Commits recover(Journal& journal, Store& store);

private:
    struct Part {
        /// A deque's small blocks fit the holes that paged entries have left in the heap.
        std::deque<Staged> staged;
        std::deque<Taken> taken;
        /// Of its record. Empty if it has nothing persistent.
        std::string key;
    };
    /// What the work does to one queue.
    struct Share {
        /// Set if it has puts, until the commit hands it to the filling.
        std::shared_ptr<Queue> queue;
        std::uint32_t puts = 0;
        /// Its puts and gets that are not yet carried out.
        std::uint32_t left = 0;
        std::int64_t nextSequence = 0;
        std::optional<Filling> filling;
    };

    /// The parts keep the queues alive.
    using Shares = std::map<Queue*, Share>;

    /// Each queue goes free as soon as it has its share, so that not all consumers wake in one turn.
    void noteDone(Shares::iterator share);
    void store(Part& part, const WorkPart& stored);
    /// Stores the parts again that have lost a put.
    void reviseParts();
    void step();
    void commitPart(Part& part);
    void rollBackPart(Part& part);

    QueueServices& services_;
    std::uint64_t id_;
    std::deque<Part> parts_;
    Shares shares_;
    /// Those with puts. The commit must pass them all in one turn, and a walk of the map would wait for each node.
    std::vector<Share*> toFill_;
    Blame blame_;
    std::size_t stagedCount_ = 0;
    std::size_t takenCount_ = 0;
    bool isStored_ = false;
    bool isCommitted_ = false;
    bool hasWithdrawals_ = false;
    BatchNumber commitBatch_ = nothingToSync;
    BatchNumber lastStep_ = nothingToSync;
    /// What its parts take beyond what their queues count.
    MemoryShare memory_{services_.env.memory};
    Alarm stepping_{services_.env.clock.alarms, [this] { step(); }};
};

} // namespace orchard::core
