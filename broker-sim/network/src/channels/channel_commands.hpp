#pragma once

#include "channels/channels.hpp"

namespace orchard::network {

/// Carries out an administrator's commands on the channels between queue managers.
class ChannelCommands final : public ChannelControl {
public:
    explicit ChannelCommands(Channels& channels) : channels_(channels), manager_(channels.manager()) {}

    bool has(std::string_view name) const override;
    void start(std::string_view name) override;
    void stop(std::string_view name, bool force, bool inactive) override;
    void reset(std::string_view name, std::int32_t number) override;
    void commitDoubt(std::string_view name, std::optional<std::int32_t> lastArrived) override;
    void backOutDoubt(std::string_view name) override;
    void ping(std::string_view name, std::size_t length, PingOutcome then) override;
    std::vector<ChannelStatus> status() const override;

private:
    Sender& requireInDoubt(std::string_view name);
    void addIdleReceiver(std::vector<ChannelStatus>& rows, const core::Definition& channel) const;

    Channels& channels_;
    core::QueueManager& manager_;
};

} // namespace orchard::network
