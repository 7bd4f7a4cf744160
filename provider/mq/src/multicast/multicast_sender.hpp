#pragma once

#include "multicast/multicast_session.hpp"
#include "orchard/sender.hpp"

#include <multicast/shaper.hpp>

namespace orchard::mq {

/// Wraps the sender of a topic. What multicast can carry goes to the multicast group, and all else to the queue
/// manager.
class MulticastSender {
public:
    MulticastSender(MulticastSession& multicast, Sender& ordinary)
        : multicast_{multicast}, session_{multicast.ordinary()}, ordinary_{ordinary}, target_{ordinary.target()} {}
    ~MulticastSender() { forgetGrant(); }

    /// Starts, changes or stops using multicast, as the handle's latest grant says.
    void followGrant();
    bool trySend(const jms::Message& message, api::Envelope& envelope);
    void close();

private:
    void adopt(const Lock& lock, const MulticastSession::Granted* granted);
    void forgetGrant();
    /// Why multicast cannot carry a message; empty if it can.
    std::string_view obstacleIn(const api::Envelope& envelope) const;
    bool sendOrdinarily(const jms::Message& message, api::Envelope& envelope, std::string_view obstacle);
    [[noreturn]] void refuse(std::string_view obstacle) const;
    bool hasRoom(const api::Envelope& envelope);
    void publish(const jms::Message& message, const EncodedMessage& encoded);
    void followUp(const EncodedMessage& encoded, const api::Envelope& envelope);

    MulticastSession& multicast_;
    Session& session_;
    Sender& ordinary_;
    const Target& target_;
    std::optional<std::uint64_t> version_;

    wire::extension::Grant grant_;
    /// Null while the topic has no multicast group.
    std::shared_ptr<MulticastSession::Stream> stream_;
    std::optional<multicast::Shaper> shaper_;
    /// The fields that the queue manager would fill in.
    wire::Descriptor context_;
    jms::DeliveryMode defaultMode_ = jms::DeliveryMode::NonPersistent;
    std::string origin_;
    std::string header_;
    std::string renumbered_;
    std::atomic<std::uint64_t> sent_ = 0;
};

} // namespace orchard::mq
