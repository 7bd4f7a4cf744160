// The classes STATMQI and STATQ, from the core's counters. Monitoring tools name their metrics after the
// descriptions, so an element that MQ has too keeps MQ's label.

#include "monitor/catalogue.hpp"

namespace orchard::server::monitor {
namespace {

const core::Counters& countersOf(const Subject& subject) {
    return subject.manager.env().counters;
}

Figures connections(const Subject& subject) {
    const core::Counters& counters = countersOf(subject);
    return {total("MQCONN/MQCONNX count", counters.connects),
            total("Failed MQCONN/MQCONNX count", counters.failed.connects),
            level("Concurrent connections - high water mark", counters.mostConnections),
            total("MQDISC count", counters.disconnects),
            level("Concurrent connections", subject.manager.sessions().size())};
}

Figures handles(const Subject& subject) {
    const core::Counters& counters = countersOf(subject);
    return {total("MQOPEN count", counters.opens), total("Failed MQOPEN count", counters.failed.opens),
            total("MQCLOSE count", counters.closes), total("Failed MQCLOSE count", counters.failed.closes)};
}

Figures inquiries(const Subject& subject) {
    const core::Counters& counters = countersOf(subject);
    return {total("MQINQ count", counters.inquiries - counters.failed.inquiries),
            total("Failed MQINQ count", counters.failed.inquiries),
            total("MQSET count", counters.sets - counters.failed.sets),
            total("Failed MQSET count", counters.failed.sets)};
}

Figures puts(const Subject& subject) {
    const core::Counters& counters = countersOf(subject);
    return {total("Interval total MQPUT/MQPUT1 count", counters.puts.messages()),
            total("Interval total MQPUT/MQPUT1 byte count", counters.puts.bytes()),
            total("Non-persistent message MQPUT count", counters.puts.nonPersistent.messages),
            total("Persistent message MQPUT count", counters.puts.persistent.messages),
            total("Failed MQPUT count", counters.failed.puts),
            total("Put non-persistent messages - byte count", counters.puts.nonPersistent.bytes),
            total("Put persistent messages - byte count", counters.puts.persistent.bytes),
            total("Dead-letter message count", counters.deadLetters)};
}

Figures gets(const Subject& subject) {
    const core::Counters& counters = countersOf(subject);
    return {total("Interval total destructive get- count", counters.gets.messages()),
            total("Interval total destructive get - byte count", counters.gets.bytes()),
            total("Non-persistent message destructive get - count", counters.gets.nonPersistent.messages),
            total("Persistent message destructive get - count", counters.gets.persistent.messages),
            total("Failed MQGET - count", counters.failed.gets),
            total("Got non-persistent messages - byte count", counters.gets.nonPersistent.bytes),
            total("Got persistent messages - byte count", counters.gets.persistent.bytes),
            total("Non-persistent message browse - count", counters.browses.nonPersistent.messages),
            total("Persistent message browse - count", counters.browses.persistent.messages),
            total("Non-persistent message browse - byte count", counters.browses.nonPersistent.bytes),
            total("Persistent message browse - byte count", counters.browses.persistent.bytes),
            total("Expired message count", counters.removed[core::Removal::Expired])};
}

Figures syncpoints(const Subject& subject) {
    const core::Counters& counters = countersOf(subject);
    return {total("Commit count", counters.commits), total("Rollback count", counters.rollbacks),
            total("Failed commit count", counters.failed.commits),
            total("Backed out message count", counters.backouts)};
}

Figures subscriptions(const Subject& subject) {
    const core::Counters& counters = countersOf(subject);
    return {total("Create durable subscription count", counters.durableSubscriptions.created),
            total("Create non-durable subscription count", counters.nonDurableSubscriptions.created),
            total("Create/alter/resume subscription count", counters.subscribes),
            total("Failed create/alter/resume subscription count", counters.failed.subscribes),
            total("Delete durable subscription count", counters.durableSubscriptions.removed),
            total("Delete non-durable subscription count", counters.nonDurableSubscriptions.removed),
            level("Subscriptions", subject.manager.subscriptions().all().size())};
}

Figures publications(const Subject& subject) {
    const core::Counters& counters = countersOf(subject);
    return {total("Topic MQPUT/MQPUT1 interval total", counters.publications.messages()),
            total("Interval total topic bytes put", counters.publications.bytes()),
            total("Published to subscribers - message count", counters.copies.messages()),
            total("Published to subscribers - byte count", counters.copies.bytes()),
            total("Non-persistent - topic MQPUT/MQPUT1 count", counters.publications.nonPersistent.messages),
            total("Persistent - topic MQPUT/MQPUT1 count", counters.publications.persistent.messages),
            total("Failed topic MQPUT/MQPUT1 count", counters.failed.publications),
            total("Missed by subscribers - message count", counters.missedCopies),
            total("Dropped as oldest - message count", counters.removed[core::Removal::Dropped])};
}

Figures queueHandles(const Subject& subject) {
    const core::QueueStatus& status = subject.queue->status();
    return {total("MQOPEN count", status.opens), total("MQCLOSE count", status.opens - status.handles)};
}

Figures queueInquiries(const Subject& subject) {
    const core::QueueStatus& status = subject.queue->status();
    return {total("MQINQ count", status.inquiries), total("MQSET count", status.sets)};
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
            total("MQGET browse non-persistent message count", status.browses.nonPersistent.messages),
            total("MQGET browse persistent message count", status.browses.persistent.messages),
            total("MQGET browse non-persistent byte count", status.browses.nonPersistent.bytes),
            total("MQGET browse persistent byte count", status.browses.persistent.bytes),
            total("rolled back MQGET count", status.backouts)};
}

Figures queueState(const Subject& subject) {
    const core::QueueStatus& status = subject.queue->status();
    return {total("messages expired", status.removed[core::Removal::Expired]),
            total("messages purged", status.removed[core::Removal::Cleared]), level("Queue depth", status.depth),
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

std::span<const Type> callTypes() {
    return ofCalls;
}

std::span<const Type> queueTypes() {
    return ofQueues;
}

} // namespace orchard::server::monitor
