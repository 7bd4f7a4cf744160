#pragma once

#include "client_commands.hpp"

#include <orchard/jms.hpp>

#include <deque>
#include <functional>

namespace orchard::cli {

/// Makes messages of texts or lines, and sends them in order. A failure leaves no gap.
///
/// Persistent messages whose lines wait together go in one transaction, and so share a sync. One that is refused is
/// tried again at half its size, until a message that is sent alone shows where the failure lies.
class Sender {
public:
    using Items = std::deque<std::string>;

    explicit Sender(const SendOptions& options);

    void send(std::string content);
    /// Takes each item from `unsent` once it is sent. When none is left `refill` adds more, or none at the end.
    /// An error begins with `place` and the item's number.
    void sendAll(const std::string& place, Items& unsent, const std::function<void()>& refill);
    /// Throws if an asynchronous put failed.
    void confirm();

private:
    bool isSkipped(std::string_view content) const;
    jms::Message makeMessage(std::string content) const;
    /// Sends the first item, or several, and returns how many.
    std::size_t sendFirst(const Items& items);
    /// False if none was sent. Throws if that is unknown.
    bool sendTogether(std::vector<jms::Message>& messages);
    void sendAlone(jms::Message& message);

    const SendOptions& options_;
    jms::ValueMap properties_;
    jms::Destination destination_;
    jms::Connection connection_;
    jms::Session session_;
    /// Empty while groups are sent.
    std::optional<jms::MessageProducer> producer_;
    /// These two are made for the first group.
    std::optional<jms::Session> transacted_;
    jms::MessageProducer groupProducer_;
    /// Refusals lower the first. The second is what takes about a second, since a group for thousands of subscriptions
    /// would fill the queue manager's memory.
    std::size_t largestGroup_ = 100;
    std::size_t timelyGroup_ = 10;
    std::size_t sent_ = 0;
};

} // namespace orchard::cli
