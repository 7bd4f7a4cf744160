#include "commands/anchor_detour.hpp"

namespace orchard::core {
namespace {

/// Whether a pattern that starts with it takes it literally, and can have nothing to do with `$SYS/MQ`.
bool isPlainAnchor(std::string_view string) {
    return !string.empty() && !string.starts_with('$') && string.find_first_of("#+*?%") == std::string_view::npos;
}

} // namespace

AnchorDetour::AnchorDetour(const AnchorPlan& plan, TopicTree& topics, Subscriptions& subscriptions)
    : plan_(plan), topics_(topics),
      following_(subscriptions.selected.connect(std::bind_front(&AnchorDetour::revise, this))) {}

bool AnchorDetour::serves(const AnchorPlan& plan, const Subscription& subscription, const Definition& moved) {
    return isPlainAnchor(plan.string) && isPlainAnchor(anchorStringOf(subscription).value_or("")) &&
           subscription.settings().blocked->empty() && moved.state.rare->blockedTopics.empty() &&
           subscription.status.multicast == nullptr;
}

Subscribers AnchorDetour::subscribersOf(std::string_view topic) const {
    std::vector<const Audience*> audiences;
    if (const TopicNode* node = topics_.find(topic)) {
        node->exact.appendMatching(topic, audiences);
    }
    for (const TopicNode* above = &topics_.nearest(topic); above != nullptr; above = above->parent) {
        above->wild.appendMatching(topic, audiences);
    }
    return Subscribers(std::move(audiences));
}

void AnchorDetour::revise(const Content& publication, const match::Fields& fields,
                          std::vector<Subscription*>& chosen) const {
    std::erase_if(chosen, [this](const Subscription* each) { return plan_.concerns(*each); });
    const std::string_view topic = publication.topic();
    if (!isWithin(topic, plan_.string)) {
        return;
    }
    for (const std::string& former : plan_.formerStrings) {
        std::vector<Subscription*> found;
        subscribersOf(former + std::string(topic.substr(plan_.string.size()))).select(fields, found);
        std::ranges::copy_if(found, std::back_inserter(chosen), [&](const Subscription* each) {
            return plan_.concerns(*each) && anchorStringOf(*each) == std::string_view(former);
        });
    }
}

} // namespace orchard::core
