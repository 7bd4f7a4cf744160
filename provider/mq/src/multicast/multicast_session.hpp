#pragma once

#include "orchard/session.hpp"

#include <multicast/publisher.hpp>

namespace orchard::mq {

class MulticastInbox;
using wire::extension::MulticastReport;
using wire::extension::Zone;

constexpr const char* interfaceAdvice = "choose another with MULTICASTINTERFACE, or set MULTICAST to DISABLED";

/// MULTICAST, of the topic or else of the factory.
api::MulticastUse multicastUse(const api::Settings& factory, const jms::Destination& topic);

/// What a session's multicast senders and receivers share: the grants, the streams, and the thread for the sockets.
class MulticastSession {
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

        Stream(Zone itsZone, std::shared_ptr<multicast::Publisher> itsPublisher)
            : zone{std::move(itsZone)}, publisher{std::move(itsPublisher)} {}
        Stream(const Stream&) = delete;
        ~Stream() { publisher->close(); }
    };

    MulticastSession(Session& ordinary, Conversation& conversation, api::FailureSink sendFailed)
        : ordinary_{ordinary}, conversation_{conversation}, sendFailed_{std::move(sendFailed)} {}

    Session& ordinary() const { return ordinary_; }
    /// Rises when a grant may have changed.
    std::uint64_t version() const { return version_; }
    /// Returns a function that takes the lock and wakes the session.
    std::function<void()> waker() const {
        return [&session = ordinary_] { session.wake(); };
    }

    // From the session's observer, and so under the lock.

    void noticed(wire::extension::Verb verb, std::int32_t handle, wire::Reader& reader);
    void linkLost();

    /// Null if the handle has no zone.
    const Granted* find(const Lock&, std::int32_t handle) const;
    /// `report` is called under the lock, on any thread, until forget() or the next grant.
    void startReports(const Lock& lock, std::int32_t handle, std::function<MulticastReport()> report);
    /// Sends the last report of a handle that is about to close.
    void forget(const Lock&, std::int32_t handle);
    /// Wakes the session at that time.
    void wakeAt(const Lock& lock, Deadline time);
    /// A producer's topic has left that stream's zone.
    void leave(const Lock&, std::shared_ptr<Stream> stream);

    // These throw net::NetworkError.

    multicast::Pump& pump(const Lock&);
    multicast::Interface interfaceFor(const Lock&, const Zone& zone, const jms::Destination& topic) const;
    std::shared_ptr<Stream> streamFor(const Lock& lock, const Granted& granted, const jms::Destination& topic);

    // For the application's thread, without the lock.

    /// The inbox has messages that are not yet acknowledged.
    void noteTaken(MulticastInbox& inbox) { unacknowledged_.push_back(&inbox); }
    void remove(MulticastInbox* inbox) { std::erase(unacknowledged_, inbox); }
    void acknowledge();
    void recover();
    /// Waits, for a finite time, until the subscribers have what was sent.
    void close();

private:
    class Timer;

    void notePresence(const wire::extension::SubscriberPresence& presence);
    void sendReport(std::int32_t handle, const Granted& granted);
    void setTimer(const Lock& lock, Deadline time);
    void onTimer();

    Session& ordinary_;
    Conversation& conversation_;
    const api::FailureSink sendFailed_;
    std::atomic<std::uint64_t> version_ = 0;
    std::map<std::int32_t, Granted> granted_;
    std::atomic<Deadline> timer_ = never;
    Deadline wakeAt_ = never;
    std::vector<MulticastInbox*> unacknowledged_;
    std::unique_ptr<multicast::Pump> pump_;
    /// By the topic at the top of the zone.
    std::map<std::string, std::shared_ptr<Stream>> streams_;
    /// Every publisher that still runs, including those that are closing.
    std::vector<std::weak_ptr<multicast::Publisher>> publishers_;
};

} // namespace orchard::mq
