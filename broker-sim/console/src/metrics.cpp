#include "metrics.hpp"

#include "exposition.hpp"
#include "facts.hpp"
#include "walks.hpp"

#include <api/version.hpp>

namespace orchard::console {
namespace {

using core::Counters;
using core::ObjectKind;
using core::Removal;

constexpr std::size_t longestText = 16 << 20;
constexpr Metric activeMetric{"orchard_active", "1 while this process serves the queue manager, and 0 on a standby."};

struct TrafficMetrics {
    core::Traffic Counters::* traffic;
    Metric messages;
    Metric bytes;
};

constexpr TrafficMetrics trafficMetrics[] = {
    {&Counters::puts,
     {"orchard_puts_total", "Messages put on queues."},
     {"orchard_put_bytes_total", "Bytes put on queues."}},
    {&Counters::publications,
     {"orchard_publications_total", "Messages published."},
     {"orchard_publication_bytes_total", "Bytes published."}},
    {&Counters::copies,
     {"orchard_copies_total", "Copies of publications given to subscriptions."},
     {"orchard_copy_bytes_total", "Bytes given to subscriptions."}},
    {&Counters::gets,
     {"orchard_gets_total", "Messages taken from queues for good."},
     {"orchard_get_bytes_total", "Bytes taken from queues for good."}},
};

constexpr std::pair<std::uint64_t Counters::*, Metric> counterMetrics[] = {
    {&Counters::missedCopies, {"orchard_copies_missed_total", "Copies that a subscription's queue could not take."}},
    {&Counters::failedDeliveries,
     {"orchard_failed_deliveries_total", "Deliveries that counted as a message's failure."}},
    {&Counters::deadLetters, {"orchard_dead_letters_total", "Messages sent to the dead-letter queue."}},
    {&Counters::backouts, {"orchard_backouts_total", "Messages that went back after they may have been seen."}},
    {&Counters::commits, {"orchard_commits_total", "Commits and acknowledgements."}},
    {&Counters::rollbacks, {"orchard_rollbacks_total", "Rollbacks."}},
    {&Counters::connects, {"orchard_connects_total", "Connections made."}},
    {&Counters::syncs, {"orchard_syncs_total", "Batches synced to disk."}},
    {&Counters::syncedBytes, {"orchard_synced_bytes_total", "Bytes of changes synced to disk."}},
    {&Counters::events, {"orchard_events_total", "Event messages put."}},
    {&Counters::lostEvents, {"orchard_events_lost_total", "Event messages that no queue took."}},
};

constexpr std::pair<std::uint64_t Counters::Failures::*, const char*> failingCalls[] = {
    {&Counters::Failures::connects, "connect"}, {&Counters::Failures::opens, "open"},
    {&Counters::Failures::puts, "put"},         {&Counters::Failures::publications, "publish"},
    {&Counters::Failures::gets, "get"},         {&Counters::Failures::subscribes, "subscribe"},
    {&Counters::Failures::commits, "commit"}};

constexpr std::pair<Removal, const char*> removalCauses[] = {
    {Removal::Expired, "expired"}, {Removal::Dropped, "dropped"}, {Removal::Cleared, "cleared"},
    {Removal::Deleted, "deleted"}, {Removal::Moved, "moved"},     {Removal::SetAside, "set_aside"}};

/// Only the queue manager counts Deleted, because a deleted object's series ends with it.
void addRemovals(Exposition& out, const Metric& metric, const core::Removals& removed, const std::string& object = {}) {
    for (const auto& [cause, name] : removalCauses) {
        if (object.empty() || cause != Removal::Deleted) {
            out.add(metric, removed[cause], object + (object.empty() ? "" : ",") + label("cause", name));
        }
    }
}

void addCounters(Exposition& out, const Counters& counters) {
    for (const auto& [traffic, messages, bytes] : trafficMetrics) {
        for (const bool isPersistent : {false, true}) {
            const core::Tally& tally =
                isPersistent ? (counters.*traffic).persistent : (counters.*traffic).nonPersistent;
            const std::string labels = label("persistent", isPersistent ? "true" : "false");
            out.add(messages, tally.messages, labels);
            out.add(bytes, tally.bytes, labels);
        }
    }
    for (const auto& [counter, metric] : counterMetrics) {
        out.add(metric, counters.*counter);
    }
    out.add({"orchard_copies_dropped_total", "Messages dropped by FULLACT(DROPOLD)."},
            counters.removed[Removal::Dropped]);
    out.add({"orchard_expired_total", "Messages that expired on queues."}, counters.removed[Removal::Expired]);
    addRemovals(out, {"orchard_removed_total", "Messages that left their queues unconsumed."}, counters.removed);
    for (const auto& [counter, call] : failingCalls) {
        out.add({"orchard_failed_calls_total", "Calls of applications that were refused."}, counters.failed.*counter,
                label("call", call));
    }
    out.addSeconds({"orchard_sync_seconds_total", "Time spent syncing to disk."}, counters.syncMicroseconds);
}

void addManager(Exposition& out, core::QueueManager& manager, core::Millis startedAt) {
    const core::Environment& env = manager.env();
    out.add(activeMetric, 1);
    out.add({"orchard_info", "The queue manager's name and version."}, 1,
            label("queue_manager", manager.name()) + ',' + label("version", orchard::api::version()));
    out.addSeconds({"orchard_start_time_seconds", "When the queue manager started, since 1970."},
                   static_cast<std::uint64_t>(manager.env().clock.wallTime(startedAt)) * 1000);
    out.add({"orchard_connections", "Connections, as DISPLAY CONN lists them."}, manager.sessions().size());
    out.add({"orchard_subscriptions", "Subscriptions of every kind."}, manager.subscriptions().all().size());
    out.add({"orchard_messages", "Committed messages on all queues."}, manager.queues().services().totalDepth);
    out.add({"orchard_memory_budget_bytes", "The memory budget."}, env.memory.total());
    out.add({"orchard_memory_short", "1 while deep queues are refused for lack of memory, or soon will be."},
            env.memory.isShort() ? 1 : 0);
    out.add({"orchard_cached_message_bytes", "Message data held in memory."}, manager.messages().residentBytes());
    out.add({"orchard_unsynced_bytes", "Changes that wait for the disk."}, manager.journal().unsyncedBytes());
    out.add({"orchard_disk_nearly_full", "1 while persistent messages are refused for lack of space."},
            manager.isDiskNearlyFull() ? 1 : 0);
    addCounters(out, env.counters);
}

void addHolder(Exposition& out, core::QueueManager& manager, const core::Principal& principal, const Metric& metric,
               const std::string& queue, std::uint64_t bytes) {
    const core::Subscription* owner = manager.router().shortage().ownerOf(queue);
    if (owner != nullptr ? mayDisplay(manager, principal, *owner)
                         : mayDisplay(manager, principal, ObjectKind::LocalQueue, queue)) {
        out.add(metric, bytes,
                label("queue", queue) + ',' + label("subscription", owner != nullptr ? owner->definition().name : ""));
    }
}

void addLargestHolder(Exposition& out, core::QueueManager& manager, const core::Principal& principal) {
    const core::MemoryBudget& memory = manager.env().memory;
    if (const std::optional<core::MemoryBudget::Holder> holder = memory.largestHolder(); holder && memory.isShort()) {
        addHolder(out, manager, principal,
                  {"orchard_memory_largest_holder_bytes", "While memory is short, what the largest backlog takes."},
                  holder->queue, holder->bytes);
    }
    if (const std::shared_ptr<const core::Queue> filler = manager.router().shortage().diskFiller()) {
        addHolder(out, manager, principal,
                  {"orchard_disk_largest_holder_bytes", "While the disk is short, what the largest backlog takes."},
                  filler->name(), static_cast<std::uint64_t>(filler->diskBytes()));
    }
}

/// The same figures under a queue's and a subscription's names.
struct ReaderMetrics {
    std::string_view asking, neverAsked, held, heldSeconds, silentSeconds, oldestSeconds;
};
constexpr ReaderMetrics ofQueue{
    "orchard_queue_consumers_asking", "orchard_queue_consumers_never_asked", "orchard_queue_held",
    "orchard_queue_held_seconds",     "orchard_queue_silent_seconds",        "orchard_queue_oldest_message_seconds"};
constexpr ReaderMetrics ofSubscription{"orchard_subscription_consumers_asking",
                                       "orchard_subscription_consumers_never_asked",
                                       "orchard_subscription_held",
                                       "orchard_subscription_held_seconds",
                                       "orchard_subscription_silent_seconds",
                                       "orchard_subscription_oldest_message_seconds"};

std::uint64_t secondsOf(core::Millis time) {
    return static_cast<std::uint64_t>(time / 1000);
}

void addReaders(Exposition& out, const ReaderMetrics& names, core::Queue& queue, const std::string& labels) {
    const core::ReadersSummary readers(core::readersOf(queue));
    out.add({names.asking, "Consumers that ask for messages."}, readers.asking, labels);
    out.add({names.neverAsked, "Consumers that have never asked for a message."}, readers.neverAsked, labels);
    out.add({names.held, "Messages that consumers hold unacknowledged."}, readers.held, labels);
    out.add({names.heldSeconds, "How long the oldest of those has been held."}, secondsOf(readers.heldFor), labels);
    out.add({names.silentSeconds, "The longest silence of a consumer's client."}, secondsOf(readers.silentFor), labels);
    out.add({names.oldestSeconds, "The age of the oldest waiting message."}, secondsOf(core::ageOfOldest(queue)),
            labels);
}

/// A clone is known by its process, so that a reconnection starts no new series.
void addClones(Exposition& out, const core::Queue& queue, const std::string& ofOwner) {
    std::map<std::string, std::vector<core::ReaderStatus>> clones;
    for (const core::ReaderStatus& reader : core::readersOf(queue)) {
        if (const core::Peer* peer = reader.peer) {
            clones[ofOwner + ',' + label("application", peer->application) + ',' +
                   label("host", peer->address.substr(0, peer->address.rfind('('))) + ',' +
                   label("process", std::to_string(peer->processId))]
                .push_back(reader);
        }
    }
    for (const auto& [labels, readers] : clones) {
        const core::ReadersSummary clone(readers);
        out.add({"orchard_clone_asking", "The clone's consumers that ask for messages."}, clone.asking, labels);
        out.add({"orchard_clone_held", "Messages that the clone holds unacknowledged."}, clone.held, labels);
        out.add({"orchard_clone_held_seconds", "How long it has held the oldest."}, secondsOf(clone.heldFor), labels);
        out.add({"orchard_clone_silent_seconds", "Time since it last sent anything."}, secondsOf(clone.silentFor),
                labels);
        out.add({"orchard_clone_failures_total", "Deliveries to it that have failed."}, clone.failures, labels);
    }
}

void addQueue(Exposition& out, core::Queue& queue) {
    const std::string labels = label("queue", queue.name());
    const core::QueueStatus& status = queue.status();
    out.add({"orchard_queue_depth", "Messages on the queue that are not yet acknowledged."}, status.depth, labels);
    out.add({"orchard_queue_max_depth", "The queue's MAXDEPTH."}, queue.settings().maxDepth, labels);
    out.add({"orchard_queue_consumers", "Handles open for input."}, status.inputHandles, labels);
    out.add({"orchard_queue_puts_total", "Messages put on the queue."}, status.puts.messages(), labels);
    out.add({"orchard_queue_gets_total", "Messages taken from the queue."}, status.gets.messages(), labels);
    out.add({"orchard_queue_expired_total", "Messages that expired on the queue."},
            status.rare->removed[Removal::Expired], labels);
    out.add({"orchard_queue_failed_deliveries_total", "Deliveries that counted as a message's failure."},
            status.rare->failedDeliveries, labels);
    out.add({"orchard_queue_resting", "Failed messages that wait to come again."}, queue.restingCount(), labels);
    addRemovals(out, {"orchard_queue_removed_total", "Messages that left the queue unconsumed."}, status.rare->removed,
                labels);
    addReaders(out, ofQueue, queue, labels);
}

void addSubscription(Exposition& out, core::QueueManager& manager, const core::Subscription& subscription) {
    const SubscriptionLoad load = loadOf(manager, subscription);
    const std::string labels =
        label("subscription", subscription.definition().name) + ',' + label("topic", subscription.settings().topic);
    const core::SubscriptionStatus& status = subscription.status;
    out.add({"orchard_subscription_backlog", "The depth of the subscription's queue."}, load.backlog, labels);
    out.add({"orchard_subscription_consumers", "Consumers attached."}, load.consumers, labels);
    out.add({"orchard_subscription_idle_seconds", "Time without a consumer."},
            static_cast<std::uint64_t>(load.idleSeconds), labels);
    out.add({"orchard_subscription_messages_total", "Copies given to the subscription."}, status.messages, labels);
    out.add({"orchard_subscription_lost_total", "Copies that it missed or dropped because its queue was full."},
            status.missed + status.dropped, labels);
    if (const core::Queue* queue = manager.subscriptions().queueOf(subscription)) {
        out.add({"orchard_subscription_failed_deliveries_total", "Deliveries that counted as a message's failure."},
                queue->status().rare->failedDeliveries, labels);
        out.add({"orchard_subscription_resting", "Failed messages that wait to come again."}, queue->restingCount(),
                labels);
        addRemovals(out, {"orchard_subscription_removed_total", "Messages that left its queue unconsumed."},
                    queue->status().rare->removed, labels);
        addReaders(out, ofSubscription, *manager.queues().require(queue->name()), labels);
        addClones(out, *queue, label("subscription", subscription.definition().name));
    }
}

void addChannels(Exposition& out, const EngineCalls& engine, const core::Principal& principal) {
    // A receiver has an instance for each queue manager that uses it.
    std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> runningAndMessages;
    for (network::ChannelStatus& status : engine.gateway().network().channels().status()) {
        if (mayDisplay(engine.manager(), principal, ObjectKind::Channel, status.facts["CHANNEL"])) {
            auto& [running, messages] = runningAndMessages[status.facts["CHANNEL"]];
            running += status.facts["STATUS"] == "RUNNING" ? 1 : 0;
            messages += static_cast<std::uint64_t>(api::parseInteger(status.facts["MSGS"]).value_or(0));
        }
    }
    for (const auto& [name, figures] : runningAndMessages) {
        const std::string labels = label("channel", name);
        out.add({"orchard_channel_running", "Running instances of a channel between queue managers."}, figures.first,
                labels);
        out.add({"orchard_channel_messages_total", "Messages since the channel connected."}, figures.second, labels);
    }
}

} // namespace

std::string standbyMetrics() {
    Exposition out;
    out.add(activeMetric, 0);
    return out.finish();
}

std::string gatherMetrics(EngineCalls& engine, const core::Principal& principal, core::Millis startedAt) {
    core::QueueManager& manager = engine.manager();
    Exposition out;
    engine.run([&] {
        manager.authorizer().require(principal, core::Right::Display, ObjectKind::QueueManager, manager.name());
        addManager(out, manager, startedAt);
        addLargestHolder(out, manager, principal);
        addChannels(out, engine, principal);
    });
    std::uint64_t omitted = 0;
    const auto hasRoom = [&] {
        omitted += out.size() < longestText ? 0 : 1;
        return out.size() < longestText;
    };
    // Temporary and managed queues are left out, because their generated names would pile up series in Prometheus.
    forEachObject(engine, ObjectKind::LocalQueue, [&](const core::Definition& each) {
        if (each.kind == ObjectKind::LocalQueue && !each.is(Attr::DEFTYPE, "TEMPDYN") && !each.state.isManaged &&
            mayDisplay(manager, principal, each.kind, each.name) && hasRoom()) {
            addQueue(out, *manager.queues().find(each.name));
        }
    });
    std::set<std::string> seen; // One can be made anew during the walk, and a series may not repeat.
    forEachSubscription(engine, [&](const core::Subscription& each) {
        const std::string& name = each.definition().name;
        if (!name.empty() && !each.settings().isProxy && mayDisplay(manager, principal, each) && hasRoom() &&
            seen.insert(name).second) {
            addSubscription(out, manager, each);
        }
    });
    out.add({"orchard_omitted_objects", "Queues and subscriptions left out, because this text reached 16 MiB."},
            omitted);
    return out.finish();
}

} // namespace orchard::console
