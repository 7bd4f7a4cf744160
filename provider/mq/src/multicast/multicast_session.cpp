#include "multicast/multicast_session.hpp"

#include "multicast/multicast_inbox.hpp"

#include <api/thread.hpp>

namespace orchard::mq {

namespace extension = wire::extension;

api::MulticastUse multicastUse(const api::Settings& factory, const jms::Destination& topic) {
    const auto own = api::DestinationAccess::data(topic).settings.choice<api::MulticastUse>(api::Property::Multicast);
    return own != api::MulticastUse::AsFactory ? own : factory.choice<api::MulticastUse>(api::Property::Multicast);
}

class MulticastSession::Timer final : public multicast::Pump::Task {
public:
    explicit Timer(MulticastSession& owner) : multicast_{owner} {}

    std::optional<Deadline> serve(bool) override {
        if (Clock::now() >= multicast_.timer_.load()) {
            multicast_.onTimer();
        }
        return multicast_.timer_.load();
    }

private:
    MulticastSession& multicast_;
};

void MulticastSession::noticed(extension::Verb verb, std::int32_t handle, wire::Reader& reader) {
    if (verb == extension::Verb::Grant) {
        granted_[handle] = {extension::readGrant(reader), Clock::now()};
        ++version_;
        conversation_.makeActivity();
    } else if (verb == extension::Verb::SubscriberPresence) {
        notePresence(extension::read<extension::SubscriberPresence>(reader));
    }
}

void MulticastSession::notePresence(const extension::SubscriberPresence& presence) {
    if (const auto found = streams_.find(presence.top); found != streams_.end()) {
        found->second->publisher->noteListener(presence.listener, presence.isPresent);
    }
    for (auto& [handle, granted] : granted_) { // One of these may begin a new stream.
        extension::Grant& grant = granted.grant;
        if (!grant.zones.empty() && grant.zones.front().top == presence.top) {
            std::erase(grant.listeners, presence.listener);
            if (presence.isPresent) {
                grant.listeners.push_back(presence.listener);
            }
        }
    }
}

void MulticastSession::linkLost() {
    granted_.clear();
    ++version_;
}

const MulticastSession::Granted* MulticastSession::find(const Lock&, std::int32_t handle) const {
    const auto found = granted_.find(handle);
    return found != granted_.end() && !found->second.grant.zones.empty() ? &found->second : nullptr;
}

void MulticastSession::startReports(const Lock& lock, std::int32_t handle, std::function<MulticastReport()> report) {
    Granted& granted = granted_.at(handle);
    for (const Zone& zone : granted.grant.zones) {
        const std::chrono::seconds interval{zone.reportSeconds};
        if (interval.count() > 0 && (granted.reportInterval.count() == 0 || interval < granted.reportInterval)) {
            granted.reportInterval = interval;
        }
    }
    if (granted.reportInterval.count() > 0) {
        granted.report = std::move(report);
        granted.reportAt = Clock::now() + granted.reportInterval;
        setTimer(lock, granted.reportAt);
        sendReport(handle, granted);
    }
}

void MulticastSession::sendReport(std::int32_t handle, const Granted& granted) {
    if (granted.report && conversation_.isUsable()) {
        conversation_.tell(handle, granted.report());
        conversation_.transport().sendSoon(std::chrono::milliseconds{1});
    }
}

void MulticastSession::forget(const Lock&, std::int32_t handle) {
    if (const auto entry = granted_.extract(handle)) {
        sendReport(handle, entry.mapped());
    }
}

void MulticastSession::wakeAt(const Lock& lock, Deadline time) {
    wakeAt_ = std::min(wakeAt_, time);
    setTimer(lock, time);
}

void MulticastSession::setTimer(const Lock& lock, Deadline time) {
    if (time < timer_.load()) {
        timer_ = time;
        pump(lock).wake();
    }
}

void MulticastSession::onTimer() {
    const Lock lock = ordinary_.lock();
    const Deadline now = Clock::now();
    if (now >= wakeAt_) {
        wakeAt_ = never;
        conversation_.makeActivity();
    }
    // Sending can lose the link, which empties the map, so the due handles are collected first.
    std::vector<std::int32_t> due;
    Deadline next = wakeAt_;
    for (auto& [handle, granted] : granted_) {
        if (now >= granted.reportAt) {
            granted.reportAt = now + granted.reportInterval;
            due.push_back(handle);
        }
        next = std::min(next, granted.reportAt);
    }
    timer_ = next;
    for (const std::int32_t handle : due) {
        if (const Granted* granted = find(lock, handle)) {
            sendReport(handle, *granted);
        }
    }
}

multicast::Pump& MulticastSession::pump(const Lock&) {
    if (!pump_) {
        pump_ = std::make_unique<multicast::Pump>(api::startThread);
        pump_->add(std::make_shared<Timer>(*this));
    }
    return *pump_;
}

multicast::Interface MulticastSession::interfaceFor(const Lock&, const Zone& zone,
                                                    const jms::Destination& topic) const {
    constexpr api::Property property = api::Property::MulticastInterface;
    std::string chosen = settingsFor(property, conversation_.transport().factory(), topic).text(property);
    if (chosen.empty()) {
        // The network that leads to the queue manager is the one that its other clients share.
        const net::Address own = net::localAddress(conversation_.link().descriptor());
        chosen = own.host == "local" || net::isLoopback(own) ? zone.interface : own.host;
    }
    return chosen.empty() ? multicast::Interface::toward(multicast::Group::of(zone))
                          : multicast::Interface::named(chosen);
}

std::shared_ptr<MulticastSession::Stream> MulticastSession::streamFor(const Lock& lock, const Granted& granted,
                                                                      const jms::Destination& topic) {
    const Zone& zone = granted.grant.zones.front();
    auto found = streams_.find(zone.top);
    if (found == streams_.end() || found->second->zone != zone) {
        auto publisher = std::make_shared<multicast::Publisher>(zone, interfaceFor(lock, zone, topic),
                                                                granted.grant.number, pump(lock), waker());
        pump(lock).add(publisher);
        std::erase_if(publishers_, [](const auto& each) { return each.expired(); });
        publishers_.push_back(publisher);
        found = streams_.insert_or_assign(zone.top, std::make_shared<Stream>(zone, std::move(publisher))).first;
    }
    for (const std::uint64_t listener : granted.grant.listeners) {
        found->second->publisher->noteListener(listener, true);
    }
    return found->second;
}

void MulticastSession::leave(const Lock&, std::shared_ptr<Stream> stream) {
    if (const auto found = streams_.find(stream->zone.top);
        found != streams_.end() && found->second == stream && stream.use_count() == 2) {
        streams_.erase(found);
    }
}

void MulticastSession::acknowledge() {
    std::ranges::for_each(unacknowledged_, &MulticastInbox::acknowledge);
    unacknowledged_.clear();
}

void MulticastSession::recover() {
    std::ranges::for_each(unacknowledged_, &MulticastInbox::recover);
    unacknowledged_.clear();
    ordinary_.wake();
}

void MulticastSession::close() {
    std::vector<std::shared_ptr<multicast::Publisher>> closing;
    for (const auto& each : std::exchange(publishers_, {})) {
        if (auto publisher = each.lock()) {
            publisher->close();
            closing.push_back(std::move(publisher));
        }
    }
    const Deadline deadline = Clock::now() + conversation_.transport().timeout();
    for (const auto& publisher : closing) {
        if (!publisher->awaitEnd(deadline)) {
            sendFailed_(failure(Reason::MulticastSendError, "the session closed before its last multicast messages "
                                                            "could be sent; see MCRATE and the network interface"));
        }
    }
    if (pump_) {
        pump_->stop();
        const Lock lock = ordinary_.lock();
        while (!granted_.empty()) {
            forget(lock, granted_.begin()->first);
        }
    }
}

} // namespace orchard::mq
