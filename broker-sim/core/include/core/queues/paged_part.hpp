#pragma once

#include "core/queues/page_index.hpp"
#include "core/queues/spill_pace.hpp"

#include <deque>

namespace orchard::core {

/// One pass over a queue, from its newest entries, that pages them out until about `keep` are left.
struct Shedding {
    std::size_t keep = 0;
    /// It goes on below this block. Absent before it has begun.
    std::optional<Block> below;
};

/// The entries of one queue that are only on disk. It takes them out of the queue's memory a block at a time, and
/// brings them back.
///
/// A persistent entry has its row anyway. Any other is first spilled: it gets a row under a spare queue id, which the
/// next start erases. An entry leaves memory only once its row is synced, so a page can be read at any time.
class PagedPart : public std::enable_shared_from_this<PagedPart> {
public:
    explicit PagedPart(Queue& queue);

    /// Its entries now belong to that queue, which has their queue id.
    void handTo(Queue& queue) { queue_ = &queue; }
    const PageIndex& index() const { return index_; }
    /// Takes up a page that an earlier run has stored.
    void restore(Block block, Page page);
    /// The queue is empty, and lets go of this.
    void end();

    /// Gives a row to an entry that has none, unless the disk is nearly full. Says whether it has one.
    bool spill(EntryKey key, Entry& entry);
    void writeSpilled(EntryKey key, Entry& entry);
    void eraseSpilled(EntryKey key);
    /// False if the pass has to go on later.
    bool shed(Shedding& pass, Slice& slice, SpillPace& pace);

    /// Has the page read in the background, after which the queue's consumers are woken.
    void request(Block block);
    /// Reads it now.
    void load(Block block);
    /// Makes the pages count as ready whose delayed entries are due, and requests those with expired ones. False if
    /// there is more to do.
    bool handleDue(Effort& effort);
    /// When handleDue() next has something to do.
    std::optional<Millis> nextTime() const;
    /// Requests the first few pages.
    void requestOldest();

private:
    struct Leaving {
        BatchNumber batch;
        std::size_t count;
    };
    struct Arrival {
        Block block;
        Millis at;
        /// QueueServices::bytesPagedIn just after it.
        std::uint64_t mark;
    };
    struct Rows;

    std::vector<Entries::iterator> entriesIn(Block block) const;
    std::optional<Block> residentBlockBelow(Block block) const;
    bool hasJustArrived(Block block) const;
    /// False if it must be repeated.
    bool prepareToLeave(Block block, const std::vector<Entries::iterator>& entries, Slice& slice, SpillPace& pace);
    void pageOut(Block block);
    Rows rowsFor(Block block) const;
    void pageIn(Block block, Rows& rows);
    bool isRecorded(const Page& page) const;

    Queue* queue_;
    QueueServices& services_;
    PageIndex index_;
    /// 0 until the first entry is spilled.
    QueueId spareId_ = 0;
    /// The blocks whose entries leave memory once that batch is synced.
    std::map<Block, Leaving> leaving_;
    /// The blocks that are being read, each with the number of its request.
    std::map<Block, std::uint64_t> reading_;
    /// The blocks that were read last. Whoever asked for them must find them still there.
    std::vector<Arrival> arrivals_;
    MemoryShare memory_;
};

} // namespace orchard::core
