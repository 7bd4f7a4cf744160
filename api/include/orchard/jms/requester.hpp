#pragma once

#include <orchard/jms/connection.hpp>

namespace orchard::api {
class RequesterCore;
} // namespace orchard::api

namespace orchard::jms {

/// Sends requests and waits for their replies, which all come to one temporary queue. Safe from any thread, so many
/// requests can be under way. A shared handle: the last copy closes it, and it keeps its connection alive.
class ORCHARD_API Requester {
public:
    /// It has two sessions of its own. Replies come only while the connection is started.
    explicit Requester(const Connection& connection);

    /// Sends the message, with JMSReplyTo set. Its reply is the first message whose JMSCorrelationID is the request's
    /// JMSMessageID or JMSCorrelationID. Empty when time runs out, and a later reply is discarded. The time counts
    /// from the end of the send, which SENDTIMEOUT bounds.
    std::optional<Message> request(const Destination& service, Message message, Timeout timeout) const;

    /// Removes the queue. Requests that are waiting throw IllegalStateException.
    void close() const;

private:
    std::shared_ptr<api::RequesterCore> core_;
};

} // namespace orchard::jms
