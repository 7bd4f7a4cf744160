#include "core/queues/spill_pace.hpp"

namespace orchard::core {

void SpillPace::beginSlice() {
    constexpr std::size_t mostUnsynced = 4 << 20;
    bytesBefore_ = journal_.unsyncedBytes();
    isOpen_ = journal_.isSynced(lastSlice_) || (memory_.callsForPaging(0) && bytesBefore_ < mostUnsynced);
    judged_ = 0;
}

void SpillPace::endSlice() {
    if (isOpen_ && journal_.unsyncedBytes() > bytesBefore_) {
        lastSlice_ = journal_.latest();
    }
}

SpillPace::Verdict SpillPace::judge(const Entry& entry, Slice& slice) {
    // The rows of a spilled entry may lie far apart, each in a page of its own, so a slice has few of them,
    // unless memory runs low.
    constexpr std::size_t stepsOfSpilling = 4, spillsInUrgentStep = 4, bytesPerStep = 256;
    const std::size_t steps =
        memory_.callsForPaging(0) ? (judged_++ % spillsInUrgentStep == 0 ? 1 : 0) : stepsOfSpilling;
    if (isOpen_ && slice.takeSteps(steps + entry.message->size / bytesPerStep)) {
        return Verdict::Spill;
    }
    return memory_.isPagingBehind() ? Verdict::PassOver : Verdict::Wait;
}

} // namespace orchard::core
