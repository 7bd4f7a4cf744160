#pragma once

#include "client/sender.hpp"
#include "groups/groups.hpp"

#include <multicast/shaper.hpp>

namespace orchard::mq {

/// Sends to a topic: to its group what multicast can carry, and all else through the queue manager.
class GroupSender final : public api::Sender {
public:
    GroupSender(Session& session, const jms::Destination& topic);
    ~GroupSender() override;

    bool trySend(const jms::Message& message, api::Envelope& envelope) override;
    void close() override;

private:
    void followGrant();
    void adopt(const Groups::Granted* granted);
    void forgetGrant();
    /// Why multicast cannot carry a message, or nothing.
    std::string_view obstacleIn(const api::Envelope& envelope) const;
    bool sendOrdinarily(const jms::Message& message, api::Envelope& envelope, std::string_view obstacle);
    [[noreturn]] void refuse(std::string_view obstacle) const;
    bool hasRoom(const api::Envelope& envelope);
    void publish(const jms::Message& message, const EncodedMessage& encoded);
    void followUp(const EncodedMessage& encoded, const api::Envelope& envelope);

    Session& session_;
    Groups& groups_;
    const jms::Destination topic_;
    mq::Sender ordinary_;
    /// Why it can never use multicast, if so.
    const std::string_view bar_;
    std::optional<std::uint64_t> version_;

    /// Without its zones.
    wire::extension::Grant grant_;
    /// Null while the topic has no group.
    std::shared_ptr<Groups::Stream> stream_;
    std::optional<multicast::Shaper> shaper_;
    /// The fields that the queue manager would fill in.
    wire::Descriptor context_;
    jms::DeliveryMode defaultMode_ = jms::DeliveryMode::NonPersistent;
    std::string origin_;
    std::string renumbered_;
    std::atomic<std::uint64_t> sent_ = 0;
};

} // namespace orchard::mq
