#pragma once

#include "core/queues/long_jobs.hpp"
#include "core/queues/pager.hpp"

namespace orchard::core {

/// The local queues. It follows Objects, and has a Queue for each local queue that is defined there.
class Queues {
public:
    Queues(Environment& env, Store& store, Journal& journal, MessagePool& messages, Events& events, Objects& objects);

    /// Null unless it is a local queue.
    std::shared_ptr<Queue> find(std::string_view name) const;
    /// The same, but throws Refusal.
    std::shared_ptr<Queue> require(std::string_view name) const;
    QueueServices& services() { return services_; }
    Pager& pager() { return pager_; }

    /// A final `*` in `pattern` is replaced by unique digits. Throws Refusal.
    std::shared_ptr<Queue> createDynamic(Definition model, std::string_view pattern, bool temporary);
    /// Deletes the queue with its messages, whoever has it open.
    void discard(Queue& queue);
    /// Drops its messages, of which none may be held or uncommitted, and returns their number. The queue gets a new
    /// id, so they are gone at once, however long erasing them takes.
    std::size_t clear(Queue& queue);
    /// Gives the queue a definition with another name. It keeps its messages and its handles.
    void rename(Queue& queue, Definition definition);

    /// Takes back what PageIns::take() gave, and wakes the consumers that wait for it.
    void finishReads(Reads reads);
    bool needDispatch() const { return !services_.ready.empty(); }
    /// Offers messages to the consumers that were woken.
    void dispatch();

private:
    QueueServices services_;
    Objects& objects_;
    QueuesByName byName_;
    Pager pager_{services_, byName_};
    LongJobs upkeep_{services_};
    Connection following_;
};

} // namespace orchard::core
