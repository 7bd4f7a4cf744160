#include "walks.hpp"

namespace orchard::console {
namespace {

using core::TopicNode;

/// Follows the levels of a topic string for as long as there are nodes.
struct Descent {
    Descent(TopicNode& root, std::string_view topic) : node(&root) {
        for (std::size_t start = 0; start <= topic.size() && !missing;) {
            const std::string_view level = topic.substr(start, topic.find('/', start) - start);
            start += level.size() + 1;
            if (const auto child = node->children.find(level); child != node->children.end()) {
                node = child->second.get();
                levels.push_back(level);
            } else {
                missing = level;
            }
        }
    }

    TopicNode* node;
    std::vector<std::string_view> levels;
    /// The first level that has no node, if there is one.
    std::optional<std::string_view> missing;
};

/// Parents come before their children. The topic need no longer exist.
const TopicNode* nodeAfter(TopicNode& root, const TopicPath& path) {
    if (!path) {
        return root.children.empty() ? nullptr : root.children.begin()->second.get();
    }
    Descent descent(root, *path);
    const TopicNode* node = descent.node;
    auto next = descent.missing ? node->children.upper_bound(*descent.missing) : node->children.begin();
    for (; next == node->children.end() && node->parent != nullptr; descent.levels.pop_back()) {
        node = node->parent;
        next = node->children.upper_bound(descent.levels.back());
    }
    return next != node->children.end() ? next->second.get() : nullptr;
}

} // namespace

void forEachObject(EngineCalls& engine, core::ObjectKind kind, const Visit<const core::Definition&>& visit) {
    std::string last;
    engine.walk([&] {
        const core::Definition* next = engine.manager().objects().after(kind, last);
        if (next != nullptr) {
            last = next->name;
            visit(*next);
        }
        return next != nullptr;
    });
}

void forEachSubscription(EngineCalls& engine, const Visit<const core::Subscription&>& visit) {
    std::string last;
    engine.walk([&] {
        const core::Subscriptions::ById& all = engine.manager().subscriptions().all();
        const auto next = all.upper_bound(last);
        if (next != all.end()) {
            last = next->first;
            visit(*next->second);
        }
        return next != all.end();
    });
}

void forEachSession(EngineCalls& engine, const Visit<const core::Session&>& visit) {
    core::Session* last = nullptr; // only compared
    engine.walk([&] {
        const std::set<core::Session*>& all = engine.manager().sessions();
        const auto next = all.upper_bound(last);
        if (next != all.end()) {
            last = *next;
            visit(*last);
        }
        return next != all.end();
    });
}

TopicNode* findNode(core::TopicTree& tree, const TopicPath& path) {
    if (!path) {
        return &tree.root();
    }
    const Descent descent(tree.root(), *path);
    return descent.missing ? nullptr : descent.node;
}

void forEachChild(EngineCalls& engine, const TopicPath& parent, const Visit<const std::string&>& visit) {
    const std::string start = parent ? *parent + '/' : "";
    std::optional<std::string> last;
    engine.walk([&] {
        const TopicNode* node = findNode(engine.manager().topics(), parent);
        if (node == nullptr) {
            return false;
        }
        const auto next = last ? node->children.upper_bound(*last) : node->children.begin();
        if (next != node->children.end()) {
            last = next->first;
            visit(start + *last);
        }
        return next != node->children.end();
    });
}

void forEachTopic(EngineCalls& engine, const Visit<const std::string&>& visit) {
    TopicPath last;
    engine.walk([&] {
        const TopicNode* next = nodeAfter(engine.manager().topics().root(), last);
        if (next != nullptr) {
            last = next->topic();
            visit(*last);
        }
        return next != nullptr;
    });
}

} // namespace orchard::console
