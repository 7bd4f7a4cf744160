// The classes STATMQI and STATQ, from the core's counters. Monitoring tools name their metrics after the
// descriptions, so an element that MQ has too keeps MQ's label.

#include "monitor/catalogue.hpp"

namespace orchard::server::monitor {
namespace {

Figures connections(const Subject& subject) {
    return {total("MQCONN/MQCONNX count", subject.counters.connects),
            total("Failed MQCONN/MQCONNX count", subject.counters.failed.connects),
            level("Concurrent connections - high water mark", subject.counters.mostConnections),
            total("MQDISC count", subject.counters.disconnects),
            level("Concurrent connections", subject.manager.sessions().size())};
}

Figures handles(const Subject& subject) {
    return {total("MQOPEN count", subject.counters.opens), total("Failed MQOPEN count", subject.counters.failed.opens),
            total("MQCLOSE count", subject.counters.closes),
            total("Failed MQCLOSE count", subject.counters.failed.closes)};
}

Figures inquiries(const Subject& subject) {
    return {total("MQINQ count", subject.counters.inquiries - subject.counters.failed.inquiries),
            total("Failed MQINQ count", subject.counters.failed.inquiries),
            total("MQSET count", subject.counters.sets - subject.counters.failed.sets),
            total("Failed MQSET count", subject.counters.failed.sets)};
}

Figures puts(const Subject& subject) {
    return {total("Interval total MQPUT/MQPUT1 count", subject.counters.puts.messages()),
            total("Interval total MQPUT/MQPUT1 byte count", subject.counters.puts.bytes()),
            total("Non-persistent message MQPUT count", subject.counters.puts.nonPersistent.messages),
            total("Persistent message MQPUT count", subject.counters.puts.persistent.messages),
            total("Failed MQPUT count", subject.counters.failed.puts),
            total("Put non-persistent messages - byte count", subject.counters.puts.nonPersistent.bytes),
            total("Put persistent messages - byte count", subject.counters.puts.persistent.bytes),
            total("Dead-letter message count", subject.counters.deadLetters)};
}

Figures gets(const Subject& subject) {
    return {total("Interval total destructive get- count", subject.counters.gets.messages()),
            total("Interval total destructive get - byte count", subject.counters.gets.bytes()),
            total("Non-persistent message destructive get - count", subject.counters.gets.nonPersistent.messages),
            total("Persistent message destructive get - count", subject.counters.gets.persistent.messages),
            total("Failed MQGET - count", subject.counters.failed.gets),
            total("Got non-persistent messages - byte count", subject.counters.gets.nonPersistent.bytes),
            total("Got persistent messages - byte count", subject.counters.gets.persistent.bytes),
            total("Non-persistent message browse - count", subject.counters.browses.nonPersistent.messages),
            total("Persistent message browse - count", subject.counters.browses.persistent.messages),
            total("Non-persistent message browse - byte count", subject.counters.browses.nonPersistent.bytes),
            total("Persistent message browse - byte count", subject.counters.browses.persistent.bytes),
            total("Expired message count", subject.counters.removed[core::Removal::Expired])};
}

Figures syncpoints(const Subject& subject) {
    return {total("Commit count", subject.counters.commits), total("Rollback count", subject.counters.rollbacks),
            total("Failed commit count", subject.counters.failed.commits),
            total("Backed out message count", subject.counters.backouts)};
}

Figures subscriptions(const Subject& subject) {
    return {total("Create durable subscription count", subject.counters.durableSubscriptions.created),
            total("Create non-durable subscription count", subject.counters.nonDurableSubscriptions.created),
            total("Create/alter/resume subscription count", subject.counters.subscribes),
            total("Failed create/alter/resume subscription count", subject.counters.failed.subscribes),
            total("Delete durable subscription count", subject.counters.durableSubscriptions.removed),
            total("Delete non-durable subscription count", subject.counters.nonDurableSubscriptions.removed),
            level("Subscriptions", subject.manager.subscriptions().all().size())};
}

Figures publications(const Subject& subject) {
    return {total("Topic MQPUT/MQPUT1 interval total", subject.counters.publications.messages()),
            total("Interval total topic bytes put", subject.counters.publications.bytes()),
            total("Published to subscribers - message count", subject.counters.copies.messages()),
            total("Published to subscribers - byte count", subject.counters.copies.bytes()),
            total("Non-persistent - topic MQPUT/MQPUT1 count", subject.counters.publications.nonPersistent.messages),
            total("Persistent - topic MQPUT/MQPUT1 count", subject.counters.publications.persistent.messages),
            total("Failed topic MQPUT/MQPUT1 count", subject.counters.failed.publications),
            total("Missed by subscribers - message count", subject.counters.missedCopies),
            total("Dropped as oldest - message count", subject.counters.removed[core::Removal::Dropped])};
}

Figures queueHandles(const Subject& subject) {
    const core::QueueStatus& status = subject.queue->status();
    return {total("MQOPEN count", status.opens), total("MQCLOSE count", status.opens - status.handles)};
}

Figures queueInquiries(const Subject& subject) {
    const core::QueueStatus& status = subject.queue->status();
    return {total("MQINQ count", status.rare->inquiries), total("MQSET count", status.rare->sets)};
}

Figures queuePuts(const Subject& subject) {
    const core::Traffic& traffic = subject.queue->status().puts;
    return {total("MQPUT/MQPUT1 count", traffic.messages()),
            total("MQPUT byte count", traffic.bytes()),
            total("MQPUT non-persistent message count", traffic.nonPersistent.messages),
            total("MQPUT persistent message count", traffic.persistent.messages),
            total("non-persistent byte count", traffic.nonPersistent.bytes),
            total("persistent byte count", traffic.persistent.bytes)};
}

Figures queueGets(const Subject& subject) {
    const core::QueueStatus& status = subject.queue->status();
    return {total("MQGET count", status.gets.messages()),
            total("MQGET byte count", status.gets.bytes()),
            total("destructive MQGET non-persistent message count", status.gets.nonPersistent.messages),
            total("destructive MQGET persistent message count", status.gets.persistent.messages),
            total("destructive MQGET non-persistent byte count", status.gets.nonPersistent.bytes),
            total("destructive MQGET persistent byte count", status.gets.persistent.bytes),
            total("MQGET browse non-persistent message count", status.rare->browses.nonPersistent.messages),
            total("MQGET browse persistent message count", status.rare->browses.persistent.messages),
            total("MQGET browse non-persistent byte count", status.rare->browses.nonPersistent.bytes),
            total("MQGET browse persistent byte count", status.rare->browses.persistent.bytes),
            total("rolled back MQGET count", status.rare->backouts)};
}

Figures queueState(const Subject& subject) {
    const core::QueueStatus& status = subject.queue->status();
    return {total("messages expired", status.rare->removed[core::Removal::Expired]),
            total("messages purged", status.rare->removed[core::Removal::Cleared]), level("Queue depth", status.depth),
            level("open input count", status.inputHandles), level("open output count", status.outputHandles)};
}

constexpr Type ofCalls[] = {{"CONNDISC", "MQCONN and MQDISC", connections},
                            {"OPENCLOSE", "MQOPEN and MQCLOSE", handles},
                            {"INQSET", "MQINQ and MQSET", inquiries},
                            {"PUT", "MQPUT", puts},
                            {"GET", "MQGET", gets},
                            {"SYNCPOINT", "Commit and rollback", syncpoints},
                            {"SUBSCRIBE", "Subscribe", subscriptions},
                            {"PUBLISH", "Publish", publications}};
constexpr Type ofQueues[] = {{"OPENCLOSE", "MQOPEN and MQCLOSE", queueHandles},
                             {"INQSET", "MQINQ and MQSET", queueInquiries},
                             {"PUT", "MQPUT and MQPUT1", queuePuts},
                             {"GET", "MQGET", queueGets},
                             {"GENERAL", "Depth, expiry and handles", queueState}};

} // namespace

constexpr Class callClass{"STATMQI", "API usage statistics", ofCalls};
constexpr Class queueClass{"STATQ", "API per-queue usage statistics", ofQueues, true};

} // namespace orchard::server::monitor
