#pragma once

#include "core/routing/retained_publications.hpp"

#include <list>

namespace orchard::core {

/// Stores the persistent puts and gets of prepared XA branches, and takes them up again after a restart.
class PreparedWork {
public:
    PreparedWork(Queues& queues, RetainedPublications& retained)
        : queues_(queues), services_(queues.services()), retained_(retained) {}

    /// Returns the number of records, which erase() needs.
    std::size_t write(const std::string& xid, std::list<UnitOfWork>& work);
    BatchNumber erase(const std::string& xid, std::size_t parts);
    /// Stages the puts and holds the gets again. `workOf` gives null for a branch that is not known.
    void restore(const std::function<UnitOfWork*(std::string_view xid)>& workOf);

private:
    void restore(UnitOfWork& work, const std::shared_ptr<Queue>& queue, const StoredEntry& put);

    Queues& queues_;
    QueueServices& services_;
    RetainedPublications& retained_;
};

} // namespace orchard::core
