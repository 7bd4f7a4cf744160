#include "monitor/monitor.hpp"

#include "monitor/system_topics.hpp"

namespace orchard::server {
namespace {

namespace pcf = wire::pcf;

void raiseStartOrStop(core::Events& events, std::int32_t reason, pcf::Group parameters) {
    if (events.enabled().startStop) {
        events.raise({core::eventQueue::queueManager, pcf::command::queueManagerEvent, reason, std::move(parameters)});
    }
}

/// The topics at and below the node that have subscribers.
void collectSubscribed(const core::TopicNode& node, std::vector<std::string>& topics) {
    if (!node.exact.empty()) {
        topics.push_back(node.topic());
    }
    for (const auto& [level, child] : node.children) {
        collectSubscribed(*child, topics);
    }
}

} // namespace

Monitor::Monitor(core::QueueManager& manager, EventLoop& loop, std::string dataFolder)
    : manager_(manager), loop_(loop), dataFolder_(std::move(dataFolder)) {
    std::vector<std::string> recovered;
    if (const core::TopicNode* root = manager_.topics().find(core::adminTopicRoot)) {
        collectSubscribed(*root, recovered);
    }
    for (const std::string& topic : recovered) {
        noteInterest(topic);
    }
    manager_.onAdminTopicInterest = [this](std::string_view topic) { noteInterest(topic); };
}

Monitor::~Monitor() {
    manager_.onAdminTopicInterest = nullptr;
}

void Monitor::noteInterest(std::string_view topic) {
    if (!topics_) {
        topics_ = std::make_unique<SystemTopics>(manager_, loop_, dataFolder_);
    }
    topics_->noteInterest(topic);
}

void Monitor::noteStart() {
    raiseStartOrStop(manager_.events(), pcf::event::queueManagerActive, {});
}

void Monitor::noteStop(bool wasQuiesced) {
    core::Events& events = manager_.events();
    raiseStartOrStop(events, pcf::event::queueManagerNotActive,
                     {{pcf::id::reasonQualifier, wasQuiesced ? pcf::qualifier::quiescing : pcf::qualifier::stopping}});
    manager_.deliverEvents();
}

} // namespace orchard::server
