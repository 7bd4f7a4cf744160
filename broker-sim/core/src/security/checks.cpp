// The checks that every operation passes through, and what a denial says.

#include "core/queue_manager.hpp"
#include "queued/streams.hpp"

namespace orchard::core {
namespace {

/// In the order of Right.
constexpr std::string_view deeds[] = {"connect to", "put to",          "get from",       "browse",     "inquire on",
                                      "set",        "set identity on", "set context on", "publish to", "subscribe to",
                                      "resume on",  "display",         "create",         "change",     "delete",
                                      "clear",      "control"};
static_assert(std::size(deeds) == static_cast<std::size_t>(Right::Administer));

Refusal denial(const Principal& principal, Right right, const std::string& object, const std::string& where = {}) {
    const std::string start = "user " + principal.user + " may not ";
    if (right == Right::Administer) {
        return {Reason::NotAuthorized, start + "administer " + object + "; that takes a member of the group mqm"};
    }
    return {Reason::NotAuthorized, start + std::string(deeds[static_cast<std::size_t>(right)]) + " " + object +
                                       "; that takes " + std::string(keywordOf(right)) + " authority" + where};
}

constexpr const char* atOrAbove = " on a topic object at or above it";

/// Attributes that decide who clients are, or that lead messages out of the queue manager.
constexpr std::string_view guardingAttributes[] = {"CHLAUTH",  "CONNAUTH", "MCAUSER", "SSLKEYR", "PARENT",
                                                   "DEFXMITQ", "RNAME",    "RQMNAME", "XMITQ",   "CONNAME"};

} // namespace

void QueueManager::authorize(const Principal& principal, Right right, ObjectKind kind, std::string_view name) const {
    if (authority_ != nullptr && !principal.isSystem && !authority_->allows(principal, right, kind, name)) {
        throw denial(principal, objectTypeOf(kind).empty() ? Right::Administer : right, std::string(name));
    }
}

bool QueueManager::allowsTopic(const Principal& principal, Right right, std::string_view topic) {
    if (authority_ == nullptr || principal.isSystem) {
        return true;
    }
    for (const TopicNode* node = &topics_.nearest(topic); node != nullptr; node = node->parent) {
        if (node->object != nullptr && authority_->allows(principal, right, ObjectKind::Topic, node->object->name)) {
            return true;
        }
        if (node->object != nullptr && node->object->is("TOPICSTR", adminTopicRoot)) {
            break;
        }
    }
    // An administrator's authority does not hang on SYSTEM.BASE.TOPIC, which can be deleted.
    return authority_->allows(principal, Right::Administer, ObjectKind::QueueManager, name());
}

void QueueManager::authorizeTopic(const Principal& principal, Right right, std::string_view topic) {
    if (!allowsTopic(principal, right, topic)) {
        throw denial(principal, right, "topic '" + std::string(topic) + "'", atOrAbove);
    }
}

void QueueManager::authorizeSubscription(const Principal& principal, Right right,
                                         const SubscriptionSettings& subscription) {
    if (!allowsTopic(principal, right, subscription.stem())) {
        throw denial(principal, right, "topic '" + subscription.topic + "'",
                     subscription.pattern.hasWildcards() ? " on a topic object above its wildcards" : atOrAbove);
    }
}

/// Authority to change one object must not become authority over others.
void Objects::authorizeReach(const Principal& principal, const Definition& definition,
                             const Definition* existing) const {
    const auto changes = [&](std::string_view attribute) {
        return definition.text(attribute) != (existing != nullptr ? existing->text(attribute) : "");
    };
    if (std::ranges::any_of(guardingAttributes, changes)) {
        manager_.authorize(principal, Right::Administer, definition.kind, definition.name);
    }
    if (definition.is("TARGTYPE", "QUEUE") && !definition.text("TARGET").empty() &&
        (changes("TARGET") || changes("TARGTYPE"))) {
        manager_.authorize(principal, Right::Change, ObjectKind::LocalQueue, definition.text("TARGET"));
    }
    if (definition.kind == ObjectKind::Namelist && definition.name == queued::streamList) {
        // The queue manager takes every message from a stream's queue.
        const std::vector<std::string> streams = queued::namesIn(*this, queued::streamList);
        for (const std::string& queue : itemsOf(definition.text("NAMES"))) {
            if (std::ranges::count(streams, queue) == 0) {
                manager_.authorize(principal, Right::Get, ObjectKind::LocalQueue, queue);
            }
        }
    }
    for (const std::string_view attribute : {"BOQNAME", "DEADQ"}) {
        if (!definition.text(attribute).empty() && changes(attribute)) {
            manager_.authorize(principal, Right::Put, ObjectKind::LocalQueue, definition.text(attribute));
        }
    }
}

} // namespace orchard::core
