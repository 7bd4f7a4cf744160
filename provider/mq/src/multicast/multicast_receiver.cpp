#include "multicast/multicast_receiver.hpp"

namespace orchard::mq {
namespace {

/// A closing listener is given no more than read ahead would have brought it.
constexpr std::size_t mostDrained = 2048;
/// The queue manager is asked this often for its share, while multicast keeps the consumer from ever waiting.
constexpr std::uint64_t requestEvery = 64;

} // namespace

void MulticastReceiver::followGrant() {
    const Lock lock = session_.lock();
    const Conversation& conversation = session_.conversation(lock);
    if (!conversation.isUsable() && !conversation.transport().hasEnded()) {
        return; // Until the queue manager is back, the last grant stays in force.
    }
    const std::uint64_t version = multicast_.version();
    if (const MulticastSession::Granted* granted = multicast_.find(lock, consumer_.handle()); granted == nullptr) {
        keepOnly(lock, {});
    } else if (granted->grant.number != grant_) {
        try {
            adopt(lock, *granted);
        } catch (const net::NetworkError& error) {
            fail(Reason::MulticastInterfaceError, "{}: {}; {}", consumer_.attempt(), error.what(), interfaceAdvice);
        }
    }
    version_ = version;
}

void MulticastReceiver::followTopic(const Lock& lock, const std::string& wholeTopic) {
    const api::Settings& factory = session_.factory();
    const jms::Destination& topic = consumer_.source();
    const jms::SubscriptionOptions& options = consumer_.options();
    const bool byCharacter = wire::has(subscribeCallFor(factory, topic, options).descriptor.options,
                                       wire::subscribeOption::characterWildcards);
    // The queue manager has accepted the pattern and the selector.
    multicast::Interest interest{
        {wholeTopic, byCharacter ? match::WildcardScheme::Character : match::WildcardScheme::Topic},
        options.noLocal ? session_.conversation(lock).transport().identity().connectionKey : std::string()};
    wholeTopic_ = wholeTopic;
    if (inbox_) {
        keepOnly(lock, {}); // Each subscriber has a copy of the former interest.
        inbox_->moveTo(std::move(interest));
        return;
    }
    const auto time = [&](api::Property property) { return settingsFor(property, factory, topic).number(property); };
    inbox_ = std::make_unique<MulticastInbox>(
        MulticastInbox::Terms{topic.toString(),
                              std::move(interest),
                              match::Selector(options.selector),
                              {time(api::Property::RedeliveryDelay), time(api::Property::RedeliveryMaxDelay)}},
        ordinary_.decoder());
}

void MulticastReceiver::adopt(const Lock& lock, const MulticastSession::Granted& granted) {
    const jms::Destination& topic = consumer_.source();
    if (!inbox_ || granted.grant.topic != wholeTopic_) {
        followTopic(lock, granted.grant.topic);
    }
    std::map<Membership, std::vector<Zone>> wanted;
    for (const Zone& zone : granted.grant.zones) {
        wanted[{multicast::Group::of(zone), multicast_.interfaceFor(lock, zone, topic)}].push_back(zone);
    }
    keepOnly(lock, wanted);
    const bool wantsRepairs = multicastUse(session_.factory(), topic) != api::MulticastUse::NotReliable;
    for (const auto& [membership, zones] : wanted) {
        if (const auto found = subscribers_.find(membership); found != subscribers_.end()) {
            found->second->setZones(zones, granted.grant.number, granted.at);
            continue;
        }
        const auto subscriber = std::make_shared<multicast::Subscriber>(
            membership.first, membership.second,
            multicast::Subscriber::Terms{consumer_.listener(), wantsRepairs, inbox_->interest(), inbox_->mailbox(),
                                         multicast_.waker()});
        subscriber->setZones(zones, granted.grant.number, granted.at);
        multicast_.pump(lock).add(subscriber);
        subscribers_.emplace(membership, subscriber);
    }
    grant_ = granted.grant.number;
    multicast_.startReports(lock, consumer_.handle(), [this] {
        MulticastReport report = former_;
        report.messages = taken_;
        for (const auto& [membership, subscriber] : subscribers_) {
            subscriber->addTo(report);
        }
        return report;
    });
}

void MulticastReceiver::keepOnly(const Lock& lock, const std::map<Membership, std::vector<Zone>>& wanted) {
    std::erase_if(subscribers_, [&](const auto& each) {
        const auto& [membership, subscriber] = each;
        if (wanted.contains(membership)) {
            return false;
        }
        subscriber->close();
        subscriber->addTo(former_);
        multicast_.pump(lock).wake();
        return true;
    });
}

const jms::Message* MulticastReceiver::peekInbox() {
    if (lastMessages_ == std::size_t{0}) {
        return nullptr;
    }
    session_.requireWorking();
    if (!lastMessages_ && taken_.load(std::memory_order_relaxed) % requestEvery == requestEvery - 1) {
        ordinary_.request();
    }
    const jms::Message* next = inbox_->peek();
    if (const auto time = next == nullptr ? inbox_->takeRedeliveryTime() : std::nullopt) {
        multicast_.wakeAt(session_.lock(), *time);
    }
    return next;
}

const jms::Message* MulticastReceiver::peek() {
    if (version_ != multicast_.version()) {
        followGrant();
    }
    if (!inbox_) {
        return ordinary_.peek();
    }
    // They take turns, so that neither can starve the other.
    const jms::Message* ordinary = ordinary_.peek();
    const jms::Message* multicast = ordinary == nullptr || inboxHasTurn_ ? peekInbox() : nullptr;
    inboxIsNext_ = multicast != nullptr;
    return inboxIsNext_ ? multicast : ordinary;
}

jms::Message MulticastReceiver::take() {
    inboxHasTurn_ = !inboxIsNext_;
    if (!inboxIsNext_) {
        return ordinary_.take();
    }
    if (!inbox_->hasUnacknowledged()) {
        multicast_.noteTaken(*inbox_);
    }
    if (lastMessages_) {
        --*lastMessages_;
    }
    taken_.store(taken_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    return inbox_->take();
}

void MulticastReceiver::request() {
    lastMessages_.reset();
    ordinary_.request();
}

void MulticastReceiver::withdraw() {
    lastMessages_ = mostDrained;
    ordinary_.withdraw();
}

void MulticastReceiver::leave() {
    const Lock lock = session_.lock();
    multicast_.forget(lock, consumer_.handle());
    multicast_.remove(inbox_.get());
    keepOnly(lock, {});
}

void MulticastReceiver::close() {
    leave();
    ordinary_.close();
}

} // namespace orchard::mq
