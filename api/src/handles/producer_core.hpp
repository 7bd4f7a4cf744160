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

/// A producer, apart from its handles.
class ProducerCore final : public SessionChild, public std::enable_shared_from_this<ProducerCore> {
public:
    static std::shared_ptr<ProducerCore> open(SessionCore& session, std::optional<jms::Destination> destination);
    ProducerCore(SessionCore& session, std::optional<jms::Destination> destination);

    const std::optional<jms::Destination>& destination() const { return destination_; }

    /// `lock` is from enter(). `destination` is null for the producer's own, and `listener` for a plain send.
    void send(Lock& lock, const jms::Destination* destination, jms::Message& message, const SendSettings& settings,
              const jms::CompletionListener* listener);
    void close(CloseCause cause);
    void discard(Leftovers& leftovers) override;

    // Under the session's lock.

    SendSettings defaults;
    /// Asynchronous sends whose callback has not started.
    std::size_t pendingSends = 0;
    /// The producer is closed, so no more of those callbacks start.
    bool silenced = false;

private:
    /// An open destination, and what its properties override.
    struct Route {
        jms::Destination destination;
        std::string uri;
        Persistence persistence;
        std::int64_t priority;
        std::int64_t expiry;
        std::unique_ptr<Sender> sender;

        Envelope envelope(const SendSettings& settings) const;
    };

    Route& routeTo(const jms::Destination& destination);
    Route openRoute(const jms::Destination& destination, std::string uri);
    void closeLastRoute();
    bool trySend(const jms::Destination& destination, jms::Message& message, const SendSettings& settings,
                 bool outcomeLater);

    const std::optional<jms::Destination> destination_;
    /// The most recently used comes first.
    std::vector<Route> routes_;
};

} // namespace orchard::api
