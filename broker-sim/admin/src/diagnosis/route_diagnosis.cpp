#include "diagnosis/route_diagnosis.hpp"

#include <api/text.hpp>

namespace orchard::admin {
namespace {

using core::Attr, core::Reason, core::Refusal;

bool wouldMatch(std::string_view pattern, match::WildcardScheme scheme, std::string_view topic) try {
    return match::TopicPattern(pattern, scheme).matches(topic);
} catch (const match::PatternError&) {
    return false;
}

std::string_view withoutOuterSlashes(std::string_view topic) {
    topic.remove_prefix(std::min(topic.find_first_not_of("/ "), topic.size()));
    return topic.substr(0, topic.find_last_not_of("/ ") + 1);
}

} // namespace

RouteDiagnosis::RouteDiagnosis(core::QueueManager& manager, std::string topic)
    : manager_(manager), topic_(std::move(topic)) {
    core::requireValidTopic(topic_);
    if (!manager.objects().settings().publishSubscribe) {
        throw Refusal(Reason::PubsubInhibited, "Nobody would get it: the queue manager has PSMODE(DISABLED)");
    }
    if (const auto pub = core::TopicTree::resolve(manager.topics().nearest(topic_), Attr::PUB);
        pub.value == "DISABLED" && !core::isWithin(topic_, core::adminTopicRoot)) {
        throw Refusal(Reason::PutInhibited, "Nobody would get it: topic object {} has PUB(DISABLED)", pub.source);
    }
}

void RouteDiagnosis::survey(const core::Subscription& subscription) {
    const core::SubscriptionSettings& settings = subscription.settings();
    if (!settings.isProxy && !settings.onRequestOnly && settings.matchesTopic(topic_)) {
        const int level = settings.level;
        highestLevel_ = std::max(highestLevel_, level);
        if (settings.selector.selectsEverything() && settings.excludedOrigin.empty()) {
            highestSureLevel_ = std::max(highestSureLevel_, level);
        }
    }
}

Finding RouteDiagnosis::whyTopicDiffers(const core::Subscription& subscription) const {
    using enum match::WildcardScheme;
    const core::Definition& definition = subscription.definition();
    const std::string_view own = subscription.settings().topic;
    const std::string shown = api::quote(own);
    const match::WildcardScheme scheme = definition.is(Attr::WSCHEMA, "CHAR") ? Character : Topic;
    if (subscription.settings().pattern.matches(topic_)) {
        return {"BLOCKED", fmt::format("The wildcard in {} stops at a topic object with WILDCARD(BLOCK).", shown),
                "Subscribe at or below that object's topic."};
    }
    if (wouldMatch(api::upperCased(own), scheme, api::upperCased(topic_))) {
        return {"CASE", fmt::format("Its topic {} differs only in letter case.", shown), "Write both alike."};
    }
    if (wouldMatch(withoutOuterSlashes(own), scheme, withoutOuterSlashes(topic_))) {
        return {"SLASH", fmt::format("Its topic {} differs only in a slash or blank at one end.", shown),
                "Write both alike."};
    }
    if (wouldMatch(own, scheme == Topic ? Character : Topic, topic_)) {
        return {"WILDCARD", fmt::format("Its topic {} is written for the other kind of wildcards.", shown),
                scheme == Topic ? "Use # and +." : "Use * and ?."};
    }
    if (const std::string_view anchor = definition.text(Attr::TOPICOBJ);
        !anchor.empty() && wouldMatch(definition.text(Attr::TOPICSTR), scheme, topic_)) {
        return {"ANCHOR", fmt::format("The anchor {} makes its topic {}.", anchor, shown),
                "Give both ends the same BROKERPUBQ."};
    }
    return {"TOPIC", fmt::format("Its topic is {}.", shown), {}};
}

std::optional<Finding> RouteDiagnosis::findObstacle(const core::Subscription& subscription) const {
    const core::SubscriptionSettings& settings = subscription.settings();
    if (!settings.matchesTopic(topic_)) {
        return whyTopicDiffers(subscription);
    }
    if (settings.isProxy) {
        if (core::TopicTree::resolve(manager_.topics().nearest(topic_), Attr::PUBSCOPE).value == "QMGR") {
            return Finding{"SCOPE", "It is another queue manager's, and the topic has PUBSCOPE(QMGR).", {}};
        }
        return std::nullopt;
    }
    if (settings.onRequestOnly) {
        return Finding{"ONREQUEST", "It gets only retained publications, and only when it requests them.", {}};
    }
    if (settings.level < highestSureLevel_) {
        return Finding{"LEVEL",
                       fmt::format("A subscription with SUBLEVEL({}) takes it first, and would have to pass it on.",
                                   highestSureLevel_),
                       {}};
    }
    const core::Queue* queue = manager_.subscriptions().queueOf(subscription);
    if (queue == nullptr && settings.manager.empty()) {
        return Finding{"NOQUEUE", fmt::format("Its queue {} does not exist.", settings.queue),
                       "Define that queue, or change the subscription's DEST."};
    }
    const Reason reason = queue != nullptr ? queue->obstacle(0) : Reason::None;
    if (reason != Reason::None && (reason == Reason::PutInhibited || !settings.dropsOldest)) {
        return Finding{reason == Reason::PutInhibited ? "PUTDISABLED" : "FULL",
                       fmt::format("Its queue would refuse it: {}.", queue->explain(reason, 0)),
                       "The publication may then fail for all, as the topic's PMSGDLV and NPMSGDLV say."};
    }
    return std::nullopt;
}

RouteDiagnosis::Verdict RouteDiagnosis::judge(const core::Subscription& subscription) const {
    const core::SubscriptionSettings& settings = subscription.settings();
    if (std::optional<Finding> obstacle = findObstacle(subscription)) {
        return {"NO", std::move(*obstacle)};
    }
    if (!settings.selector.selectsEverything()) {
        return {"MAYBE",
                {"SELECTOR",
                 fmt::format("Only if it matches the selector {}.", subscription.definition().text(Attr::SELECTOR)),
                 {}}};
    }
    if (!settings.excludedOrigin.empty()) {
        return {"MAYBE", {"NOLOCAL", "Only if another client publishes it, because of noLocal.", {}}};
    }
    if (settings.level < highestLevel_) {
        return {"MAYBE",
                {"LEVEL", fmt::format("Only if no subscription with SUBLEVEL({}) selects it.", highestLevel_), {}}};
    }
    if (settings.grouped) {
        return {"MAYBE", {"GROUP", "Its group gets one copy, through the most specific subscription.", {}}};
    }
    return {"YES", {"OK", fmt::format("Its topic is {}.", api::quote(settings.topic)), {}}};
}

} // namespace orchard::admin
