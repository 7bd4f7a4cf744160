#include "core/routing/router.hpp"

#include "core/messages/filter.hpp"
#include "core/routing/fanout.hpp"

#include <bit>

namespace orchard::core {
namespace {

/// What a subscription with noLocal knows the publisher by. Other clients than Orchard's put their id in the message.
match::Value originOf(const Peer& peer, const MessageFields& fields, bool durable) {
    if (!peer.isOrchardClient()) {
        return fields.lookup("XMSC_CLIENT_ID");
    }
    return std::string_view(durable ? peer.clientId : peer.connectionKey);
}

bool isExcluded(const Subscription& subscription, const Put& put, const MessageFields& fields) {
    const SubscriptionSettings& settings = subscription.settings();
    if (settings.onRequestOnly || settings.level > put.level) {
        return true;
    }
    if (put.sender == nullptr) {
        if (!put.excludedIdentity.empty()) {
            return subscription.definition().state.rare->registration.identity == put.excludedIdentity;
        }
        return !put.provenance.empty() && (settings.staysLocal || (put.isReplay && settings.newPublicationsOnly));
    }
    if (!settings.excludedOrigin.empty() &&
        originOf(*put.sender, fields, settings.durable) == match::Value(std::string_view(settings.excludedOrigin))) {
        return true;
    }
    return wire::has(put.options, wire::putOption::notOwnSubscriptions) &&
           std::ranges::count(subscription.status.users, put.sender, &SubscriptionUser::peer) > 0;
}

/// Grouped subscriptions with one queue and correlation id give one copy, through the most specific of them.
void keepOnePerGroup(std::vector<Subscription*>& chosen) {
    const auto specificity = [](const Subscription* subscription) {
        const match::TopicPattern& pattern = subscription->settings().pattern;
        return std::pair(!pattern.hasWildcards(), pattern.stem().size());
    };
    std::ranges::stable_sort(chosen, std::greater<>(), specificity);
    std::set<std::array<std::string_view, 3>> served;
    std::erase_if(chosen, [&served](const Subscription* subscription) {
        const SubscriptionSettings& settings = subscription->settings();
        return settings.grouped &&
               !served.insert({settings.queue, settings.manager, subscription->definition().text(Attr::DESTCORL)})
                    .second;
    });
}

/// A delivery time that travels in the folders is kept by the queue manager at the end. Any other must be kept here.
void passOnDelay(Entry& entry, const Put& put) {
    if (entry.envelope && entry.envelope->remote && put.delay == 0) {
        entry.deliverAt = 0;
    }
}

} // namespace

Reason Router::obstacleToReply(const Queue& queue, std::size_t size) {
    constexpr std::size_t assuredDepth = 256;
    const Reason reason = queue.obstacle(size);
    return reason == Reason::StorageNotAvailable && queue.status().depth < assuredDepth ? Reason::None : reason;
}

void Router::put(UnitOfWork& work, Queue& queue, const Put& put, Purpose purpose) {
    const std::size_t size = put.data.size();
    if (const Reason reason = purpose == Purpose::Reply ? obstacleToReply(queue, size) : queue.obstacle(size);
        reason != Reason::None) {
        queue.noteRefused(reason);
        shortage_.noteRefused(queue, reason);
        throw Refusal(reason, queue.explain(reason, size));
    }
    Entry entry = makeEntry(env_.clock, messages_, put, messages_.compose(put.descriptor, {}, put.data));
    queue.settings().imposeOn(*entry.message, env_.now());
    if (put.remote != nullptr) {
        entry.editEnvelope().remote = *put.remote;
        passOnDelay(entry, put);
    }
    announce(work, queue, entry, put);
    if (queue.status().takesCommands && (put.sender != nullptr || put.channelUser != nullptr)) {
        noteSender(entry, put.sender != nullptr ? put.sender->principal : *put.channelUser);
    }
    env_.counters.puts.add(entry.message->persistent, put.data.size());
    Staged staged{queue.shared_from_this(), std::move(entry)};
    if (put.sender != nullptr && !put.sender->isOrchardClient()) {
        deadLetters_.recogniseBackout(work, put.descriptor.messageId, staged);
    }
    work.stage(std::move(staged));
}

void Router::announce(UnitOfWork& work, const Queue& queue, Entry& entry, const Put& put) {
    if (queue.settings().streams || wire::has(put.descriptor.report, wire::report::anyKind)) {
        // What is put in turn may be published, while a publication is still going through its chosen subscriptions.
        std::vector<Subscription*> chosen = std::exchange(chosen_, {});
        const Connection restoring(nullptr, [&](void*) { chosen_ = std::move(chosen); });
        arriving(work, queue, entry, put);
    }
}

void Router::choose(const Subscribers& subscribers, const TopicSettings& topic, const Put& put,
                    const Content& content) {
    chosen_.clear();
    const MessageFields fields(put.descriptor, content, put.isReplay);
    if (topic.takesIn || put.provenance.empty()) {
        subscribers.select(fields, chosen_);
        subscriptions_.selected(content, fields, chosen_);
    }
    // One pass usually does, since with very many subscriptions each pass waits for memory.
    std::uint32_t levels = 0;
    bool anyGrouped = false;
    std::erase_if(chosen_, [&](const Subscription* subscription) {
        if (isExcluded(*subscription, put, fields)) {
            return true;
        }
        levels |= 1U << subscription->settings().level;
        anyGrouped = anyGrouped || subscription->settings().grouped;
        return false;
    });
    if (std::popcount(levels) > 1) {
        std::erase_if(chosen_, [highest = std::bit_floor(levels)](const Subscription* each) {
            return 1U << each->settings().level != highest;
        });
    }
    if (anyGrouped) {
        keepOnePerGroup(chosen_);
    }
}

/// Goes on with the first Fanout, while there is one.
class Router::Line final : public LongJob {
public:
    explicit Line(Router& router) : fanouts_(router.fanouts_) {}

    State goOn(Effort& effort) override {
        if (!fanouts_.front()->goOn(effort)) {
            fanouts_.pop_front();
        }
        return fanouts_.empty() ? State::Ended : State::Going;
    }

private:
    std::deque<std::shared_ptr<Fanout>>& fanouts_;
};

std::weak_ptr<Fanout> Router::publishInSlices(UnitOfWork* transaction, const std::string& topic, const Put& put) {
    fanouts_.push_back(std::make_shared<Fanout>(*this, transaction, topic, put));
    if (fanouts_.size() == 1) {
        jobs_.add(std::make_unique<Line>(*this));
    }
    return fanouts_.back();
}

std::size_t Router::route(UnitOfWork& work, TopicNode& node, const std::string& topic, const Put& put, Width width,
                          Fanout* fanout) {
    const TopicSettings settings = topics_.settings(node); // A copy, since another publication may drop the cache.
    if (!objects_.settings().publishSubscribe) {
        throw Refusal(Reason::PubsubInhibited, "the queue manager has PSMODE(DISABLED)");
    }
    if (!settings.canPublish) {
        throw Refusal(Reason::PutInhibited, "topic object {} has PUB(DISABLED)",
                      TopicTree::resolve(node, Attr::PUB).source);
    }
    const Subscribers& subscribers = topics_.subscribers(node);
    // Even choosing takes too long to be done twice, or for many publishers in one turn.
    if (width == Width::OneTurn && subscribers.unindexedCount() > (fanouts_.empty() ? 4 : 1) * mostCopies) {
        return tooWide;
    }
    const Content content = messages_.compose(put.descriptor, topic, put.data);
    choose(subscribers, settings, put, content);
    const bool isBridged = settings.multicast != TopicSettings::Multicast::Disabled &&
                           routeByMulticast(bridge_, node, settings, topic, put, chosen_);
    if (chosen_.size() > mostCopies && width == Width::OneTurn) {
        return tooWide;
    }
    const bool intercepted = !chosen_.empty() && chosen_.front()->settings().level > 1;
    const bool retains = wire::has(put.options, wire::putOption::retain) && !intercepted;
    std::vector<ProxyCopy> proxyCopies;
    if (!subscribers.proxies().empty() && settings.sendsOut && !intercepted && put.level > 0 &&
        !wire::has(put.options, wire::putOption::scopeQueueManager) && subscriptions_.chooseProxyCopies) {
        proxyCopies =
            subscriptions_.chooseProxyCopies(subscribers.proxies(), {topic, put.provenance, retains, put.isReplay});
        // Level 0 is for what nobody else wants.
        std::erase_if(chosen_,
                      [&](const Subscription* each) { return each->settings().level == 0 && !proxyCopies.empty(); });
    }
    const std::size_t matched = chosen_.size() + proxyCopies.size() + (isBridged ? 1 : 0);
    if (matched == 0 && !retains) {
        return 0;
    }
    const Entry published = makeEntry(env_.clock, messages_, put, content);
    published.message->limitLife(settings.longestLife, env_.now());
    const std::size_t stagedBefore = work.stagedCount();
    if (fanout != nullptr) {
        fanout->takeOver(chosen_, published, settings, retains);
        chosen_.clear();
    }
    Misses misses;
    try {
        for (Subscription* subscription : chosen_) {
            if (std::string why = stageCopy(work, *subscription, published, settings, put); !why.empty()) {
                misses.emplace_back(subscription->shared_from_this(), std::move(why));
            }
        }
        for (const auto& [proxy, provenance] : proxyCopies) {
            if (std::string why = stageCopy(work, *proxy, published, settings, put, provenance); !why.empty()) {
                misses.emplace_back(proxy->shared_from_this(), std::move(why));
            }
        }
        if (retains) {
            retained_.stage(work, topic, published, put);
        }
        if (isBridged) {
            stageForBridge(*bridge_, work, node, settings, published, put);
        }
    } catch (...) {
        work.unstageTo(stagedBefore);
        throw;
    }
    noteMisses(misses);
    return matched;
}

void Router::noteMisses(const Misses& misses) {
    for (const auto& [subscription, why] : misses) {
        ++env_.counters.missedCopies;
        if (std::has_single_bit(++subscription->status.missed)) {
            env_.warn("{}; missed so far: {}", why, subscription->status.missed);
        }
    }
}

std::string Router::stageCopy(UnitOfWork& work, Subscription& subscription, const Entry& published,
                              const TopicSettings& topic, const Put& put, std::string_view provenance) {
    const SubscriptionSettings& settings = subscription.settings();
    const std::size_t size = published.message->size;
    Queue* queue = subscriptions_.destinationOf(subscription);
    const Definition* alias = copier_.aliasOf(subscription);
    const bool aliasForbids = alias != nullptr && !alias->is(Attr::PUT, "ENABLED");
    Reason reason = queue == nullptr ? Reason::UnknownObjectName
                    : aliasForbids   ? Reason::PutInhibited
                                     : queue->obstacle(size);
    Entry copy = copier_.copyFor(subscription, published, put.isReplay, provenance);
    passOnDelay(copy, put);
    const bool isFull = reason == Reason::QFull || reason == Reason::QSpaceNotAvailable;
    std::string refused;
    if (reason == Reason::None || (isFull && settings.dropsOldest && !subscription.remote)) {
        try {
            announce(work, *queue, copy, put);
        } catch (const Refusal& refusal) {
            reason = refusal.reason();
            refused = refusal.what();
        }
        if (refused.empty()) {
            work.stage({subscription.destination, std::move(copy), subscription.shared_from_this()});
            return {};
        }
    } else if (queue != nullptr) {
        queue->noteRefused(reason);
        shortage_.noteRefused(*queue, reason);
    }
    const std::string text = fmt::format(
        "subscription {} cannot take the publication: {}", subscription.label(),
        !refused.empty()   ? refused
        : queue == nullptr ? fmt::format("there is no queue {}{}, or no route to it", settings.queue,
                                         settings.manager.empty() ? "" : " at " + std::string(settings.manager))
        : aliasForbids ? fmt::format("queue {} has PUT(DISABLED)", alias->name)
                           : queue->explain(reason, size));
    if (reason == Reason::StorageNotAvailable) { // What a subscriber gets must not depend on the budget.
        throw Refusal(reason, text);
    }
    const bool diverted =
        topic.usesDeadLetterQueue &&
        deadLetters_.stage(work, copy, subscription.remote.value_or(Remote{std::string(settings.queue), env_.name}),
                           reason, subscription.definition().name);
    const auto need = published.message->persistent ? topic.persistentNeeds : topic.nonPersistentNeeds;
    if (!diverted &&
        (need == TopicSettings::Need::Everybody || (need == TopicSettings::Need::Durable && settings.durable))) {
        throw Refusal(Reason::PublicationFailure, text);
    }
    return text + (diverted ? "; it went to the dead-letter queue" : "");
}

} // namespace orchard::core
