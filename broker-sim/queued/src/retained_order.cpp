#include "retained_order.hpp"

#include "streams.hpp"

#include <charconv>

namespace orchard::queued {
namespace {

/// A command's publication is made when that is carried out, but has the command's place in the order.
BodyId placeOf(const Entry& retained) {
    BodyId place = retained.message->id;
    if (retained.envelope) {
        const std::string& command = retained.envelope->sender;
        std::from_chars(command.data(), command.data() + command.size(), place);
    }
    return place;
}

} // namespace

bool RetainedOrder::isOvertaken(const Request& request, const std::string& topic) const {
    if (request.entry.failures == 0) {
        return false;
    }
    const BodyId own = request.entry.message->id;
    const TopicNode* node = manager_.topics().find(topic);
    const Entry* retained = node != nullptr ? manager_.retained().find(*node) : nullptr;
    const auto deletion = deletions_.find(topic);
    return (retained != nullptr && placeOf(*retained) > own) ||
           (deletion != deletions_.end() && deletion->second > own);
}

void RetainedOrder::noteResting(const Request& request) try {
    const Order order = readOrder(request);
    if (order.verb == Verb::Publish && order.has(publishOption::retain)) {
        const Anchor anchor = Anchor::of(manager_, order);
        for (const std::string& given : order.topics) {
            deletions_.try_emplace(anchor.whole(given), 0);
        }
    }
} catch (const Refusal&) {
    return; // It names no topic that could be deleted.
}

void RetainedOrder::noteDeletion(const Request& request, const SubscriptionSettings& topics) {
    for (auto& [topic, command] : deletions_) {
        if (topics.matchesTopic(topic)) {
            command = std::max(command, request.entry.message->id);
        }
    }
}

} // namespace orchard::queued
