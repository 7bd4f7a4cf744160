#include "core/subscriptions/attachments.hpp"

#include "subscriptions/history.hpp"
#include "subscriptions/resumer.hpp"

namespace orchard::core {
namespace {

/// A newer clone that is only restarting is back within this time.
constexpr Millis revertAfter = 60'000;

/// The newest attached clone, if the subscription differs from what that has asked for. Otherwise null.
const SubscriptionUser* cloneToFollow(const Subscription& subscription) {
    const Definition& definition = subscription.definition();
    const std::vector<SubscriptionUser>& users = subscription.status.users;
    if (users.empty() || definition.state.rare->version == 0) {
        return nullptr;
    }
    const auto age = [&definition](const SubscriptionUser& user) { return ageOf(definition, user.version); };
    const SubscriptionUser& newest = *std::ranges::min_element(users, {}, age);
    return age(newest) != unknownAge && newest.version != currentVersion(definition) ? &newest : nullptr;
}

} // namespace

std::shared_ptr<Subscription> Attachments::attach(const Peer& peer, SubscribeRequest request) {
    const std::string& name = request.wanted.name;
    requireNoProxy(name);
    request.wanted.state.newPublicationsOnly = request.newPublicationsOnly;
    request.wanted.set(Attr::SUBTYPE, "API");
    request.wanted.set(Attr::SUBUSER, peer.principal.user);
    const Sharing sharing = request.terms ? request.terms->sharing : Sharing::Exclusive;
    request.wanted.state.isShared = sharing == Sharing::Shared;
    request.wanted.state.jmsNameLength = static_cast<std::uint16_t>(request.jmsName.size());
    // IBM's JMS client does not let the application choose VARUSER.
    recordRequested(request.wanted, !request.terms || peer.isOrchardClient());
    Resumer resumer(*this, peer, request);
    std::shared_ptr<Subscription> subscription = resumer.resume();
    if (!subscription) {
        checks_.prepare(peer.principal, request.wanted);
        subscription = lifecycle_.create(request.wanted, {!request.newPublicationsOnly, request.marksCopies});
    }
    subscription->status.sharing = sharing;
    subscription->status.resumedAt = env_.wallNow();
    subscription->status.users.push_back(resumer.userOf(*subscription));
    watchRollout(*subscription);
    if (subscription->status.users.size() == 1) {
        lifecycle_.noteUse(*subscription);
    }
    return subscription;
}

void Attachments::adopt(Subscription& subscription, const Definition& wanted) {
    const Definition& before = subscription.definition();
    Definition after = before;
    after.set(Attr::SELECTOR, wanted.text(Attr::SELECTOR));
    // A consumer that spells the topic in full must not detach it from the anchor that its publishers follow.
    if (!wanted.text(Attr::TOPICOBJ).empty() && wanted.state.topic == before.state.topic) {
        after.set(Attr::TOPICOBJ, wanted.text(Attr::TOPICOBJ));
        after.set(Attr::TOPICSTR, wanted.text(Attr::TOPICSTR));
    }
    applyRequested(after, wanted, env_.now());
    if (!subscription.settings().managed) {
        after.set(Attr::DEST, wanted.text(Attr::DEST));
    }
    noteVersion(after, currentVersion(before), versionOf(wanted));
    if (after.state != before.state || std::ranges::any_of(after.attributes, [&](const auto& item) {
            return before.text(item.first) != item.second;
        })) {
        env_.info("subscription {} now has {}", subscription.label(), summary(after));
        after.markAltered(env_.wallNow());
        lifecycle_.redefine(subscription, std::move(after));
    }
}

void Attachments::watchRollout(Subscription& subscription) {
    if (subscription.isRemoved() || cloneToFollow(subscription) == nullptr) {
        subscription.reverting.reset();
    } else if (!subscription.reverting) {
        subscription.reverting = std::make_unique<Alarm>(env_.clock.alarms, [this, &subscription] {
            if (const SubscriptionUser* clone = cloneToFollow(subscription)) {
                adopt(subscription, *clone->wanted);
            }
            subscription.reverting.reset();
        });
        subscription.reverting->set(env_.now() + revertAfter);
    }
}

std::size_t Attachments::overruledClones(const Subscription& subscription) {
    const std::int64_t inForce = subscription.definition().state.rare->version;
    return static_cast<std::size_t>(std::ranges::count_if(subscription.status.users, [inForce](const auto& user) {
        return inForce != 0 && user.version != 0 && user.version != inForce;
    }));
}

void Attachments::detach(const Peer& peer, Subscription& subscription, bool remove) {
    std::vector<SubscriptionUser>& users = subscription.status.users;
    users.erase(std::ranges::find(users, &peer, &SubscriptionUser::peer));
    watchRollout(subscription);
    if (subscription.isRemoved() || !users.empty()) {
        return;
    }
    users.shrink_to_fit();
    subscription.status.leftAt = env_.now();
    if (remove || !subscription.settings().durable) {
        if (const std::size_t dropped = lifecycle_.erase(subscription);
            dropped > 0 && subscription.settings().durable) {
            env_.info("{} has unsubscribed {}; messages dropped: {}", peer.describe(), subscription.label(), dropped);
        }
    } else {
        lifecycle_.noteUse(subscription);
    }
}

void Attachments::retire(Subscription& former, Subscription& successor) {
    std::string text = fmt::format("subscription {} with {} is replaced by {} with {}", former.label(),
                                   summary(former.definition()), successor.label(), summary(successor.definition()));
    subscriptions_.retiring(former);
    if (Queue* queue = subscriptions_.managedQueueOf(former)) {
        if (queue->status().depth > 0) {
            deadLetters_.retire(former, *queue);
            text += fmt::format("; messages set aside on queue {}: {}; orchard replay gives them to the new one",
                                queue->name(), queue->status().depth);
        }
        if (Queue* next = subscriptions_.managedQueueOf(successor)) { // Its figures go on from the former's.
            const Removals removed = std::exchange(queue->rareTotals().removed, {});
            std::ranges::transform(removed.counts, next->rareTotals().removed.counts,
                                   next->rareTotals().removed.counts.begin(), std::plus());
        }
    }
    Definition renamed = successor.definition();
    noteFormerName(renamed, former.definition());
    lifecycle_.redefine(successor, std::move(renamed));
    lifecycle_.erase(former);
    env_.warn("{}", text);
}

} // namespace orchard::core
