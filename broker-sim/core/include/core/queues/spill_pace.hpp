#pragma once

#include "core/queues/queue_services.hpp"

namespace orchard::core {

/// The pager's policy on when entries that have no row are given one. The shorter memory is, the faster that goes:
/// a slice for each sync, then as much as the journal should hold, and at last each entry as it is put.
class SpillPace {
public:
    enum class Verdict {
        Spill,
        Wait,     ///< for the next slice
        PassOver, ///< so that the entries that have their rows need not wait for this one
    };

    explicit SpillPace(const QueueServices& services) : memory_(services.env.memory), journal_(services.journal) {}

    /// Whether an entry is spilled as it is put, so that the disk sets the pace of its publisher.
    static bool isDueAtPut(const MemoryBudget& memory, std::size_t resident, bool isPaged) {
        return resident > memory.mostResident() || (isPaged && memory.isPagingBehind());
    }

    /// These two enclose each slice.
    void beginSlice();
    void endSlice();
    Verdict judge(const Entry& entry, Slice& slice);

private:
    const MemoryBudget& memory_;
    const Journal& journal_;
    BatchNumber lastSlice_ = nothingToSync;
    /// These three are of the present slice.
    bool isOpen_ = true;
    std::size_t bytesBefore_ = 0;
    std::size_t judged_ = 0;
};

} // namespace orchard::core
