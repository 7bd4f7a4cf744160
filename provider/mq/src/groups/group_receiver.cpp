#include "groups/group_receiver.hpp"

#include "client/session.hpp"

namespace orchard::mq {
namespace {

/// A closing listener is given no more than read ahead would have brought it.
constexpr std::size_t mostDrained = 2048;
/// The queue manager is asked this often for its share, while the groups keep the consumer from ever waiting.
constexpr std::uint64_t requestEvery = 64;

} // namespace

bool GroupReceiver::serves(const Session& session, const jms::Destination& source,
                           const jms::SubscriptionOptions& options) {
    return source.is<jms::Topic>() && !session.isTransacted() && !options.durable && !options.shared &&
           !options.queue && !options.publicationsOnRequest && !options.queueManagerScope && options.userData.empty() &&
           options.level == jms::SubscriptionOptions{}.level && options.expiry.count() == 0 && !options.priority &&
           options.correlationId.empty() && options.applicationIdentity.empty() && options.accountingToken.empty() &&
           multicastUse(session.factory(), source) != api::MulticastUse::Disabled;
}

GroupReceiver::GroupReceiver(Session& session, const jms::Destination& topic, const jms::SubscriptionOptions& options)
    : session_{session}, groups_{session.groups()}, listener_{(multicast::randomNumber() >> 1) | 1},
      ordinary_{session, topic, options, listener_} {
    try {
        followGrant();
    } catch (const jms::JMSException&) {
        close();
        throw;
    }
}

GroupReceiver::~GroupReceiver() {
    leave();
}

void GroupReceiver::followGrant() {
    Conversation& conversation = session_.conversation();
    const Lock lock = conversation.transport().lock();
    if (!conversation.isUsable() && !conversation.transport().hasEnded()) {
        return; // Until the queue manager is back, its last word holds.
    }
    const std::uint64_t version = groups_.version();
    if (const Groups::Granted* granted = groups_.find(ordinary_.handle()); granted == nullptr) {
        keepOnly({});
    } else if (granted->grant.number != grant_) {
        try {
            adopt(*granted);
        } catch (const net::NetworkError& error) {
            fail(Reason::MulticastInterfaceError, ordinary_.attempt_ + ": " + error.what() + interfaceAdvice);
        }
    }
    version_ = version;
}

void GroupReceiver::followTopic(const std::string& wholeTopic) {
    const api::Settings& factory = session_.factory();
    const jms::Destination& topic = ordinary_.source_;
    const jms::SubscriptionOptions& options = ordinary_.options_;
    const bool byCharacter = wire::has(subscribeCallFor(factory, topic, options).descriptor.options,
                                       wire::subscribeOption::characterWildcards);
    // The queue manager has accepted the pattern and the selector.
    multicast::Interest interest{
        {wholeTopic, byCharacter ? match::WildcardScheme::Character : match::WildcardScheme::Topic},
        options.noLocal ? session_.conversation().transport().identity().connectionKey : std::string()};
    wholeTopic_ = wholeTopic;
    if (inbox_) {
        keepOnly({}); // Each subscriber has a copy of the former interest.
        inbox_->moveTo(std::move(interest));
        return;
    }
    const auto time = [&](api::Property property) { return settingsFor(property, factory, topic).number(property); };
    inbox_ = std::make_unique<GroupInbox>(
        GroupInbox::Terms{topic.toString(),
                          std::move(interest),
                          match::Selector(options.selector),
                          {time(api::Property::RedeliveryDelay), time(api::Property::RedeliveryMaxDelay)}},
        *ordinary_.decoder_);
}

void GroupReceiver::adopt(const Groups::Granted& granted) {
    const jms::Destination& topic = ordinary_.source_;
    if (!inbox_ || granted.grant.topic != wholeTopic_) {
        followTopic(granted.grant.topic);
    }
    std::map<Link, std::vector<Zone>> wanted;
    for (const Zone& zone : granted.grant.zones) {
        wanted[{multicast::Group::of(zone), groups_.interfaceFor(zone, topic)}].push_back(zone);
    }
    keepOnly(wanted);
    const bool wantsRepairs = multicastUse(session_.factory(), topic) != api::MulticastUse::NotReliable;
    for (const auto& [link, zones] : wanted) {
        if (const auto found = subscribers_.find(link); found != subscribers_.end()) {
            found->second->setZones(zones, granted.grant.number, granted.at);
            continue;
        }
        const auto subscriber = std::make_shared<multicast::Subscriber>(
            link.first, link.second,
            multicast::Subscriber::Terms{listener_, wantsRepairs, inbox_->interest(), inbox_->mailbox(),
                                         groups_.waker()});
        subscriber->setZones(zones, granted.grant.number, granted.at);
        groups_.pump().add(subscriber);
        subscribers_.emplace(link, subscriber);
    }
    grant_ = granted.grant.number;
    groups_.startReports(ordinary_.handle(), [this] {
        MulticastReport report = former_;
        report.messages = taken_;
        for (const auto& [link, subscriber] : subscribers_) {
            subscriber->addTo(report);
        }
        return report;
    });
}

void GroupReceiver::keepOnly(const std::map<Link, std::vector<Zone>>& wanted) {
    std::erase_if(subscribers_, [&](const auto& each) {
        const auto& [link, subscriber] = each;
        if (wanted.contains(link)) {
            return false;
        }
        subscriber->close();
        subscriber->addTo(former_);
        groups_.pump().wake();
        return true;
    });
}

const jms::Message* GroupReceiver::peekInbox() {
    if (lastMessages_ == std::size_t{0}) {
        return nullptr;
    }
    session_.requireWorking();
    if (!lastMessages_ && taken_.load(std::memory_order_relaxed) % requestEvery == requestEvery - 1) {
        ordinary_.request();
    }
    const jms::Message* next = inbox_->peek();
    if (const auto time = next == nullptr ? inbox_->takeRedeliveryTime() : std::nullopt) {
        const Lock lock = session_.conversation().transport().lock();
        groups_.wakeAt(*time);
    }
    return next;
}

const jms::Message* GroupReceiver::peek() {
    if (version_ != groups_.version()) {
        followGrant();
    }
    if (!inbox_) {
        return ordinary_.peek();
    }
    // They take turns, so that neither can starve the other.
    const jms::Message* ordinary = ordinary_.peek();
    const jms::Message* grouped = ordinary == nullptr || inboxHasTurn_ ? peekInbox() : nullptr;
    inboxIsNext_ = grouped != nullptr;
    return inboxIsNext_ ? grouped : ordinary;
}

jms::Message GroupReceiver::take() {
    inboxHasTurn_ = !inboxIsNext_;
    if (!inboxIsNext_) {
        return ordinary_.take();
    }
    if (!inbox_->hasUnacknowledged()) {
        groups_.noteTaken(*this);
    }
    if (lastMessages_) {
        --*lastMessages_;
    }
    taken_.store(taken_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    return inbox_->take();
}

void GroupReceiver::request() {
    lastMessages_.reset();
    ordinary_.request();
}

void GroupReceiver::withdraw() {
    lastMessages_ = mostDrained;
    ordinary_.withdraw();
}

void GroupReceiver::leave() {
    const Lock lock = session_.conversation().transport().lock();
    groups_.forget(ordinary_.handle());
    groups_.remove(*this);
    keepOnly({});
}

void GroupReceiver::close() {
    leave();
    ordinary_.close();
}

} // namespace orchard::mq
