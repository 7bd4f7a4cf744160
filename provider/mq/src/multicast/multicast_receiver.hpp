#pragma once

#include "multicast/multicast_inbox.hpp"
#include "multicast/multicast_session.hpp"
#include "orchard/receiver.hpp"

#include <multicast/subscriber.hpp>

namespace orchard::mq {

/// Wraps the receiver of a subscription. Messages in the granted zones come by multicast; other topics and retained
/// publications still come from the queue manager.
class MulticastReceiver {
public:
    MulticastReceiver(MulticastSession& multicast, Receiver& ordinary)
        : multicast_{multicast}, session_{multicast.ordinary()}, ordinary_{ordinary}, consumer_{ordinary.consumer()} {}
    ~MulticastReceiver() { leave(); }

    /// Joins and leaves multicast groups, as the handle's latest grant says.
    void followGrant();
    const jms::Message* peek();
    jms::Message take();
    void request();
    void withdraw();
    void close();

private:
    using Membership = std::pair<multicast::Group, multicast::Interface>;

    void adopt(const Lock& lock, const MulticastSession::Granted& granted);
    /// Makes the inbox, or gives it the subscription's new topic when the topic object has been changed.
    void followTopic(const Lock& lock, const std::string& wholeTopic);
    /// Closes the subscribers that are not among these.
    void keepOnly(const Lock& lock, const std::map<Membership, std::vector<Zone>>& wanted);
    void leave();
    const jms::Message* peekInbox();

    MulticastSession& multicast_;
    Session& session_;
    Receiver& ordinary_;
    const Consumer& consumer_;
    std::optional<std::uint64_t> version_;
    std::uint64_t grant_ = 0;

    /// Null until it is granted a zone.
    std::unique_ptr<MulticastInbox> inbox_;
    std::string wholeTopic_;
    bool inboxIsNext_ = false;
    bool inboxHasTurn_ = false;
    /// Set by withdraw(): how many more messages the inbox may give.
    std::optional<std::size_t> lastMessages_;
    std::atomic<std::uint64_t> taken_ = 0;

    // Under the connection's lock.

    std::map<Membership, std::shared_ptr<multicast::Subscriber>> subscribers_;
    /// The totals of the subscribers that it has closed.
    MulticastReport former_;
};

} // namespace orchard::mq
