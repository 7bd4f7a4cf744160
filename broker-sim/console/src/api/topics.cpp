#include "api/message_view.hpp"
#include "api/operations.hpp"
#include "api/pager.hpp"
#include "facts.hpp"
#include "walks.hpp"

#include <admin/vocabulary.hpp>
#include <api/text.hpp>

namespace orchard::console {
namespace {

using core::Right;
using core::TopicNode;

/// The topic strings of the topic objects that the caller may display. Empty for an administrator, who sees all anyway.
std::set<std::string> visibleTopicObjects(const Call& call) {
    core::QueueManager& manager = call.manager();
    const bool seesAll = call.engine.ask([&] {
        return manager.security().allows(call.principal, Right::Administer, core::ObjectKind::QueueManager,
                                         manager.name());
    });
    std::set<std::string> topics;
    if (!seesAll) {
        forEachObject(call.engine, core::ObjectKind::Topic, [&](const core::Definition& object) {
            if (mayDisplay(manager, call.principal, object.kind, object.name)) {
                topics.emplace(object.text(Attr::TOPICSTR));
            }
        });
    }
    return topics;
}

Json topicRow(const Call& call, const TopicNode& node, const TopicPath& path) {
    Json row{{"topic", path ? Json(*path) : Json()}, {"hasChildren", !node.children.empty()}};
    if (call.manager().authorizer().allowsTopic(call.principal, Right::Display, path.value_or(""))) {
        row["object"] = node.object != nullptr ? node.object->name : "";
        row["subscriptions"] = node.exact.size() + node.wild.size();
        row["publishers"] = node.publishers;
        row["retained"] = call.manager().retained().find(node) != nullptr;
    }
    return row;
}

Json resolvedAttributes(const TopicNode& node) {
    Json attributes = Json::array();
    for (const core::Attribute* attribute : admin::inheritedTopicAttributes()) {
        const core::TopicTree::Resolved resolved = core::TopicTree::resolve(node, attribute->id);
        attributes.push_back({{"name", attribute->name()},
                              {"value", resolved.value},
                              {"source", resolved.source},
                              {"description", attribute->description}});
    }
    return attributes;
}

} // namespace

/// The children of `parent`, or with a filter or `retained` all the topics that pass those.
Json listTopics(Call& call) {
    Pager pager(call);
    const auto mayShow = [&call](const std::string& topic) {
        return call.manager().authorizer().allowsTopic(call.principal, Right::Display, topic);
    };
    const auto hasRetained = [&call](const std::string& topic) {
        return call.manager().retained().find(*findNode(call.manager().topics(), topic)) != nullptr;
    };
    if (const bool onlyRetained = call.flag("retained"); onlyRetained || pager.isFiltering()) {
        forEachTopic(call.engine, [&](const std::string& topic) {
            if (pager.matches({topic}) && (!onlyRetained || hasRetained(topic)) && mayShow(topic)) {
                pager.offer(topic, {});
            }
        });
    } else {
        const std::set<std::string> objects = visibleTopicObjects(call);
        forEachChild(call.engine, call.optionalText("parent"), [&](const std::string& topic) {
            // The levels above a visible topic object are shown too, so that the tree leads to it.
            const auto below = objects.lower_bound(topic + '/');
            if (mayShow(topic) || (below != objects.end() && below->starts_with(topic + '/'))) {
                pager.offer(topic, {});
            }
        });
    }
    return pager.finish([&call](const std::string& topic) {
        const TopicNode* node = findNode(call.manager().topics(), topic);
        return node != nullptr ? topicRow(call, *node, topic) : Json();
    });
}

Json showTopic(Call& call) {
    constexpr std::size_t mostSubscriptions = 20;
    const TopicPath path = call.optionalText("topic");
    core::QueueManager& manager = call.manager();
    Json topic;
    Json rows = Json::array();
    std::size_t audience = 0;
    const auto show = [&](const core::Subscription& each) {
        if (rows.size() < mostSubscriptions && mayDisplay(manager, call.principal, each)) {
            rows.push_back(subscriptionRow(manager, each));
        }
    };
    const bool isInUse = call.engine.ask([&] {
        manager.authorizer().requireTopic(call.principal, Right::Display, path.value_or(""));
        manager.noteInterest(path.value_or(""));
        TopicNode* node = findNode(manager.topics(), path);
        if (node == nullptr) {
            core::requireValidTopic(*path);
            topic = topicRow(call, TopicNode(), path);
            topic["attributes"] = resolvedAttributes(manager.topics().nearest(*path));
            return false;
        }
        topic = topicRow(call, *node, path);
        topic["attributes"] = resolvedAttributes(*node);
        const std::vector<core::Subscription*>& subscribers = manager.topics().subscribers(*node).all();
        audience = subscribers.size();
        for (const core::Subscription* each : std::span(subscribers).first(std::min(audience, mostSubscriptions))) {
            show(*each);
        }
        return true;
    });
    if (!isInUse) { // Asking the tree would make a node.
        forEachSubscription(call.engine, [&](const core::Subscription& each) {
            if (each.settings().matchesTopic(*path) && ++audience <= mostSubscriptions) {
                show(each);
            }
        });
    }
    topic["isInUse"] = isInUse;
    topic["audienceSize"] = audience;
    topic["audience"] = std::move(rows);
    return topic;
}

Json showRetained(Call& call) {
    const std::string topic = call.text("topic");
    core::QueueManager& manager = call.manager();
    return gatherMessages(call.engine, 1, [&]() -> std::optional<Snapshot> {
        // A subscriber would get it too.
        manager.authorizer().requireTopic(call.principal, Right::Subscribe, topic);
        const TopicNode* node = findNode(manager.topics(), topic);
        if (node == nullptr || manager.retained().find(*node) == nullptr) {
            return std::nullopt;
        }
        core::Queue& queue = *manager.queues().require(core::retainedQueueName);
        const std::optional<core::Queue::Position> position = queue.finder().findVisible(*node->retained);
        return position ? std::optional(snapshotOf(queue, *position, manager.env().now())) : std::nullopt;
    });
}

} // namespace orchard::console
