#include "groups/groups.hpp"

#include "groups/group_receiver.hpp"

#include <api/thread.hpp>
#include <multicast/publisher.hpp>

namespace orchard::mq {

namespace extension = wire::extension;

api::MulticastUse multicastUse(const api::Settings& factory, const jms::Destination& topic) {
    const auto own = api::DestinationAccess::data(topic).settings.choice<api::MulticastUse>(api::Property::Multicast);
    return own != api::MulticastUse::AsFactory ? own : factory.choice<api::MulticastUse>(api::Property::Multicast);
}

class Groups::Timer final : public multicast::Pump::Task {
public:
    explicit Timer(Groups& groups) : groups_{groups} {}

    std::optional<Deadline> serve(bool) override {
        if (Clock::now() >= groups_.timer_.load()) {
            groups_.onTimer();
        }
        return groups_.timer_.load();
    }

private:
    Groups& groups_;
};

Groups::Stream::Stream(Zone itsZone, std::shared_ptr<multicast::Publisher> itsPublisher)
    : zone{std::move(itsZone)}, publisher{std::move(itsPublisher)} {}

Groups::Stream::~Stream() {
    publisher->close();
}

Groups::Groups(Conversation& conversation, api::FailureSink sendFailed)
    : conversation_{conversation}, sendFailed_{std::move(sendFailed)} {}

Groups::~Groups() = default;

std::function<void()> Groups::waker() const {
    return [&conversation = conversation_] {
        const Lock lock = conversation.transport().lock();
        conversation.makeActivity();
    };
}

bool Groups::noticed(extension::Verb verb, std::int32_t handle, wire::Reader& reader) {
    if (verb == extension::Verb::Grant) {
        granted_[handle] = {extension::readGrant(reader), Clock::now()};
        ++version_;
        conversation_.makeActivity();
    } else if (verb == extension::Verb::Attendance) {
        noteAttendance(extension::read<extension::Attendance>(reader));
    }
    return verb == extension::Verb::Grant || verb == extension::Verb::Attendance;
}

void Groups::noteAttendance(const extension::Attendance& attendance) {
    if (const auto found = streams_.find(attendance.top); found != streams_.end()) {
        found->second->publisher->noteListener(attendance.listener, attendance.isPresent);
    }
    for (auto& [handle, granted] : granted_) { // One of these may begin a new stream.
        extension::Grant& grant = granted.grant;
        if (!grant.zones.empty() && grant.zones.front().top == attendance.top) {
            std::erase(grant.listeners, attendance.listener);
            if (attendance.isPresent) {
                grant.listeners.push_back(attendance.listener);
            }
        }
    }
}

void Groups::linkLost() {
    granted_.clear();
    ++version_;
}

const Groups::Granted* Groups::find(std::int32_t handle) const {
    const auto found = granted_.find(handle);
    return found != granted_.end() && !found->second.grant.zones.empty() ? &found->second : nullptr;
}

void Groups::startReports(std::int32_t handle, std::function<MulticastReport()> report) {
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
        setTimer(granted.reportAt);
        sendReport(handle, granted);
    }
}

void Groups::sendReport(std::int32_t handle, const Granted& granted) {
    if (granted.report && conversation_.isUsable()) {
        conversation_.tell(handle, granted.report());
        conversation_.transport().sendSoon(std::chrono::milliseconds{1});
    }
}

void Groups::forget(std::int32_t handle) {
    if (const auto entry = granted_.extract(handle)) {
        sendReport(handle, entry.mapped());
    }
}

void Groups::wakeAt(Deadline time) {
    wakeAt_ = std::min(wakeAt_, time);
    setTimer(time);
}

void Groups::setTimer(Deadline time) {
    if (time < timer_.load()) {
        timer_ = time;
        pump().wake();
    }
}

void Groups::onTimer() {
    const Lock lock = conversation_.transport().lock();
    const Deadline now = Clock::now();
    if (now >= wakeAt_) {
        wakeAt_ = never;
        conversation_.makeActivity();
    }
    // Sending can lose the link, which empties the map, so the reports are first only chosen.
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
        if (const Granted* granted = find(handle)) {
            sendReport(handle, *granted);
        }
    }
}

multicast::Pump& Groups::pump() {
    if (!pump_) {
        pump_ = std::make_unique<multicast::Pump>(api::startThread);
        pump_->add(std::make_shared<Timer>(*this));
    }
    return *pump_;
}

multicast::Interface Groups::interfaceFor(const Zone& zone, const jms::Destination& topic) const {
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

std::shared_ptr<Groups::Stream> Groups::streamFor(const Granted& granted, const jms::Destination& topic) {
    const Zone& zone = granted.grant.zones.front();
    auto found = streams_.find(zone.top);
    if (found == streams_.end() || found->second->zone != zone) {
        auto publisher = std::make_shared<multicast::Publisher>(zone, interfaceFor(zone, topic), granted.grant.number,
                                                                pump(), waker());
        pump().add(publisher);
        std::erase_if(publishers_, [](const auto& each) { return each.expired(); });
        publishers_.push_back(publisher);
        found = streams_.insert_or_assign(zone.top, std::make_shared<Stream>(zone, std::move(publisher))).first;
    }
    for (const std::uint64_t listener : granted.grant.listeners) {
        found->second->publisher->noteListener(listener, true);
    }
    return found->second;
}

void Groups::leave(std::shared_ptr<Stream> stream) {
    if (const auto found = streams_.find(stream->zone.top);
        found != streams_.end() && found->second == stream && stream.use_count() == 2) {
        streams_.erase(found);
    }
}

void Groups::acknowledge() {
    std::ranges::for_each(takers_, &GroupReceiver::acknowledge);
    takers_.clear();
}

void Groups::recover() {
    std::ranges::for_each(takers_, &GroupReceiver::recover);
    takers_.clear();
}

void Groups::close() {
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
        const Lock lock = conversation_.transport().lock();
        while (!granted_.empty()) {
            forget(granted_.begin()->first);
        }
    }
}

} // namespace orchard::mq
