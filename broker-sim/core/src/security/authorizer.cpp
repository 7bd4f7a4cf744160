#include "core/security/authorizer.hpp"

namespace orchard::core {
namespace {

/// In the order of Right.
constexpr std::string_view actions[] = {"connect to", "put to",          "get from",       "browse",     "inquire on",
                                        "set",        "set identity on", "set context on", "publish to", "subscribe to",
                                        "resume on",  "display",         "create",         "change",     "delete",
                                        "clear",      "control"};
static_assert(std::size(actions) == static_cast<std::size_t>(Right::Administer));

Refusal denial(const Principal& principal, Right right, const std::string& object, const std::string& where = {}) {
    const std::string start = fmt::format("user {} may not ", principal.user);
    if (right == Right::Administer) {
        return {Reason::NotAuthorized,
                fmt::format("{}administer {}; that takes a member of the group mqm", start, object)};
    }
    return {Reason::NotAuthorized,
            fmt::format("{}{} {}; that takes {} authority{}", start, actions[static_cast<std::size_t>(right)], object,
                        keywordOf(right), where)};
}

constexpr const char* atOrAbove = " on a topic object at or above it";

} // namespace

void Authorizer::require(const Principal& principal, Right right, ObjectKind kind, std::string_view name) const {
    if (authority_ != nullptr && !principal.isSystem && !authority_->allows(principal, right, kind, name)) {
        throw denial(principal, objectTypeOf(kind).empty() ? Right::Administer : right, std::string(name));
    }
}

bool Authorizer::allowsTopic(const Principal& principal, Right right, std::string_view topic) const {
    if (authority_ == nullptr || principal.isSystem) {
        return true;
    }
    for (const TopicNode* node = &topics_.nearest(topic); node != nullptr; node = node->parent) {
        if (node->object != nullptr && authority_->allows(principal, right, ObjectKind::Topic, node->object->name)) {
            return true;
        }
        if (node->object != nullptr && node->object->is(Attr::TOPICSTR, adminTopicRoot)) {
            break;
        }
    }
    // An administrator's authority does not hang on SYSTEM.BASE.TOPIC, which can be deleted.
    return authority_->allows(principal, Right::Administer, ObjectKind::QueueManager, env_.name);
}

void Authorizer::requireTopic(const Principal& principal, Right right, std::string_view topic) const {
    if (!allowsTopic(principal, right, topic)) {
        throw denial(principal, right, fmt::format("topic '{}'", topic), atOrAbove);
    }
}

void Authorizer::requireSubscription(const Principal& principal, Right right,
                                     const SubscriptionSettings& subscription) const {
    if (!allowsTopic(principal, right, subscription.stem())) {
        throw denial(principal, right, fmt::format("topic '{}'", subscription.topic),
                     subscription.pattern.hasWildcards() ? " on a topic object above its wildcards" : atOrAbove);
    }
}

TopicNode& Authorizer::reachForPublishing(const Principal& principal, const std::string& topic) const {
    requireOpenToPublishers(topic);
    requireTopic(principal, Right::Publish, topic);
    return topics_.reach(topic);
}

} // namespace orchard::core
