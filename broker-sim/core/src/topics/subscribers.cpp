#include "core/topics/subscribers.hpp"

namespace orchard::core {

void Subscribers::add(Subscription& subscription) {
    all_.push_back(&subscription);
    const std::optional<match::Equality> equality = subscription.settings().selector.requiredEquality();
    if (subscription.settings().isProxy) {
        proxies_.push_back(&subscription);
    } else if (!equality) {
        unindexed_.push_back(&subscription);
    } else if (const auto* number = std::get_if<std::int64_t>(&equality->literal)) {
        indexes_[equality->identifier].byNumber[*number].push_back({&subscription, equality->suffices});
    } else {
        indexes_[equality->identifier].byText[std::get<std::string>(equality->literal)].push_back(
            {&subscription, equality->suffices});
    }
}

void Subscribers::select(const match::Fields& fields, std::vector<Subscription*>& chosen) const {
    const auto consider = [&](Subscription* subscription, bool isCertain) {
        if (isCertain || subscription->settings().selector.matches(fields)) {
            chosen.push_back(subscription);
        }
    };
    const auto considerEqual = [&](const auto& byLiteral, auto value) {
        if (const auto found = byLiteral.find(value); found != byLiteral.end()) {
            for (const Candidate& candidate : found->second) {
                consider(candidate.subscription, candidate.isCertain);
            }
        }
    };
    for (Subscription* subscription : unindexed_) {
        consider(subscription, false);
    }
    for (const auto& [identifier, index] : indexes_) {
        const match::Value value = fields.lookup(identifier);
        if (const auto* text = std::get_if<std::string_view>(&value)) {
            considerEqual(index.byText, *text);
        } else if (const auto* narrow = std::get_if<std::int32_t>(&value)) {
            considerEqual(index.byNumber, std::int64_t{*narrow});
        } else if (const auto* wide = std::get_if<std::int64_t>(&value)) {
            considerEqual(index.byNumber, *wide);
        } else if (std::holds_alternative<float>(value) || std::holds_alternative<double>(value)) {
            // After rounding, several integers can equal one floating value.
            for (const auto& [literal, candidates] : index.byNumber) {
                for (const Candidate& candidate : candidates) {
                    consider(candidate.subscription, false);
                }
            }
        }
    }
}

} // namespace orchard::core
