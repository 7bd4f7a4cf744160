#pragma once

#include "core/topics/subscription.hpp"

#include <set>

namespace orchard::core {

/// Where the subscriptions of a topic object go, and where they come from. It is all that a start needs to go on.
struct AnchorPlan {
    std::string object;
    std::string string;
    std::set<std::string, std::less<>> formerStrings;

    /// Whether the subscription has yet to move.
    bool concerns(const Subscription& subscription) const;

    std::string encode() const;
    static AnchorPlan decode(std::string_view bytes);
};

/// The part of its topic that came from its topic object. Absent if the topic does not end with the given string.
std::optional<std::string_view> anchorStringOf(const Subscription& subscription);

} // namespace orchard::core
