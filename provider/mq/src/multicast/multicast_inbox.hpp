#pragma once

#include "mapping/decoder.hpp"

#include <api/provider.hpp>
#include <match/selector.hpp>
#include <multicast/interest.hpp>
#include <multicast/mailbox.hpp>
#include <wire/back_off.hpp>

namespace orchard::mq {

/// Turns the batches in a mailbox into the messages that a consumer selects, and does for them what the queue manager
/// does for others: drops expired messages and redelivers unacknowledged ones. For the application's thread.
class MulticastInbox {
public:
    struct Terms {
        /// For error texts, as in "topic://a/b".
        std::string source;
        multicast::Interest interest;
        match::Selector selector;
        wire::BackOff backOff;
    };

    MulticastInbox(Terms terms, MessageDecoder& decoder) : terms_{std::move(terms)}, decoder_{decoder} {}

    const multicast::Interest& interest() const { return terms_.interest; }
    /// The subscription has moved to another topic. What has arrived so far is still read with the former one.
    void moveTo(multicast::Interest interest);
    const std::shared_ptr<multicast::Mailbox>& mailbox() const { return mailbox_; }

    /// Throws api::Loss once for each gap, and JMSException while too much is unacknowledged.
    const jms::Message* peek();
    jms::Message take();
    bool hasUnacknowledged() const { return !taken_.empty(); }
    void acknowledge();
    void recover();
    /// The time of the next redelivery, if it has changed since the last call.
    std::optional<api::Deadline> takeRedeliveryTime();

private:
    /// Where a message is, which is all that is kept of it.
    struct Place {
        std::shared_ptr<const multicast::Arrival> arrival;
        /// Among the messages that the subscription's topic matches.
        std::size_t index = 0;
        std::size_t size = 0;
        int deliveries = 0;
        api::Deadline notBefore{};
    };

    multicast::Interest& interestIn(const multicast::Arrival& arrival);
    bool nextRedelivery();
    bool nextNew();
    bool openBatch();
    /// Makes it the next message, unless it has expired or is not selected.
    bool offer(multicast::Unpacker& batch, Place place);

    Terms terms_;
    /// Keyed by the time at which each was replaced.
    std::map<multicast::Time, multicast::Interest> formerInterests_;
    MessageDecoder& decoder_;
    const std::shared_ptr<multicast::Mailbox> mailbox_ = std::make_shared<multicast::Mailbox>();
    std::shared_ptr<const multicast::Arrival> arrival_;
    multicast::Unpacker unpacker_;
    std::size_t index_ = 0;

    std::optional<jms::Message> next_;
    Place nextPlace_;
    api::Deadline nextExpiry_ = api::never;
    std::vector<Place> taken_;
    std::deque<Place> redeliveries_;
    bool redeliveriesChanged_ = false;
    /// The size of the messages in `taken_` and `redeliveries_`.
    std::size_t keptBytes_ = 0;
};

} // namespace orchard::mq
