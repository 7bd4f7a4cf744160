#pragma once

#include "commands/anchor_plan.hpp"
#include "core/topics/subscriptions.hpp"
#include "core/topics/topic_tree.hpp"

namespace orchard::core {

/// While it lives, the subscriptions that have yet to move get just the publications that they would get at their new
/// place. It finds them by putting the former string in place of the new one in each publication's topic.
class AnchorDetour {
public:
    AnchorDetour(const AnchorPlan& plan, TopicTree& topics, Subscriptions& subscriptions);

    /// Whether that finds the subscription for the very same topics as it will match once it is defined as `moved`.
    static bool serves(const AnchorPlan& plan, const Subscription& subscription, const Definition& moved);

private:
    void revise(const Content& publication, const match::Fields& fields, std::vector<Subscription*>& chosen) const;
    /// It leaves the tree and its caches alone, since the router is using them.
    Subscribers subscribersOf(std::string_view topic) const;

    const AnchorPlan& plan_;
    TopicTree& topics_;
    Connection following_;
};

} // namespace orchard::core
