#pragma once

#include "handles/ready_watch.hpp"
#include "handles/session_core.hpp"

namespace orchard::api {

/// The implementation of a consumer.
class ConsumerCore final : public SessionChild, public std::enable_shared_from_this<ConsumerCore> {
public:
    static std::shared_ptr<ConsumerCore> open(SessionCore& session, const jms::Destination& source,
                                              jms::SubscriptionOptions options);
    ConsumerCore(SessionCore& session, jms::Destination source, jms::SubscriptionOptions options);

    const jms::Destination& source() const { return source_; }
    const jms::SubscriptionOptions& options() const { return options_; }

    int readyDescriptor();
    void setListener(jms::MessageListener listener);
    int requestPublications();
    void close(CloseCause cause);

    const jms::MessageListener& listener(const SessionLock& lock) { return state_.under(lock).listener; }
    /// Requests a message if there is none. After an error, it brings `retry` forward to the time of its next try.
    bool hasMessageForListener(const SessionLock& lock, Deadline& retry);
    /// Runs the listener with the lock released, and then acknowledges the message or, if it threw, rolls back.
    void deliverToListener(SessionLock& lock);
    /// Lets the listener have what has arrived, although the consumer or its session is closing: under DELIVER_ALL, or
    /// if it cannot be given back.
    void startDraining(const SessionLock& lock, CloseCause cause);
    /// Likewise for a stop, but only for what cannot be given back. Says whether it now drains.
    bool startDrainingForStop(const SessionLock& lock);
    bool isDraining(const SessionLock& lock) { return state_.under(lock).draining; }
    /// Only once it has a descriptor.
    ReadyWatch& watch(const SessionLock& lock) { return *state_.under(lock).ready; }
    /// Whether a receive would give a message or an error. Otherwise as hasMessageForListener().
    bool wouldReceive(const SessionLock& lock, Deadline& retry) noexcept;
    /// As the session's, but a close waits for its end.
    void awaitActivity(SessionLock& lock, std::uint64_t mark, Deadline deadline);
    bool isInReceive(const SessionLock& lock) { return state_.under(lock).threadsInReceive > 0; }
    void pause(const SessionLock& lock) override;
    void discard(const SessionLock& lock, RemovedListeners& listeners) override;

private:
    friend class ReceiveCall;

    struct State {
        /// Keeps a temporary destination from being removed.
        std::shared_ptr<const void> temporary;
        std::unique_ptr<Receiver> receiver;
        jms::MessageListener listener;
        bool draining = false;
        /// The listener has asked for a message since the last stop.
        bool hasAsked = false;
        int threadsInReceive = 0;
        /// Set once the program has asked for the descriptor.
        std::unique_ptr<ReadyWatch> ready;
        /// An error that the next receive throws.
        std::exception_ptr deferred;
        /// Set from an error until the next message comes.
        std::optional<Deadline> retry;
        /// The reason code of the last error, so that an error that persists is reported only once.
        int lastReason = 0;
        /// From then on, a connection that has never been started is worth a warning.
        std::optional<Deadline> startDue;
    };

    /// Lost messages are reported to the exception listener, else to the caller of receive, else to the log.
    const jms::Message* peek(State& state);
    /// For a consumer that waits. Warns if its connection is long in starting, and otherwise says when to look again.
    Deadline watchStart(State& state);
    jms::Message take(State& state);
    static void drain(State& state);
    void stopDraining(State& state);
    void reportError(State& state, const jms::JMSException& error);

    const jms::Destination source_;
    const jms::SubscriptionOptions options_;
    SessionGuarded<State> state_;
};

/// Empty for a selector that is only white space.
std::string selectorOrNone(std::string_view selector);

} // namespace orchard::api
