#pragma once

#include "admin/administrator.hpp"

namespace orchard::admin {

/// For a queue manager that only takes commands. None of them opens a socket.
class NoHost final : public Host {
    void startListener(const core::Definition&) override {}
    void stopListener(std::string_view) override {}
    std::optional<std::uint16_t> listenerPort(std::string_view) const override { return std::nullopt; }
    void stopChannel(std::string_view) override {}
    void startChannel(std::string_view) override {}
    bool isChannelStopped(std::string_view) const override { return false; }
};

} // namespace orchard::admin
