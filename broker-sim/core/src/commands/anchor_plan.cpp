#include "commands/anchor_plan.hpp"

namespace orchard::core {

std::optional<std::string_view> anchorStringOf(const Subscription& subscription) {
    const std::string_view given = subscription.definition().text(Attr::TOPICSTR);
    std::string_view topic = subscription.settings().topic;
    if (!topic.ends_with(given)) {
        return std::nullopt;
    }
    topic.remove_suffix(given.size());
    if (given.empty() || topic.empty()) {
        return topic;
    }
    return topic.size() > 1 && topic.ends_with('/') ? std::optional(topic.substr(0, topic.size() - 1)) : std::nullopt;
}

bool AnchorPlan::concerns(const Subscription& subscription) const {
    return subscription.definition().text(Attr::TOPICOBJ) == object &&
           anchorStringOf(subscription) != std::string_view(string);
}

std::string AnchorPlan::encode() const {
    std::string bytes;
    wire::Writer writer(bytes, wire::ByteOrder::Little);
    writer.counted(object);
    writer.counted(string);
    for (const std::string& former : formerStrings) {
        writer.counted(former);
    }
    return bytes;
}

AnchorPlan AnchorPlan::decode(std::string_view bytes) {
    wire::Reader reader(bytes, wire::ByteOrder::Little);
    AnchorPlan plan{.object = std::string(reader.counted()), .string = std::string(reader.counted())};
    while (!reader.rest().empty()) {
        plan.formerStrings.emplace(reader.counted());
    }
    return plan;
}

} // namespace orchard::core
