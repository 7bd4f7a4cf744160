#pragma once

#include "engine_calls.hpp"

#include <core/sessions/session.hpp>

/// Iterate over a queue manager's objects in short steps, by EngineCalls::walk(). Objects that are created or deleted
/// meanwhile may be left out. The visitor runs on the queue manager's thread.
namespace orchard::console {

template <class Item>
using Visit = std::function<void(Item)>;

/// In order of name. Any kind of queue selects the queues of every kind.
void forEachObject(EngineCalls& engine, core::ObjectKind kind, const Visit<const core::Definition&>& visit);
void forEachSubscription(EngineCalls& engine, const Visit<const core::Subscription&>& visit);
void forEachSession(EngineCalls& engine, const Visit<const core::Session&>& visit);

/// A topic string, or nothing for the root. The empty string is the level in front of a leading slash.
using TopicPath = std::optional<std::string>;

/// For the queue manager's thread. Null if there is no such node.
core::TopicNode* findNode(core::TopicTree& tree, const TopicPath& path);
/// These two give topic strings.
void forEachChild(EngineCalls& engine, const TopicPath& parent, const Visit<const std::string&>& visit);
void forEachTopic(EngineCalls& engine, const Visit<const std::string&>& visit);

} // namespace orchard::console
