#pragma once

#include <orchard/jms/message_consumer.hpp>
#include <orchard/jms/message_kinds.hpp>
#include <orchard/jms/message_producer.hpp>
#include <orchard/jms/queue_browser.hpp>

namespace orchard::api {
struct SessionHandle;
} // namespace orchard::api

namespace orchard::jms {

/// What Session and JMSContext have in common. All of it throws IllegalStateException once the session is closed.
class ORCHARD_API SessionBase {
public:
    Message createMessage() const;
    TextMessage createTextMessage() const;
    TextMessage createTextMessage(std::string text) const;
    BytesMessage createBytesMessage() const;
    BytesMessage createBytesMessage(ByteView bytes) const;
    MapMessage createMapMessage() const;
    StreamMessage createStreamMessage() const;
    ObjectMessage createObjectMessage() const;
    ObjectMessage createObjectMessage(ByteView serialized) const;

    /// These two only name a destination.
    Queue createQueue(std::string_view nameOrUri) const;
    Topic createTopic(std::string_view nameOrUri) const;
    /// Only this connection can consume from it, and it ends with the connection.
    TemporaryQueue createTemporaryQueue() const;
    TemporaryTopic createTemporaryTopic() const;

    QueueBrowser createBrowser(const Queue& queue, std::string_view selector = {}) const;
    /// Deletes a durable subscription and its backlog. It must have no consumer.
    void unsubscribe(std::string_view name) const;

    bool getTransacted() const;
    /// Returns once the transaction is on the broker's disk. Throws TransactionRolledBackException.
    void commit() const;
    void rollback() const;
    /// Has all that is unacknowledged delivered again. Not for a transacted session.
    void recover() const;
    /// In ClientAcknowledge mode, acknowledges everything delivered so far. In IndividualAcknowledge mode it throws
    /// IllegalStateException, and the other modes ignore it.
    void acknowledge() const;

    /// Closes the producers, consumers and browsers too, and rolls back what is uncommitted or unacknowledged.
    /// Wakes blocked calls and waits for running callbacks, unless called from one. Safe from any thread.
    void close() const;
    bool isClosed() const noexcept;

protected:
    SessionBase() = default;

private:
    friend struct api::HandleAccess;

    std::shared_ptr<api::SessionHandle> handle_;
};

/// One thread's producers and consumers, and their transaction. It serves one thread at a time.
/// A shared handle: the last copy closes it, and it keeps its connection alive.
class ORCHARD_API Session : public SessionBase {
public:
    /// Closed from the start.
    Session() = default;

    SessionMode getAcknowledgeMode() const;

    MessageProducer createProducer(const Destination& destination, const PublishOptions& options = {}) const;
    /// One that takes a destination with each send.
    MessageProducer createProducer() const;

    /// An empty selector takes everything. On a topic, `noLocal` leaves out what this connection publishes.
    MessageConsumer createConsumer(const Destination& destination, std::string_view selector = {},
                                   bool noLocal = false) const;
    /// Needs a client id. It takes one consumer at a time, or any number under CLONESUP.
    MessageConsumer createDurableConsumer(const Topic& topic, std::string_view name, std::string_view selector = {},
                                          bool noLocal = false) const;
    /// The same, under its older name.
    MessageConsumer createDurableSubscriber(const Topic& topic, std::string_view name, std::string_view selector = {},
                                            bool noLocal = false) const;
    /// Consumers with one name and client id, or none, share these. The first kind ends with its last consumer.
    MessageConsumer createSharedConsumer(const Topic& topic, std::string_view name,
                                         std::string_view selector = {}) const;
    MessageConsumer createSharedDurableConsumer(const Topic& topic, std::string_view name,
                                                std::string_view selector = {}) const;
    /// Any of those on a topic, with MQ's own options as well.
    MessageConsumer subscribe(const Topic& topic, const SubscriptionOptions& options) const;
};

} // namespace orchard::jms
