#include "core/router.hpp"

#include "core/queue_manager.hpp"
#include "core/routes.hpp"
#include "core/session.hpp"
#include "queued/forwarding.hpp"
#include "wire/rfh2.hpp"

#include <charconv>
#include <limits>

namespace orchard::core {
namespace {

/// What the folders say about routing, read without parsing the application's properties.
struct Routing {
    std::string group;
    /// These two are by the sender's wall clock.
    Millis deliverAt = 0;
    Millis expiresAt = 0;
    Millis delay = 0;
};

/// A sender's clock that is nearer to ours than this is taken to agree.
constexpr Millis clockTolerance = 200;

void readNumber(const wire::Element& element, Millis& number) {
    std::from_chars(element.rawText.data(), element.rawText.data() + element.rawText.size(), number);
    number = std::clamp<Millis>(number, 0, std::numeric_limits<Millis>::max() / 2); // Sums must not overflow.
}

Routing routingOf(const wire::Descriptor& descriptor, std::string_view data) {
    Routing routing;
    const bool readsJms = !descriptor.groupId.isZero() || descriptor.expiry > 0;
    try {
        wire::MessageParts parts = wire::takeApart(descriptor, data);
        while (const std::optional<std::string_view> folder = parts.folders.next()) {
            if (!folder->starts_with("<mqext>") && !(readsJms && folder->starts_with("<jms>"))) {
                continue;
            }
            wire::FolderReader reader(*folder);
            while (const std::optional<wire::Element> element = reader.next()) {
                if (element->name == "Gid") {
                    routing.group = element->text();
                } else if (element->name == "Exp") {
                    readNumber(*element, routing.expiresAt);
                } else if (element->name == "Dtm") {
                    readNumber(*element, routing.deliverAt);
                } else if (element->name == "Dly") {
                    readNumber(*element, routing.delay);
                }
            }
        }
    } catch (const wire::WireError&) {
        return {};
    }
    return routing;
}

Millis deliveryTimeOf(const Context& context, const Put& put, const Routing& routing) {
    if (put.delay > 0) {
        return context.now + put.delay;
    }
    if (routing.deliverAt == 0) {
        return 0;
    }
    const Millis stated = routing.deliverAt - context.wallLead;
    if (routing.delay == 0) {
        return stated;
    }
    // Orchard's client has only just sent it, so all of the delay lies ahead, whatever the clocks say. A message that
    // somebody else passes on may have done some of its waiting.
    const bool isFresh = put.sender != nullptr && !put.sender->peer().connectionKey.empty();
    const Millis whole = context.now + routing.delay;
    return std::clamp(stated, isFresh ? whole : 0, whole + clockTolerance);
}

/// What a subscription with noLocal knows the publisher by. Other clients than Orchard's put their id in the message.
match::Value originOf(const Peer& peer, const MessageFields& fields, bool durable) {
    if (peer.connectionKey.empty()) {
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
        if (!put.sparedIdentity.empty()) {
            return subscription.definition().is("_IDENTITY", put.sparedIdentity);
        }
        return !put.journey.empty() && (settings.staysLocal || (put.isReplay && settings.newPublicationsOnly));
    }
    if (!settings.excludedOrigin.empty() && originOf(put.sender->peer(), fields, settings.durable) ==
                                                match::Value(std::string_view(settings.excludedOrigin))) {
        return true;
    }
    return wire::has(put.options, wire::putOption::notOwnSubscriptions) &&
           std::ranges::count(subscription.status.users, put.sender, &SubscriptionUser::session) > 0;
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
               !served.insert({settings.queue, settings.manager, subscription->definition().text("DESTCORL")}).second;
    });
}

void address(Entry& entry, const Remote& remote, std::string_view journey) {
    entry.editStamp().remote = remote;
    entry.stamp->journey = journey;
}

/// A delivery time that travels in the folders is kept by the queue manager at the end. Any other must be kept here.
void passOnDelay(Entry& entry, const Put& put) {
    if (entry.stamp && entry.stamp->remote && put.delay == 0) {
        entry.deliverAt = 0;
    }
}

} // namespace

Entry makeEntry(Context& context, const Put& put, const Content& content) {
    const wire::Descriptor& descriptor = put.descriptor;
    const Routing routing = routingOf(descriptor, put.data);
    Entry entry{.message = context.messages.add(content),
                .deliverAt = deliveryTimeOf(context, put, routing),
                .priority = static_cast<std::uint8_t>(descriptor.priority)};
    Message& message = *entry.message;
    message.persistent = descriptor.persistence == wire::persistence::yes;
    message.correlationKey = keyOf(descriptor.correlationId);
    message.groupKey = routing.group.empty() ? keyOf(descriptor.groupId) : keyOf(routing.group);
    if (descriptor.expiry > 0) {
        // The descriptor counts in tenths of a second; JMS's own time is exact, if the sender's clock agrees.
        message.expiresAt = context.now + Millis{descriptor.expiry} * 100;
        if (const Millis stated = routing.expiresAt - context.wallLead;
            std::abs(message.expiresAt - stated) < clockTolerance) {
            message.expiresAt = stated;
        }
    }
    if (put.sender == nullptr) {
        message.batch = context.journal.latest();
    }
    return entry;
}

void Router::put(UnitOfWork& work, Queue& queue, const Put& put) {
    if (const Reason reason = queue.obstacle(put.data.size()); reason != Reason::None) {
        queue.noteRefused(reason);
        throw Refusal(reason, queue.explain(reason, put.data.size()));
    }
    Entry entry = makeEntry(manager_.context(), put, manager_.context().messages.compose(put.descriptor, {}, put.data));
    if (put.remote != nullptr) {
        address(entry, *put.remote, {});
        passOnDelay(entry, put);
    }
    if (put.sender != nullptr && put.sender->peer().connectionKey.empty()) {
        manager_.deadLetters().recogniseBackout(work, queue, put.descriptor.messageId, entry);
    }
    if (queue.status().takesCommands && (put.sender != nullptr || put.channelUser != nullptr)) {
        QueuedInterface::noteSender(entry, put.sender != nullptr ? put.sender->peer().principal : *put.channelUser);
    }
    manager_.context().counters.puts.add(entry.message->persistent, put.data.size());
    work.stage({queue.shared_from_this(), std::move(entry)});
}

void Router::choose(const Audience& audience, const TopicSettings& topic, const Put& put, const Content& content) {
    chosen_.clear();
    const MessageFields fields(put.descriptor, content, put.isReplay);
    if (topic.takesIn || put.journey.empty()) {
        audience.select(fields, chosen_);
    }
    std::erase_if(chosen_, [&](const Subscription* subscription) { return isExcluded(*subscription, put, fields); });
    std::int32_t highestLevel = 0;
    bool anyGrouped = false;
    for (const Subscription* subscription : chosen_) {
        highestLevel = std::max(highestLevel, subscription->settings().level);
        anyGrouped = anyGrouped || subscription->settings().grouped;
    }
    std::erase_if(chosen_, [=](const Subscription* each) { return each->settings().level != highestLevel; });
    if (anyGrouped) {
        keepOnePerGroup(chosen_);
    }
}

std::size_t Router::publish(UnitOfWork& work, TopicNode& node, const std::string& topic, const Put& put) {
    const TopicSettings& settings = manager_.topics().settings(node);
    if (!manager_.settings().publishSubscribe) {
        throw Refusal(Reason::PubsubInhibited, "the queue manager has PSMODE(DISABLED)");
    }
    if (!settings.canPublish) {
        throw Refusal(Reason::PutInhibited,
                      "topic object " + std::string(TopicTree::resolve(node, "PUB").source) + " has PUB(DISABLED)");
    }
    const Content content = manager_.context().messages.compose(put.descriptor, topic, put.data);
    const Audience& audience = manager_.topics().audience(node);
    choose(audience, settings, put, content);
    const bool isBridged =
        settings.multicast != TopicSettings::Multicast::Disabled && leaveToMulticast(node, settings, topic, put);
    const bool intercepted = !chosen_.empty() && chosen_.front()->settings().level > 1;
    const bool retains = wire::has(put.options, wire::putOption::retain) && !intercepted;
    std::vector<Crossing> crossings;
    if (!audience.proxies().empty() && settings.sendsOut && !intercepted && put.level > 0 &&
        !wire::has(put.options, wire::putOption::scopeQueueManager) && manager_.outside() != nullptr) {
        crossings =
            manager_.outside()->chooseCrossings(audience.proxies(), {topic, put.journey, retains, put.isReplay});
        // Level 0 is for what nobody else wants.
        std::erase_if(chosen_,
                      [&](const Subscription* each) { return each->settings().level == 0 && !crossings.empty(); });
    }
    Counters& counters = manager_.context().counters;
    const bool isPersistent = put.descriptor.persistence == wire::persistence::yes;
    if (chosen_.empty() && crossings.empty() && !retains && !isBridged) {
        counters.publications.add(isPersistent, put.data.size());
        return 0;
    }
    const Entry published = makeEntry(manager_.context(), put, content);
    const std::size_t stagedBefore = work.stagedCount();
    std::vector<std::pair<Subscription*, std::string>> misses;
    try {
        for (Subscription* subscription : chosen_) {
            if (std::string why = stageCopy(work, *subscription, published, settings, put); !why.empty()) {
                misses.emplace_back(subscription, std::move(why));
            }
        }
        for (const auto& [proxy, journey] : crossings) {
            if (std::string why = stageCopy(work, *proxy, published, settings, put, journey); !why.empty()) {
                misses.emplace_back(proxy, std::move(why));
            }
        }
        if (retains) {
            stageRetained(work, topic, published, put);
        }
        if (isBridged) {
            stageForBridge(work, node, published, settings, put);
        }
    } catch (...) {
        work.unstageTo(stagedBefore);
        throw;
    }
    counters.publications.add(isPersistent, put.data.size());
    for (const auto& [subscription, why] : misses) {
        ++counters.missedCopies;
        if (std::has_single_bit(++subscription->status.missed)) {
            manager_.context().log(Severity::Warning,
                                   why + "; missed so far: " + std::to_string(subscription->status.missed));
        }
    }
    return chosen_.size() + crossings.size() + (isBridged ? 1 : 0);
}

const Definition* Router::aliasOf(const Subscription& subscription) const {
    if (subscription.isDirect) {
        return nullptr;
    }
    const std::string& name = subscription.settings().queue;
    const bool isNamedHere = !subscription.remote || subscription.settings().manager.empty();
    return subscription.destination && subscription.destination->name() != name && isNamedHere
               ? manager_.objects().find(ObjectKind::AliasQueue, name)
               : nullptr;
}

Entry Router::copyFor(const Subscription& subscription, const Entry& published, bool retained,
                      std::string_view journey) {
    const SubscriptionSettings& settings = subscription.settings();
    Entry copy{.message = published.message, .deliverAt = published.deliverAt, .priority = published.priority};
    if (settings.priority >= 0) {
        copy.priority = static_cast<std::uint8_t>(settings.priority);
    } else if (settings.priority == wire::priority::asDefined && subscription.destination) {
        const Definition* alias = aliasOf(subscription);
        copy.priority = static_cast<std::uint8_t>(
            alias != nullptr ? alias->number("DEFPRTY") : subscription.destination->settings().defaultPriority);
    }
    if (settings.persistence && subscription.destination) {
        copy.message = queued::withPersistence(manager_.context(), copy.message,
                                               *settings.persistence == wire::persistence::asDefined
                                                   ? subscription.destination->settings().persistentByDefault
                                                   : *settings.persistence == wire::persistence::yes);
    }
    if (settings.stamp || retained) {
        copy.stamp = std::make_unique<Stamp>(settings.stamp.value_or(Stamp()));
        copy.stamp->retained = retained;
        if (settings.givesNewMessageIds) {
            copy.stamp->messageId = manager_.context().newId();
        }
    }
    if (subscription.remote) {
        address(copy, *subscription.remote, journey);
    }
    return copy;
}

std::string Router::stageCopy(UnitOfWork& work, Subscription& subscription, const Entry& published,
                              const TopicSettings& topic, const Put& put, std::string_view journey) {
    const SubscriptionSettings& settings = subscription.settings();
    const std::size_t size = published.message->size;
    Queue* queue = manager_.subscriptions().destinationOf(subscription);
    const Definition* alias = aliasOf(subscription);
    const bool aliasForbids = alias != nullptr && !alias->is("PUT", "ENABLED");
    const Reason reason = queue == nullptr ? Reason::UnknownObjectName
                          : aliasForbids   ? Reason::PutInhibited
                                           : queue->obstacle(size);
    Entry copy = copyFor(subscription, published, put.isReplay, journey);
    passOnDelay(copy, put);
    const bool isFull = reason == Reason::QFull || reason == Reason::StorageNotAvailable;
    if (reason == Reason::None || (isFull && settings.dropsOldest && !subscription.remote)) {
        work.stage({subscription.destination, std::move(copy), subscription.shared_from_this()});
        return {};
    }
    if (queue != nullptr) {
        queue->noteRefused(reason);
    }
    const std::string text =
        "subscription " + subscription.label() + " cannot take the publication: " +
        (queue == nullptr ? "there is no queue " + settings.queue +
                                (settings.manager.empty() ? "" : " at " + settings.manager) + ", or no route to it"
         : aliasForbids ? "queue " + alias->name + " has PUT(DISABLED)"
                        : queue->explain(reason, size));
    const bool diverted =
        topic.usesDeadLetterQueue &&
        manager_.deadLetters().stage(work, copy, subscription.remote.value_or(Remote{settings.queue, manager_.name()}),
                                     reason, subscription.definition().name);
    const auto need = published.message->persistent ? topic.persistentNeeds : topic.nonPersistentNeeds;
    if (!diverted &&
        (need == TopicSettings::Need::Everybody || (need == TopicSettings::Need::Durable && settings.durable))) {
        throw Refusal(Reason::PublicationFailure, text);
    }
    return text + (diverted ? "; it went to the dead-letter queue" : "");
}

} // namespace orchard::core
