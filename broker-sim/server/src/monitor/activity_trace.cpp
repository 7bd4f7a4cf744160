#include "monitor/activity_trace.hpp"

#include "core/base/limits.hpp"

#include <bit>

namespace orchard::server {
namespace {

constexpr std::size_t callsInMessage = 100;
/// Long enough that a traced reader of its own trace does not keep itself busy.
constexpr core::Millis collectingTime = 500;
/// An hour, in tenths of a second, so that a queue that nobody reads stops growing.
constexpr std::int32_t lifeOfTrace = 36'000;

wire::pcf::Group headOf(const std::string& queueManager, const core::Peer& peer) {
    namespace id = wire::pcf::id;
    return {{id::queueManagerName, queueManager},
            {id::applicationName, peer.application},
            {id::applicationType, peer.applicationType},
            {id::processId, static_cast<std::int32_t>(peer.processId)},
            {id::user, peer.principal.user},
            {id::channelName, peer.channel},
            {id::connectionName, peer.address},
            {id::connectionId, wire::pcf::Bytes{std::string(peer.id.view())}}};
}

wire::pcf::Group recordOf(const Activity& activity, core::Millis wallTime) {
    namespace id = wire::pcf::id;
    wire::pcf::Group facts{{id::operation, static_cast<std::int32_t>(activity.operation)},
                           {id::operationDate, core::localTime(wallTime, "%Y-%m-%d")},
                           {id::operationTime, core::localTime(wallTime, "%H:%M:%S")},
                           {id::completion, static_cast<std::int32_t>(activity.completion)},
                           {id::reason, static_cast<std::int32_t>(activity.reason)}};
    if (activity.handle > 0) {
        facts.emplace_back(id::handle, activity.handle);
    }
    for (const auto& [selector, text] :
         {std::pair(id::objectName, &activity.object), std::pair(id::objectString, &activity.topic)}) {
        if (!text->empty()) {
            facts.emplace_back(selector, text->substr(0, core::limits::topicLength));
        }
    }
    if (activity.length) {
        facts.emplace_back(id::messageLength, static_cast<std::int32_t>(*activity.length));
        facts.emplace_back(id::messageId, wire::pcf::Bytes{std::string(activity.messageId.view())});
    }
    return facts;
}

} // namespace

ActivityTrace::ActivityTrace(core::QueueManager& manager)
    : manager_(manager), root_(fmt::format("{}/INFO/QMGR/{}/ActivityTrace/", core::adminTopicRoot, manager.name())),
      publishing_(manager.env().clock.alarms, [this] { publishAll(); }),
      following_(manager.subscriptions().listed.connect(std::bind_front(&ActivityTrace::follow, this))) {
    for (const auto& [id, subscription] : manager.subscriptions().all()) {
        follow(*subscription, true);
    }
}

void ActivityTrace::follow(const core::Subscription& subscription, bool exists) {
    const std::string_view topic = subscription.settings().topic;
    if (!topic.starts_with(root_)) {
        return;
    }
    if (exists) {
        subscribed_.emplace(topic.substr(root_.size()));
    } else if (const auto found = subscribed_.find(topic.substr(root_.size())); found != subscribed_.end()) {
        subscribed_.erase(found);
    }
}

std::vector<std::string> ActivityTrace::topicsFor(const core::Peer& peer) const {
    std::vector<std::string> topics;
    for (auto [subject, name] : {std::pair("ApplName/", peer.application), std::pair("ChannelName/", peer.channel),
                                 std::pair("ConnectionId/", wire::toHex(peer.id.view()))}) {
        std::ranges::replace(name, '/', '&'); // as MQ's tools write it
        if (subscribed_.contains(subject + name)) {
            topics.push_back(root_ + subject + name);
        }
    }
    return topics;
}

void ActivityTrace::add(const core::Peer& peer, const Activity& activity) {
    const auto [place, isNew] = open_.try_emplace(std::string(peer.id.view()));
    Collected& collected = place->second;
    if (isNew) {
        collected.parameters = headOf(manager_.name(), peer);
    }
    collected.topics = topicsFor(peer);
    collected.parameters.emplace_back(wire::pcf::id::activity, recordOf(activity, manager_.env().wallNow()));
    const bool isFull = ++collected.calls == callsInMessage;
    if (isFull) {
        full_.push_back(std::move(open_.extract(place).mapped()));
    }
    publishing_.setNoLaterThan(manager_.env().now() + (isFull ? 1 : collectingTime));
}

void ActivityTrace::publishAll() {
    for (auto& [session, collected] : std::exchange(open_, {})) {
        full_.push_back(std::move(collected));
    }
    for (Collected& collected : std::exchange(full_, {})) {
        wire::Descriptor descriptor = core::ownDescriptor(manager_.env(), wire::format::admin);
        descriptor.expiry = lifeOfTrace;
        published_ = published_ < INT32_MAX ? published_ + 1 : 1;
        collected.parameters.insert(collected.parameters.begin() + 1, {wire::pcf::id::sequenceNumber, published_});
        const std::string data = wire::pcf::encode({.type = wire::pcf::type::activity,
                                                    .command = wire::pcf::command::activityTrace,
                                                    .parameters = std::move(collected.parameters)},
                                                   wire::orderOfEncoding(descriptor.encoding));
        for (const std::string& topic : collected.topics) {
            try {
                core::UnitOfWork work(manager_.env());
                manager_.router().publish(work, manager_.topics().reach(topic), topic,
                                          {descriptor, data, wire::putOption::scopeQueueManager});
                work.commit();
            } catch (const core::Refusal& refusal) {
                if (std::has_single_bit(++failures_)) {
                    manager_.env().warn("an activity trace is not published: {}; failures so far: {}", refusal.what(),
                                        failures_);
                }
            }
        }
    }
}

} // namespace orchard::server
