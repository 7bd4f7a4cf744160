#pragma once

#include "client/receiver.hpp"
#include "groups/group_inbox.hpp"
#include "groups/groups.hpp"

#include <multicast/subscriber.hpp>

namespace orchard::mq {

/// A subscription that multicast can serve. It takes its zones from their groups, and its other topics and the
/// retained publications from the queue manager.
class GroupReceiver final : public api::Receiver {
public:
    /// Whether such a consumer can be one.
    static bool serves(const Session& session, const jms::Destination& source, const jms::SubscriptionOptions& options);

    GroupReceiver(Session& session, const jms::Destination& topic, const jms::SubscriptionOptions& options);
    ~GroupReceiver() override;

    bool readsAhead() const override { return ordinary_.readsAhead(); }
    const jms::Message* peek() override;
    jms::Message take() override;
    void request() override;
    void catchUp(Deadline deadline) override { ordinary_.catchUp(deadline); }
    void withdraw() override;
    void giveBack() override { ordinary_.giveBack(); }
    int requestPublications() override { return ordinary_.requestPublications(); }
    void close() override;

    // For its session's groups.

    void acknowledge() { inbox_->acknowledge(); }
    void recover() { inbox_->recover(); }

private:
    using Link = std::pair<multicast::Group, multicast::Interface>;

    void followGrant();
    void adopt(const Groups::Granted& granted);
    /// Makes the inbox, or moves it along with the subscription's anchor.
    void followTopic(const std::string& wholeTopic);
    /// Closes the subscribers that are not among these.
    void keepOnly(const std::map<Link, std::vector<Zone>>& wanted);
    void leave();
    const jms::Message* peekInbox();

    Session& session_;
    Groups& groups_;
    const std::uint64_t listener_;
    mq::Receiver ordinary_;
    std::optional<std::uint64_t> version_;
    std::uint64_t grant_ = 0;

    /// Null until it is granted a zone.
    std::unique_ptr<GroupInbox> inbox_;
    std::string wholeTopic_;
    bool inboxIsNext_ = false;
    bool inboxHasTurn_ = false;
    /// Set by withdraw(): how many more messages the inbox may give.
    std::optional<std::size_t> lastMessages_;
    std::atomic<std::uint64_t> taken_ = 0;

    // Under the connection's lock.

    std::map<Link, std::shared_ptr<multicast::Subscriber>> subscribers_;
    /// Of the subscribers that it has closed.
    MulticastReport former_;
};

} // namespace orchard::mq
