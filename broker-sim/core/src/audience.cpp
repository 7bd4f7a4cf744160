#include "core/audience.hpp"

namespace orchard::core {

void Audience::add(Subscription& subscription) {
    all_.push_back(&subscription);
    const std::optional<match::Equality> equality = subscription.settings().selector.requiredEquality();
    if (subscription.settings().isProxy) {
        proxies_.push_back(&subscription);
    } else if (!equality) {
        unindexed_.push_back(&subscription);
    } else if (const auto* number = std::get_if<std::int64_t>(&equality->literal)) {
        indexes_[equality->identifier].byNumber.emplace(*number, &subscription);
    } else {
        indexes_[equality->identifier].byText.emplace(std::get<std::string>(equality->literal), &subscription);
    }
}

void Audience::select(const match::Fields& fields, std::vector<Subscription*>& chosen) const {
    const auto consider = [&](Subscription* subscription) {
        if (subscription->settings().selector.matches(fields)) {
            chosen.push_back(subscription);
        }
    };
    const auto considerRange = [&](auto range) {
        for (; range.first != range.second; ++range.first) {
            consider(range.first->second);
        }
    };
    std::ranges::for_each(unindexed_, consider);
    for (const auto& [identifier, index] : indexes_) {
        const match::Value value = fields.lookup(identifier);
        if (const auto* text = std::get_if<std::string_view>(&value)) {
            considerRange(index.byText.equal_range(*text));
        } else if (const auto* narrow = std::get_if<std::int32_t>(&value)) {
            considerRange(index.byNumber.equal_range(*narrow));
        } else if (const auto* wide = std::get_if<std::int64_t>(&value)) {
            considerRange(index.byNumber.equal_range(*wide));
        } else if (std::holds_alternative<float>(value) || std::holds_alternative<double>(value)) {
            // After rounding, several integers can equal one floating value.
            considerRange(std::pair(index.byNumber.begin(), index.byNumber.end()));
        }
    }
}

} // namespace orchard::core
