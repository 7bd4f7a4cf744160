#pragma once

#include "transport/conversation.hpp"

#include <wire/multicast.hpp>

#include <map>

namespace orchard::multicast {
class Publisher;
class Pump;
struct Interface;
} // namespace orchard::multicast

namespace orchard::mq {

class GroupReceiver;
using wire::extension::MulticastReport;
using wire::extension::Zone;

constexpr const char* interfaceAdvice = "; choose another with MULTICASTINTERFACE, or set MULTICAST to DISABLED";

/// MULTICAST, of the topic or else of the factory.
api::MulticastUse multicastUse(const api::Settings& factory, const jms::Destination& topic);

/// A session's part in multicast: what its handles are granted, its streams, and the thread that tends the sockets.
/// Until something is granted it has neither.
class Groups {
public:
    struct Granted {
        wire::extension::Grant grant;
        Deadline at;
        /// Set by startReports().
        std::function<MulticastReport()> report;
        std::chrono::seconds reportInterval{};
        Deadline reportAt = never;
    };

    /// What a session publishes in one zone is one stream, so that its producers keep their order. It closes with its
    /// last owner.
    struct Stream {
        Zone zone;
        std::shared_ptr<multicast::Publisher> publisher;

        Stream(Zone itsZone, std::shared_ptr<multicast::Publisher> itsPublisher);
        Stream(const Stream&) = delete;
        Stream& operator=(const Stream&) = delete;
        ~Stream();
    };

    Groups(Conversation& conversation, api::FailureSink sendFailed);
    ~Groups();

    /// Changes when a grant may have. Needs no lock.
    std::uint64_t version() const { return version_; }
    /// Makes activity in the session. For a thread that does not hold the lock.
    std::function<void()> waker() const;

    // Under the connection's lock.

    /// False for a verb that is not about multicast.
    bool noticed(wire::extension::Verb verb, std::int32_t handle, wire::Reader& reader);
    void linkLost();
    /// Null if the handle has no zone.
    const Granted* find(std::int32_t handle) const;
    /// `report` is called under the lock, on any thread, until forget() or the next grant.
    void startReports(std::int32_t handle, std::function<MulticastReport()> report);
    /// The handle is about to close.
    void forget(std::int32_t handle);
    /// Makes activity at that time.
    void wakeAt(Deadline time);

    // The same, and they throw net::NetworkError.

    multicast::Pump& pump();
    multicast::Interface interfaceFor(const Zone& zone, const jms::Destination& topic) const;
    std::shared_ptr<Stream> streamFor(const Granted& granted, const jms::Destination& topic);
    /// A producer's topic has left that stream's zone.
    void leave(std::shared_ptr<Stream> stream);

    // For the session's caller.

    /// The receiver has messages that are not yet acknowledged.
    void noteTaken(GroupReceiver& receiver) { takers_.push_back(&receiver); }
    void remove(GroupReceiver& receiver) { std::erase(takers_, &receiver); }
    void acknowledge();
    void recover();
    /// Without the lock. Waits, for a finite time, until the subscribers have what was sent.
    void close();

private:
    class Timer;

    void noteAttendance(const wire::extension::Attendance& attendance);
    void sendReport(std::int32_t handle, const Granted& granted);
    void setTimer(Deadline time);
    void onTimer();

    Conversation& conversation_;
    const api::FailureSink sendFailed_;
    std::atomic<std::uint64_t> version_ = 0;
    std::map<std::int32_t, Granted> granted_;
    std::atomic<Deadline> timer_ = never;
    Deadline wakeAt_ = never;
    std::vector<GroupReceiver*> takers_;
    std::unique_ptr<multicast::Pump> pump_;
    /// By the top of the zone.
    std::map<std::string, std::shared_ptr<Stream>> streams_;
    /// With those that are closing.
    std::vector<std::weak_ptr<multicast::Publisher>> publishers_;
};

} // namespace orchard::mq
