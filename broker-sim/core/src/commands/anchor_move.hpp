#pragma once

#include "core/sessions/session.hpp"

namespace orchard::core {

/// Moves the open producers and the subscriptions that name a topic object to its new string, all at one moment,
/// so that no publication falls between them. While the object is deleted, all stay where they were.
class AnchorMove {
public:
    /// Finds what has to move. Throws Refusal if some of it could not be there.
    AnchorMove(const Subscriptions& subscriptions, const std::set<Session*>& sessions, const Definition& object);

    /// Once the object is in force.
    void carryOut(const Environment& env, TopicTree& topics, SubscriptionLifecycle& lifecycle);

private:
    std::string object_;
    std::string string_;
    /// Each with its new topic.
    std::vector<std::pair<Handle*, std::string>> producers_;
    std::vector<std::pair<Subscription*, std::string>> subscriptions_;
};

} // namespace orchard::core
