#pragma once

#include "handles/session_core.hpp"

namespace orchard::api {

/// How to send: a producer's settings, or those of one call.
struct SendSettings {
    jms::DeliveryMode mode = jms::Message::defaultDeliveryMode;
    int priority = jms::Message::defaultPriority;
    std::chrono::milliseconds timeToLive{};
    std::chrono::milliseconds delay{};
    jms::PublishOptions publish;
    bool disableMessageId = false;
    bool disableTimestamp = false;

    /// Throws IllegalArgumentException.
    void validate() const;
};

/// The implementation of a producer.
class ProducerCore final : public SessionChild, public std::enable_shared_from_this<ProducerCore> {
public:
    static std::shared_ptr<ProducerCore> open(SessionCore& session, std::optional<jms::Destination> destination);
    ProducerCore(SessionCore& session, std::optional<jms::Destination> destination);

    const std::optional<jms::Destination>& destination() const { return destination_; }
    SendSettings& defaults(const SessionLock& lock) { return state_.under(lock).defaults; }

    /// `destination` is null for the producer's own, and `listener` is null for a send without one.
    /// It may return without the lock.
    void send(SessionLock& lock, const jms::Destination* destination, jms::Message& message,
              const SendSettings& settings, const jms::CompletionListener* listener);
    /// Reports the outcome of an asynchronous send. It is called without the lock, and after a close without
    /// `listener`.
    void complete(jms::Message& message, const jms::CompletionListener* listener, const std::exception_ptr& failure);
    void close(CloseCause cause);
    void discard(const SessionLock& lock, RemovedListeners& listeners) override;

private:
    /// With the properties by which it overrides the producer's settings.
    struct OpenDestination {
        jms::Destination destination;
        std::string uri;
        Persistence persistence;
        std::int64_t priority;
        std::int64_t expiry;
        std::unique_ptr<Sender> sender;

        Envelope envelope(const SendSettings& settings) const;
    };

    struct State {
        SendSettings defaults;
        /// The most recently used comes first.
        std::vector<OpenDestination> cache;
        /// The sequence number of its latest send in the session's CompletionQueue.
        std::uint64_t lastAsyncSend = 0;

        void closeLeastRecent();
    };

    void sendWhenRoom(SessionLock& lock, const jms::Destination& destination, jms::Message& message,
                      const SendSettings& settings, const jms::CompletionListener* listener);
    OpenDestination& findOrOpen(State& state, const jms::Destination& destination);
    /// Until when a send may wait before it looks again. Throws if it must give up.
    Deadline deadlineForRoom(const jms::Destination& destination, Deadline waitingSince) const;
    bool trySend(State& state, const jms::Destination& destination, jms::Message& message, const SendSettings& settings,
                 bool outcomeLater);

    const std::optional<jms::Destination> destination_;
    SessionGuarded<State> state_;
};

} // namespace orchard::api
