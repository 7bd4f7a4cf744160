#include "core/topics/audience.hpp"

#include <set>

namespace orchard::core {
namespace {

std::optional<match::Equality> indexedEqualityOf(const Subscription& subscription) {
    return subscription.settings().isProxy ? std::nullopt : subscription.settings().selector.requiredEquality();
}

/// Equal for the subscriptions at one home that have the same topic string and match the same topics.
std::string audienceKeyOf(const Subscription& subscription) {
    std::string key;
    if (const SubscriptionSettings& settings = subscription.settings();
        settings.pattern.hasWildcards() || settings.topic != settings.stem()) {
        wire::Writer writer(key, wire::ByteOrder::Little);
        writer.counted(subscription.definition().text(Attr::WSCHEMA));
        writer.counted(settings.topic);
        for (const std::string& blocked : *settings.blocked) {
            writer.counted(blocked);
        }
    }
    return key;
}

/// A few of the levels that its pattern requires beyond the stem, each with a slash. Just a slash if there is none.
std::vector<std::string> keyStartsOf(const Subscription& subscription) {
    constexpr std::size_t most = 8;
    const SubscriptionSettings& settings = subscription.settings();
    std::vector<std::string> starts;
    if (settings.pattern.hasWildcards() && !subscription.definition().is(Attr::WSCHEMA, "CHAR")) {
        const std::vector<std::string_view> levels = match::splitLevels(settings.topic);
        for (std::size_t index = settings.pattern.stem().size(); index < levels.size(); ++index) {
            if (!levels[index].empty() && levels[index] != "#" && levels[index] != "+" && starts.size() < most) {
                starts.push_back(std::string(levels[index]) + '/');
            }
        }
    }
    if (starts.empty()) {
        starts.emplace_back("/");
    }
    return starts;
}

} // namespace

const Subscription& Audience::anyMember() const {
    if (!unindexed_.empty() || !proxies_->empty()) {
        return *(unindexed_.empty() ? *proxies_ : unindexed_).front();
    }
    const Index& index = indexes_->begin()->second;
    return *(index.byNumber.empty() ? index.byText.begin()->second : index.byNumber.begin()->second).front();
}

Audience::Candidates& Audience::listFor(const Subscription& subscription,
                                        const std::optional<match::Equality>& equality) {
    if (!equality) {
        return subscription.settings().isProxy ? proxies_.edit() : unindexed_;
    }
    Index& index = indexes_.edit()[equality->identifier];
    const auto* number = std::get_if<std::int64_t>(&equality->literal);
    return number != nullptr ? index.byNumber[*number] : index.byText[std::get<std::string>(equality->literal)];
}

void Audience::add(Subscription& subscription) {
    if (size_++ > 0) {
        const SubscriptionSettings& shared = anyMember().settings();
        subscription.definition_.state.topic = subscription.settings_.topic = shared.topic;
        subscription.settings_.pattern = shared.pattern;
    }
    const std::optional<match::Equality> equality = indexedEqualityOf(subscription);
    Candidates& list = listFor(subscription, equality);
    subscription.place_ = static_cast<std::uint32_t>(list.size());
    subscription.isSelectedByIndex_ = equality && equality->suffices;
    subscription.audience_ = this;
    subscription.selectionsAtLastCopy_ = selections_;
    list.push_back(&subscription);
}

void Audience::remove(Subscription& subscription) {
    const std::optional<match::Equality> equality = indexedEqualityOf(subscription);
    Candidates& list = listFor(subscription, equality);
    list[subscription.place_] = list.back();
    list.back()->place_ = subscription.place_;
    subscription.audience_ = nullptr;
    --size_;
    list.pop_back();
    if (list.size() < list.capacity() / 4) {
        list.shrink_to_fit();
    }
    if (equality && list.empty()) {
        Index& index = indexes_.edit().at(equality->identifier);
        if (const auto* number = std::get_if<std::int64_t>(&equality->literal)) {
            index.byNumber.erase(*number);
        } else {
            index.byText.erase(std::get<std::string>(equality->literal));
        }
        if (index.byNumber.empty() && index.byText.empty()) {
            indexes_.edit().erase(equality->identifier);
        }
    }
}

void Audience::appendAll(std::vector<Subscription*>& all) const {
    const auto append = [&all](const Candidates& list) { all.insert(all.end(), list.begin(), list.end()); };
    append(unindexed_);
    append(*proxies_);
    for (const auto& [identifier, index] : *indexes_) {
        for (const auto& [literal, list] : index.byNumber) {
            append(list);
        }
        for (const auto& [literal, list] : index.byText) {
            append(list);
        }
    }
}

void Audience::appendProxies(std::vector<Subscription*>& proxies) const {
    proxies.insert(proxies.end(), proxies_->begin(), proxies_->end());
}

void Audience::select(const match::Fields& fields, std::vector<Subscription*>& chosen) const {
    ++selections_;
    const auto consider = [&](Subscription* subscription, bool isCertain) {
        if (isCertain || subscription->settings().selector.matches(fields)) {
            chosen.push_back(subscription);
        }
    };
    const auto considerEqual = [&](const auto& byLiteral, auto value) {
        if (const auto found = byLiteral.find(value); found != byLiteral.end()) {
            for (Subscription* candidate : found->second) {
                consider(candidate, candidate->isSelectedByIndex_);
            }
        }
    };
    for (Subscription* candidate : unindexed_) {
        consider(candidate, false);
    }
    for (const auto& [identifier, index] : *indexes_) {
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
                for (Subscription* candidate : candidates) {
                    consider(candidate, false);
                }
            }
        }
    }
}

Audiences::ByPattern::iterator Audiences::audienceOf(const Subscription& subscription) {
    ByPattern& all = members_->byPattern;
    const std::string key = audienceKeyOf(subscription);
    const std::vector<std::string> starts = keyStartsOf(subscription);
    // A level that no other audience is filed under tells it apart best.
    const std::string* best = &starts.back();
    for (const std::string& start : starts) {
        if (const auto found = all.find(start + key); found != all.end()) {
            return found;
        }
        if (const auto next = all.lower_bound(start); next == all.end() || !next->first.starts_with(start)) {
            best = &start;
        }
    }
    return all.try_emplace(*best + key).first;
}

bool Audiences::add(Subscription& subscription) {
    if (!members_) {
        members_ = std::make_unique<Members>();
    }
    Audience& audience = audienceOf(subscription)->second;
    audience.add(subscription);
    ++members_->count;
    return audience.size() == 1;
}

bool Audiences::remove(Subscription& subscription) {
    const auto place = audienceOf(subscription);
    Audience& audience = place->second;
    audience.remove(subscription);
    const bool hasEnded = audience.size() == 0;
    if (--members_->count == 0) {
        members_.reset();
    } else if (hasEnded) {
        members_->byPattern.erase(place);
    }
    return hasEnded;
}

std::size_t Audiences::appendMatching(std::string_view topic, std::vector<const Audience*>& found) const {
    if (!members_) {
        return 0;
    }
    const ByPattern& all = members_->byPattern;
    std::size_t tried = 0;
    const auto tryUnder = [&](std::string_view level) {
        const std::string start = std::string(level) + '/';
        for (auto each = all.lower_bound(start); each != all.end() && each->first.starts_with(start); ++each, ++tried) {
            if (each->first == "/" || each->second.matchesTopic(topic)) {
                found.push_back(&each->second);
            }
        }
    };
    tryUnder({});
    if (tried < all.size()) {
        const std::vector<std::string_view> levels = match::splitLevels(topic);
        std::set<std::string_view> distinct(levels.begin(), levels.end());
        distinct.erase(std::string_view());
        std::ranges::for_each(distinct, tryUnder);
    }
    return tried;
}

} // namespace orchard::core
