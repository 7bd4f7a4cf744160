#pragma once

#include "channels/agent.hpp"
#include "network/channel_control.hpp"

namespace orchard::network {

/// Opens a sender's channel beside any running connection, and has some bytes echoed.
class PingAgent final : public Agent {
public:
    PingAgent(core::QueueManager& manager, Carrier& carrier, const core::Definition& channel, std::size_t length,
              ChannelControl::PingOutcome then)
        : Agent(manager, carrier, carrier.dial(channel)), payload_(length, 'P'), then_(std::move(then)) {
        send(segmentOf(offerFor(channel, manager.objects().queueManager())));
    }

private:
    void onSegment(const wire::Segment& segment) override {
        if (segment.header.type == wire::SegmentType::InitialData) {
            send(segmentOf(wire::SegmentType::Ping, wire::flag::whole, {}, payload_));
        } else if (segment.header.type == wire::SegmentType::Ping && segment.body.ends_with(payload_)) {
            isEchoed_ = true;
            close({});
        } else {
            throw wire::WireError("the partner did not echo the ping");
        }
    }

    void onEnd(const std::string& cause) override {
        then_(isEchoed_ ? std::nullopt : std::optional(cause.empty() ? "the partner closed the channel" : cause));
    }

    std::string payload_;
    ChannelControl::PingOutcome then_;
    bool isEchoed_ = false;
};

} // namespace orchard::network
