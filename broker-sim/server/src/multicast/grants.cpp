#include "multicast/grants.hpp"

#include "orchard/lending_feed.hpp"
#include "wire/pcf_ids.hpp"

namespace orchard::server {
namespace {

namespace extension = wire::extension;
using extension::MulticastReport;

bool allowsMulticast(const Conversation& conversation) {
    const ChannelTerms& terms = conversation.terms();
    return terms.isOrchard && terms.conversations > 0;
}

/// Rounded down, so that any loss shows.
int reliabilityOf(const MulticastReport& report) {
    const auto arrived = static_cast<double>(report.arrived);
    return report.lost == 0
               ? 100
               : std::min(99, static_cast<int>(100 * arrived / (arrived + static_cast<double>(report.lost))));
}

/// A total that has fallen has started again, with a new stream.
MulticastReport since(const MulticastReport& before, MulticastReport now) {
    for (const auto field : {&MulticastReport::messages, &MulticastReport::arrived, &MulticastReport::lost,
                             &MulticastReport::repaired, &MulticastReport::rejected}) {
        now.*field -= now.*field >= before.*field ? before.*field : 0;
    }
    return now;
}

} // namespace

struct Grants::Holder final : core::MulticastUse {
    Holder(Grants& itsGrants, Conversation& itsConversation, core::Handle& itsHandle,
           std::shared_ptr<core::Subscription> itsSubscription)
        : grants(itsGrants), conversation(itsConversation), session(conversation.session()), handle(itsHandle),
          subscription(std::move(itsSubscription)) {
        grants.holders_.insert(this);
        if (subscription) {
            listener = static_cast<std::uint64_t>(subscription->definition().state.rare->multicastListener);
            subscription->status.multicast = this;
        }
    }
    Holder(const Holder&) = delete;
    Holder& operator=(const Holder&) = delete;
    ~Holder() override {
        grants.place(*this, {});
        grants.holders_.erase(this);
        grants.moved_.erase(this);
        if (subscription) {
            subscription->status.multicast = nullptr;
        }
    }

    void noteMoved() override { grants.moved_.insert(this); }
    std::string topic() const { return subscription ? std::string(subscription->settings().topic) : handle.topic; }
    /// Brings the status up to date, and raises the event that COMMEV asks for. The counts start at the first report.
    void record(const MulticastReport& report, const Zones::Known& zone);
    core::Event eventOf(const MulticastReport& interval, const Zones::Known& zone) const;

    Grants& grants;
    /// It may be gone once the session has ended.
    Conversation& conversation;
    const core::Session& session;
    core::Handle& handle;
    /// Null for a publisher.
    std::shared_ptr<core::Subscription> subscription;
    std::uint64_t listener = 0;
    std::vector<Zone> granted;
    /// Differs from topic() once the topic object that it is relative to has been altered.
    std::string grantedTopic;
};

void Grants::Holder::record(const MulticastReport& report, const Zones::Known& zone) {
    reliability = reliabilityOf(report);
    const std::optional<MulticastReport> before = std::exchange(totals, report);
    if (!before) {
        return;
    }
    const MulticastReport interval = since(*before, report);
    recentReliability = reliabilityOf(interval);
    if (interval.messages > 0 && subscription) {
        subscription->status.messages += interval.messages;
        subscription->status.lastMessageAt = conversation.env().wallNow();
    } else if (interval.messages > 0 && zone.zone.isExclusive) { // Otherwise its copies were counted.
        handle.publications += interval.messages;
        handle.lastPublishedAt = conversation.env().wallNow();
    }
    if (recentReliability <= zone.eventsUpTo) {
        conversation.manager().events().raise(eventOf(interval, zone));
    }
}

core::Event Grants::Holder::eventOf(const MulticastReport& interval, const Zones::Known& zone) const {
    // The parameters that only these events have.
    constexpr std::int32_t commInfoName = 2110, reliabilityIndicator = 1351, messagesSent = 790, repairPackets = 797,
                           packetsLost = 816, messagesDelivered = 819, packetsDropped = 822;
    const auto count = [](std::uint64_t number) {
        return static_cast<std::int32_t>(std::min<std::uint64_t>(number, INT32_MAX));
    };
    return {core::eventQueue::publishSubscribe,
            wire::pcf::command::queueManagerEvent,
            static_cast<std::int32_t>(subscription ? Reason::McastSubStatus : Reason::McastPubStatus),
            {{wire::pcf::id::topicString, topic()},
             {commInfoName, zone.commInfo},
             {wire::pcf::id::applicationName, conversation.session().peer().application},
             {reliabilityIndicator, reliabilityOf(interval)},
             {subscription ? messagesDelivered : messagesSent, count(interval.messages)},
             {packetsLost, count(interval.lost)},
             {repairPackets, count(interval.repaired)},
             {packetsDropped, count(interval.rejected)}}};
}

Grants::Grants(Engine& engine)
    : engine_(engine), zones_(engine.manager(), engine.loop()),
      bridges_(engine, zones_, [this](std::string_view zone) { return listenersIn(zone); }) {}

Grants::~Grants() {
    while (!holders_.empty()) { // They belong to sessions that are still being closed.
        (*holders_.begin())->handle.multicast.reset();
    }
}

void Grants::prepareSubscribe(const Conversation& conversation, core::SubscribeRequest& request) {
    core::Definition& wanted = request.wanted;
    if (request.terms && request.terms->listener != 0 && allowsMulticast(conversation) && wanted.name.empty() &&
        wanted.is(Attr::DESTCLAS, "MANAGED")) {
        wanted.state.rare.edit().multicastListener = static_cast<std::int64_t>(request.terms->listener);
    }
}

core::BatchNumber Grants::admitPublisher(Conversation& conversation, core::Handle& handle) try {
    if (allowsMulticast(conversation) && handle.kind == core::ObjectKind::Topic) {
        return admit(conversation, handle, nullptr);
    }
    if (core::TopicTree::resolve(*handle.node, Attr::MCAST).value == "ONLY") {
        core::refuseAsMulticastOnly(*handle.node, "non-persistent publications");
    }
    return core::nothingToSync;
} catch (const std::exception&) {
    conversation.session().close(handle, 0);
    throw;
}

core::BatchNumber Grants::admitSubscriber(Conversation& conversation, const core::Session::Subscribed& handles) try {
    const std::shared_ptr<core::Subscription>& subscription = handles.subscription.subscription;
    const bool isListener = handles.queue != nullptr && subscription->definition().state.rare->multicastListener != 0;
    return isListener ? admit(conversation, *handles.queue, subscription) : core::nothingToSync;
} catch (const std::exception&) {
    conversation.session().close(*handles.queue, 0);
    conversation.session().close(handles.subscription, 0);
    throw;
}

core::BatchNumber Grants::admit(Conversation& conversation, core::Handle& handle,
                                std::shared_ptr<core::Subscription> subscription) {
    const auto holder = std::make_shared<Holder>(*this, conversation, handle, std::move(subscription));
    std::vector<Zone> zones = zonesFor(*holder, true);
    if (std::ranges::any_of(zones, awaitsLookUp)) {
        throw LookUpPending();
    }
    if (!zones.empty()) {
        place(*holder, std::move(zones));
        send(*holder);
    }
    handle.multicast = holder;
    // Its keys may come from a secret that was made just now.
    return holder->zones.empty() ? core::nothingToSync : engine_.journal().latest();
}

std::vector<Zone> Grants::zonesFor(const Holder& holder, bool strictly) {
    core::QueueManager& manager = engine_.manager();
    const core::SubscriptionSettings* subscription = holder.subscription ? &holder.subscription->settings() : nullptr;
    const core::TopicNode& node =
        subscription != nullptr ? manager.topics().nearest(subscription->stem()) : *holder.handle.node;
    const std::string_view top = core::zoneOf(node);
    std::vector<Zone> zones;
    if (const Zones::Known* own = strictly ? zones_.find(top) : zones_.findUsable(top)) {
        if (strictly) {
            core::requireMulticastLength(holder.topic());
        }
        // Without a key, a publisher's next put is an ordinary one, and is told why it fails.
        if (subscription != nullptr || (manager.objects().settings().publishSubscribe &&
                                        core::TopicTree::resolve(node, Attr::PUB).value == "ENABLED")) {
            zones.push_back(subscription != nullptr ? own->zone : own->forPublishers);
        }
    }
    if (subscription != nullptr && subscription->pattern.hasWildcards()) {
        addZonesBelow(*subscription, zones);
    }
    return zones;
}

/// A wildcard subscription whose own topic has no multicast joins only the MCAST(ONLY) zones below it.
void Grants::addZonesBelow(const core::SubscriptionSettings& subscription, std::vector<Zone>& zones) {
    const bool takesAll = !zones.empty();
    const std::string stem = subscription.stem();
    for (const core::Definition* object : engine_.manager().topicObjects().inForce()) {
        const std::string_view top = object->text(Attr::TOPICSTR);
        const auto hides = [top](const std::string& blocked) { return core::isWithin(top, blocked); };
        if (top == stem || !core::isWithin(top, stem) || std::ranges::any_of(*subscription.blocked, hides)) {
            continue;
        }
        if (const Zones::Known* known = zones_.findUsable(top);
            known != nullptr && (takesAll || known->zone.isExclusive)) {
            zones.push_back(known->zone);
        }
    }
}

void Grants::place(Holder& holder, std::vector<Zone> zones) {
    std::set<std::string, std::less<>> former = std::exchange(holder.zones, {});
    const auto role = holder.subscription ? &Members::subscribers : &Members::publishers;
    const auto announce = [&](const std::string& top, bool isPresent) {
        if (holder.subscription) {
            presences_.push_back({top, holder.listener, isPresent});
        }
    };
    for (const Zone& zone : zones) {
        holder.zones.insert(zone.top);
        if (former.erase(zone.top) == 0) {
            (byZone_[zone.top].*role).insert(&holder);
            announce(zone.top, true);
        }
    }
    for (const std::string& top : former) {
        Members& members = byZone_[top];
        (members.*role).erase(&holder);
        announce(top, false);
        if (members.publishers.empty() && members.subscribers.empty()) {
            byZone_.erase(top);
        }
    }
    holder.grantedTopic = zones.empty() ? "" : holder.topic();
    holder.granted = std::move(zones);
}

std::vector<std::uint64_t> Grants::listenersIn(std::string_view zone) const {
    std::vector<std::uint64_t> listeners;
    if (const auto found = byZone_.find(zone); found != byZone_.end()) {
        for (const Holder* subscriber : found->second.subscribers) {
            listeners.push_back(subscriber->listener);
        }
    }
    return listeners;
}

void Grants::send(const Holder& holder) {
    Conversation& conversation = holder.conversation;
    const core::Peer& peer = conversation.session().peer();
    extension::Grant grant{.number = zones_.nextGrantNumber(),
                           .topic = holder.topic(),
                           .user = peer.principal.user,
                           .application = peer.application,
                           .applicationType = peer.applicationType,
                           .priority = holder.handle.defaultPriority,
                           .maxLength = static_cast<std::int64_t>(std::min(
                               conversation.terms().maxMessage, engine_.manager().objects().settings().maxLength)),
                           .zones = holder.granted};
    if (!holder.subscription && !holder.granted.empty()) {
        grant.listeners = listenersIn(holder.granted.front().top);
    }
    notify(conversation, grant, holder.handle.number);
}

void Grants::renew(Holder& holder) {
    if (holder.session.hasEnded()) {
        return;
    }
    std::vector<Zone> zones = zonesFor(holder, false);
    // Until a zone's new address is known, the holder keeps what it was granted there.
    for (Zone& zone : zones) {
        if (const auto old = std::ranges::find(holder.granted, zone.top, &Zone::top);
            awaitsLookUp(zone) && old != holder.granted.end()) {
            zone = *old;
        }
    }
    std::erase_if(zones, awaitsLookUp);
    if ((zones == holder.granted && (zones.empty() || holder.grantedTopic == holder.topic())) ||
        holder.conversation.isClosing()) {
        return;
    }
    // A handle stays open when its user loses authority, but gets no new key.
    const core::Principal& principal = holder.conversation.session().peer().principal;
    const core::Authorizer& authorizer = engine_.manager().authorizer();
    const bool isAllowed =
        holder.subscription
            ? authorizer.allowsTopic(principal, core::Right::Subscribe, holder.subscription->settings().stem())
            : authorizer.allowsTopic(principal, core::Right::Publish, holder.topic());
    if (!isAllowed) {
        std::erase_if(zones, [&holder](const Zone& zone) {
            return std::ranges::count(holder.granted, zone.key, &Zone::key) == 0;
        });
    }
    place(holder, std::move(zones));
    send(holder);
}

void Grants::takeReport(core::Session& session, std::int32_t number, const extension::MulticastReport& report) {
    auto* holder =
        session.handles().contains(number) ? static_cast<Holder*>(session.handle(number).multicast.get()) : nullptr;
    if (holder == nullptr) {
        return;
    }
    std::vector<const Zones::Known*> known;
    for (const Zone& zone : holder->granted) {
        known.push_back(zones_.findUsable(zone.top));
    }
    std::erase(known, nullptr);
    if (!known.empty()) {
        holder->record(report, **std::ranges::max_element(known, {}, &Zones::Known::eventsUpTo));
    }
}

void Grants::renewAll() {
    // Subscribers first, so that publishers are told to wait for them.
    for (const bool subscribers : {true, false}) {
        for (Holder* holder : holders_) {
            if ((holder->subscription != nullptr) == subscribers) {
                renew(*holder);
            }
        }
    }
}

bool Grants::isWorthRenewingAll() const {
    constexpr std::size_t fewHolders = 1000;
    const auto usesMulticast = [](const core::Definition* topic) {
        return topic->is(Attr::MCAST, "ENABLED") || topic->is(Attr::MCAST, "ONLY");
    };
    return holders_.size() < fewHolders || !byZone_.empty() ||
           std::ranges::any_of(engine_.manager().topicObjects().inForce(), usesMulticast);
}

void Grants::dispatch() {
    if (std::exchange(version_, zones_.version()) != zones_.version()) {
        if (isWorthRenewingAll()) {
            renewAll();
        }
        bridges_.follow();
    }
    for (Holder* holder : std::exchange(moved_, {})) {
        renew(*holder);
    }
    for (const extension::SubscriberPresence& presence : std::exchange(presences_, {})) {
        bridges_.notePresence(presence);
        const auto found = byZone_.find(presence.top);
        if (found == byZone_.end()) {
            continue;
        }
        std::set<Conversation*> told;
        for (const Holder* publisher : found->second.publishers) {
            if (!publisher->session.hasEnded() && !publisher->conversation.isClosing() &&
                told.insert(&publisher->conversation).second) {
                notify(publisher->conversation, presence);
            }
        }
    }
}

} // namespace orchard::server
