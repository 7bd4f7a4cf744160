#include "multicast/reports.hpp"

#include "core/objects/events.hpp"
#include "wire/pcf_ids.hpp"

namespace orchard::server {
namespace {

using wire::extension::MulticastReport;

// The parameters that only these events have.
constexpr std::int32_t commInfoName = 2110, reliabilityIndicator = 1351, messagesSent = 790, repairPackets = 797,
                       packetsLost = 816, messagesDelivered = 819, packetsDropped = 822;

/// Rounded down, so that any loss shows.
int reliabilityOf(const MulticastReport& report) {
    const auto arrived = static_cast<double>(report.arrived);
    return report.lost == 0
               ? 100
               : std::min(99, static_cast<int>(100 * arrived / (arrived + static_cast<double>(report.lost))));
}

/// A total that has fallen has started again, with a new stream.
MulticastReport since(const MulticastReport& before, MulticastReport now) {
    for (const auto field : {&MulticastReport::messages, &MulticastReport::arrived, &MulticastReport::lost,
                             &MulticastReport::repaired, &MulticastReport::rejected}) {
        now.*field -= now.*field >= before.*field ? before.*field : 0;
    }
    return now;
}

core::Event eventOf(const Reporter& reporter, const MulticastReport& interval) {
    const auto count = [](std::uint64_t number) {
        return static_cast<std::int32_t>(std::min<std::uint64_t>(number, INT32_MAX));
    };
    const core::Subscription* subscription = reporter.subscription;
    return {
        core::eventQueue::publishSubscribe,
        wire::pcf::command::queueManagerEvent,
        static_cast<std::int32_t>(subscription != nullptr ? wire::Reason::McastSubStatus
                                                          : wire::Reason::McastPubStatus),
        {{wire::pcf::id::topicString, subscription != nullptr ? subscription->settings().topic : reporter.handle.topic},
         {commInfoName, reporter.zone.commInfo},
         {wire::pcf::id::applicationName, reporter.session.peer().application},
         {reliabilityIndicator, reliabilityOf(interval)},
         {subscription != nullptr ? messagesDelivered : messagesSent, count(interval.messages)},
         {packetsLost, count(interval.lost)},
         {repairPackets, count(interval.repaired)},
         {packetsDropped, count(interval.rejected)}}};
}

} // namespace

void record(core::QueueManager& manager, const Reporter& reporter, const MulticastReport& report) {
    core::MulticastUse& use = *reporter.handle.multicast;
    use.reliability = reliabilityOf(report);
    const std::optional<MulticastReport> before = std::exchange(use.totals, report);
    if (!before) {
        return;
    }
    const MulticastReport interval = since(*before, report);
    use.recentReliability = reliabilityOf(interval);
    if (interval.messages > 0 && reporter.subscription != nullptr) {
        reporter.subscription->status.messages += interval.messages;
        reporter.subscription->status.lastMessageAt = manager.env().wallNow();
    } else if (interval.messages > 0 && reporter.zone.zone.isExclusive) { // Otherwise its copies were counted.
        reporter.handle.publications += interval.messages;
        reporter.handle.lastPublishedAt = manager.env().wallNow();
    }
    if (use.recentReliability <= reporter.zone.eventsUpTo) {
        manager.events().raise(eventOf(reporter, interval));
    }
}

} // namespace orchard::server
