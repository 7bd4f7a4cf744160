#pragma once

#include "format.hpp"

#include <core/objects/definition.hpp>
#include <store/salvage.hpp>

#include <set>

namespace orchard::store {

/// Words for a record, which may be damaged.
std::string describe(const core::Record& record);

/// The queues and subscriptions of a salvaged store. It makes up for those that are lost, since a queue manager erases
/// the messages of a queue that is not defined.
class Definitions {
public:
    Definitions(const Database& database, SalvageReport& report);

    /// Adds a definition from commits that may be long past, unless it clashes with one that is there.
    void addIfAbsent(const core::Record& record);
    /// Defines a queue whose name is `name`, or starts with it. Returns the name.
    std::string defineHoldingQueue(core::QueueId id, std::string name, std::string_view purpose);
    /// Leaves nothing that depends on a record that is lost.
    void reconcile();

    /// A line of the report for each queue.
    std::map<core::QueueId, SalvagedQueue> list() const;
    core::QueueId lastQueueId() const { return queues_.empty() ? 0 : queues_.rbegin()->first; }

private:
    void take(const core::Record& record);
    void save(const core::Definition& queue);
    void reconcileSubscriptions();
    void reconcileChannels();

    const Database& database_;
    SalvageReport& report_;
    RowWriter rows_;
    std::map<core::QueueId, std::string> queues_;
    /// Of queues of every kind.
    std::set<std::string> queueNames_;
    std::set<std::string> subscriptionNames_;
    /// Subscriptions' names, by their managed queue's.
    std::map<std::string, std::string> owners_;
    bool hasManager_ = false;
};

} // namespace orchard::store
