#pragma once

#include <api/destination_data.hpp>
#include <api/message_data.hpp>
#include <orchard/jms/options.hpp>

#include <functional>

/// What a provider implements. The API does the rest: lifetimes, start and stop, callbacks, closing and validation.
///
/// The API pulls, and a provider never runs application code. Calls on one session and on what it opened are made
/// one at a time, unless marked otherwise. Failures are thrown as jms::JMSException.
///
/// A message is "seen" once take() has handed it to the application. "Activity" is a change of activity(), which
/// wakes the threads in awaitActivity().
namespace orchard::api {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;
constexpr Deadline never = Deadline::max();

constexpr bool isAutomatic(jms::SessionMode mode) {
    return mode == jms::SessionMode::AutoAcknowledge || mode == jms::SessionMode::DupsOkAcknowledge;
}

/// The headers and options of one send.
struct Envelope {
    /// These two are empty where the destination's default applies. The provider fills in what it learns.
    std::optional<jms::DeliveryMode> mode;
    std::optional<int> priority;
    jms::Timestamp timestamp;
    jms::Timestamp expiration;
    jms::Timestamp deliveryTime;
    jms::PublishOptions publish;
    /// If set, the send does not wait, and its result comes from ProviderSession::takeOutcome().
    bool outcomeLater = false;
    /// Set by the provider.
    Identifier messageId;
};

class Sender {
public:
    virtual ~Sender() = default;
    /// Sends nothing and returns false while flow control leaves no room. New room counts as activity.
    virtual bool trySend(const jms::Message& message, Envelope& envelope) = 0;
    virtual void close() = 0;
};

/// Receiver::peek() throws this once for each gap in the messages. The receiver goes on working.
struct Loss {
    std::exception_ptr failure;
};

class Receiver {
public:
    virtual ~Receiver() = default;
    virtual bool readsAhead() const = 0;
    /// If not, what has arrived should reach the application before it stops or closes.
    virtual bool canGiveBack() const { return true; }
    /// These two say who the requests that follow are for: a listener, or a receive with this timeout.
    virtual void setListener(bool /*isSet*/) {}
    virtual void setTimeout(std::chrono::nanoseconds) {}
    /// The next message, if it has arrived. It is not yet seen.
    virtual const jms::Message* peek() = 0;
    /// Hands over what peek() gave, which is now seen.
    virtual jms::Message take() = 0;
    /// Asks the broker for messages, unless that has been done. An arrival counts as activity of the session.
    virtual void request() = 0;
    /// Ends a wait: fetches what the broker can give now, and without read ahead asks for no more.
    /// Gives up at the deadline.
    virtual void catchUp(Deadline deadline) = 0;
    /// The same, for up to `most` messages, and with no need of request(). False if the broker is known to have no
    /// more.
    virtual bool fetch(std::size_t /*most*/, Deadline deadline) {
        setTimeout({});
        request();
        catchUp(deadline);
        return true;
    }
    /// From now on, request() is also called while the application works on a message. Throws if that is not safe.
    virtual void startAskingAhead() {}
    /// Cancels the request, so that nothing more arrives until the next one.
    virtual void withdraw() = 0;
    /// The same, and what is not yet seen goes back to the broker.
    virtual void giveBack() = 0;
    virtual int requestPublications() = 0;
    /// What is not yet seen goes back. What is seen stays with the session.
    virtual void close() = 0;
};

/// One pass over a queue.
class Scan {
public:
    virtual ~Scan() = default;
    virtual std::optional<jms::Message> next() = 0;
    virtual void close() = 0;
};

class ProviderSession {
public:
    virtual ~ProviderSession() = default;

    virtual std::unique_ptr<Sender> openSender(const jms::Destination& destination) = 0;
    /// For a producer that has no destination of its own.
    virtual std::unique_ptr<Sender> openOccasionalSender(const jms::Destination& destination) {
        return openSender(destination);
    }
    /// For a queue, the only option that applies is the selector.
    virtual std::unique_ptr<Receiver> openReceiver(const jms::Destination& source,
                                                   const jms::SubscriptionOptions& options) = 0;
    virtual std::unique_ptr<Scan> openScan(const jms::Queue& queue, const std::string& selector) = 0;
    virtual void unsubscribe(const std::string& name) = 0;

    /// In the two automatic modes: acknowledges the message last taken, without waiting.
    virtual void acknowledgeTaken() = 0;
    /// Commits the transaction, or acknowledges all that is seen, and waits until that is safe.
    virtual void commit() = 0;
    /// Waits until a settlement is safe. It is called once, on any thread, and may be empty.
    using Confirmation = std::function<void()>;
    /// In IndividualAcknowledge mode, for a tag that take() has put on a message. Rejecting a message first gives
    /// back what its receiver has not yet seen, so that order holds. For one that has gone back already it does
    /// nothing.
    virtual Confirmation settle(DeliveryTag& tag, Settlement settlement) = 0;
    /// Rolls back, or recovers. Every receiver's request ends.
    virtual void rollback() = 0;

    /// The result of the oldest send with `outcomeLater`, once known: null for success. It counts as activity.
    virtual std::optional<std::exception_ptr> takeOutcome() = 0;
    /// Waits until the outcome of every send so far is known and reported.
    virtual void settleSends() = 0;
    /// Closes all that it opened, and rolls back. Never throws.
    virtual void close() = 0;

    // The rest is safe from any thread at any time, after close() too.

    /// Throws if the session has lost its broker.
    virtual void requireWorking() const = 0;
    /// Changes whenever something may have become possible, and when the session fails.
    virtual std::uint64_t activity() const noexcept = 0;
    /// Sends what is buffered, and returns when activity() is no longer `mark`, or at the deadline.
    virtual void awaitActivity(std::uint64_t mark, Deadline deadline) = 0;
    /// Changes activity(), and so wakes the threads that wait for it.
    virtual void wake() = 0;
    /// Between these two calls, which nest, every wait for the broker has a time limit. They are used while closing.
    virtual void limitWaits() = 0;
    virtual void unlimitWaits() = 0;
    /// That limit, or that of the caller's PendingClose, for a wait that began at `since`. It is `never` if there is
    /// none. awaitActivity() does not apply it by itself.
    virtual Deadline closeDeadline(Deadline since) = 0;
};

/// Is called on any thread, perhaps under the provider's locks, and never calls the provider.
using FailureSink = std::function<void(std::exception_ptr)>;

/// Safe from any thread.
class ProviderConnection {
public:
    virtual ~ProviderConnection() = default;

    /// For ConnectionMetaData.
    virtual std::string providerName() const = 0;
    /// Identifies the broker, because client ids must be unique only within one broker.
    virtual std::string brokerIdentity() const = 0;
    /// Is called before any session has opened anything.
    virtual void setClientId(const std::string& clientId) = 0;

    /// `sendFailed` is told of failed sends that nobody waits for.
    virtual std::unique_ptr<ProviderSession> openSession(jms::SessionMode mode, FailureSink sendFailed) = 0;
    /// Returns its name, and may set properties that it needs.
    virtual std::string createTemporary(ObjectKind kind, Settings& settings) = 0;
    virtual void removeTemporary(ObjectKind kind, const std::string& name) = 0;
    /// Is called after its sessions are closed, and removes the temporary destinations. Never throws.
    virtual void close() = 0;
};

/// These are called on any thread, perhaps under the provider's locks, and never call the provider.
class ConnectionEvents {
public:
    virtual ~ConnectionEvents() = default;
    virtual void connectionLost() = 0;
    virtual void connectionRestored() = 0;
    /// The connection will not be restored. This is called once, before any call fails for that cause.
    virtual void connectionFailed(std::exception_ptr cause) = 0;
};

/// Connects to the broker that a factory names. `events` outlives the result.
using Connector = std::unique_ptr<ProviderConnection> (*)(const Settings& factory, ConnectionEvents& events);

/// The provider that PROVIDER names, from the table in provider/providers.cpp. Throws if there is none.
Connector findProvider(std::string_view name);

} // namespace orchard::api
