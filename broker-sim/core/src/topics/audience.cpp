#include "core/topics/audience.hpp"

namespace orchard::core {
namespace {

std::optional<match::Equality> indexedEqualityOf(const Subscription& subscription) {
    return subscription.settings().isProxy ? std::nullopt : subscription.settings().selector.requiredEquality();
}

/// Equal for the subscriptions at one home that match the same topics.
std::string audienceKeyOf(const Subscription& subscription) {
    std::string key;
    if (const SubscriptionSettings& settings = subscription.settings(); settings.pattern.hasWildcards()) {
        wire::Writer writer(key, wire::ByteOrder::Little);
        writer.counted(subscription.definition().text(Attr::WSCHEMA));
        writer.counted(settings.topic);
        for (const std::string& blocked : settings.blocked) {
            writer.counted(blocked);
        }
    }
    return key;
}

} // namespace

Audience::Candidates& Audience::listFor(const Subscription& subscription,
                                        const std::optional<match::Equality>& equality) {
    if (!equality) {
        return subscription.settings().isProxy ? proxies_ : unindexed_;
    }
    Index& index = indexes_[equality->identifier];
    const auto* number = std::get_if<std::int64_t>(&equality->literal);
    return number != nullptr ? index.byNumber[*number] : index.byText[std::get<std::string>(equality->literal)];
}

void Audience::add(Subscription& subscription) {
    const std::optional<match::Equality> equality = indexedEqualityOf(subscription);
    Candidates& list = listFor(subscription, equality);
    places_.emplace(&subscription, list.size());
    list.push_back({&subscription, equality && equality->suffices});
}

void Audience::remove(Subscription& subscription) {
    const std::optional<match::Equality> equality = indexedEqualityOf(subscription);
    Candidates& list = listFor(subscription, equality);
    const std::size_t place = places_.at(&subscription);
    list[place] = list.back();
    places_.at(list.back().subscription) = place;
    places_.erase(&subscription);
    list.pop_back();
    if (list.size() < list.capacity() / 4) {
        list.shrink_to_fit();
    }
    if (equality && list.empty()) {
        Index& index = indexes_.at(equality->identifier);
        if (const auto* number = std::get_if<std::int64_t>(&equality->literal)) {
            index.byNumber.erase(*number);
        } else {
            index.byText.erase(std::get<std::string>(equality->literal));
        }
        if (index.byNumber.empty() && index.byText.empty()) {
            indexes_.erase(equality->identifier);
        }
    }
}

void Audience::appendAll(std::vector<Subscription*>& all) const {
    for (const auto& [subscription, place] : places_) {
        all.push_back(subscription);
    }
}

void Audience::appendProxies(std::vector<Subscription*>& proxies) const {
    for (const Candidate& proxy : proxies_) {
        proxies.push_back(proxy.subscription);
    }
}

void Audience::select(const match::Fields& fields, std::vector<Subscription*>& chosen) const {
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
    for (const Candidate& candidate : unindexed_) {
        consider(candidate.subscription, false);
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

bool Audiences::add(Subscription& subscription) {
    if (!members_) {
        members_ = std::make_unique<Members>();
    }
    Audience& audience = members_->byPattern[audienceKeyOf(subscription)];
    audience.add(subscription);
    ++members_->count;
    return audience.size() == 1;
}

bool Audiences::remove(Subscription& subscription) {
    const std::string key = audienceKeyOf(subscription);
    Audience& audience = members_->byPattern.at(key);
    audience.remove(subscription);
    const bool hasEnded = audience.size() == 0;
    if (--members_->count == 0) {
        members_.reset();
    } else if (hasEnded) {
        members_->byPattern.erase(key);
    }
    return hasEnded;
}

void Audiences::appendMatching(std::string_view topic, std::vector<const Audience*>& found) const {
    if (members_) {
        for (const auto& [key, audience] : members_->byPattern) {
            if (key.empty() || audience.matchesTopic(topic)) {
                found.push_back(&audience);
            }
        }
    }
}

} // namespace orchard::core
