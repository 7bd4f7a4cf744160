#pragma once

#include "standard/session.hpp"

namespace orchard::mq::standard {

/// A consumer's subscription. Its methods are used under the connection's lock, and throw JMSException or Interrupted.
class Subscription {
public:
    struct Handles {
        std::int32_t subscription = 0;
        std::int32_t queue = 0;
        /// The queue's wire::readAhead default.
        std::int32_t readAhead = wire::readAhead::no;
    };

    Subscription(const Lock& lock, Session& session, const jms::Destination& topic,
                 const jms::SubscriptionOptions& options, std::string attempt);

    /// Whether all that it holds is gone once its consumer closes. Only then may that read ahead.
    bool endsWithConsumer() const { return options_.name.empty() && !options_.queue; }
    /// Makes or joins it. After a reconnection it only joins a durable one.
    Handles open(Lock& lock);
    /// Whether noLocal leaves the publication out. The queue manager cannot tell that in every case.
    bool isLocal(const Arrival& arrival) const;

    static void remove(Lock& lock, Session& session, const std::string& name);

private:
    Handles subscribe(Lock& lock, wire::spi::Subscribe& call);
    std::optional<Handles> resume(Lock& lock);
    std::string resolveTopic(Lock& lock);
    void requireSame(Lock& lock, const wire::SubscribeCall& found);
    void close(Lock& lock, const Handles& handles);

    Session& session_;
    const jms::SubscriptionOptions options_;
    const std::string attempt_;
    const api::SubChange change_;
    const std::string clientId_;
    const std::string connectionId_;
    wire::spi::Subscribe wanted_;
    std::optional<Deadline> openedAt_;
    std::optional<std::string> joinedTopic_;
};

} // namespace orchard::mq::standard
