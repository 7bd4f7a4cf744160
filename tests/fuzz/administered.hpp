#pragma once

#include "memory_store.hpp"

#include <admin/administrator.hpp>
#include <network/no_carrier.hpp>

namespace orchard::fuzz {

/// A queue manager that takes commands. Its host does nothing, so no input can open a socket or look up a name.
class Administered final : admin::Host {
public:
    explicit Administered(MemoryStore& store)
        : manager(store, {.name = "QM1", .now = 1'000'000, .log = [](core::Severity, const std::string&) {}}),
          administrator(manager, *this, network) {}

    void sync() {
        manager.dispatch();
        network.dispatch();
        manager.context().store.commit(manager.context().journal.take());
        manager.markSynced();
    }

    const core::Principal principal{.user = "fuzz", .isSystem = true};
    core::QueueManager manager;
    network::NoCarrier carrier;
    network::Network network{manager, carrier};
    admin::Administrator administrator;

private:
    void startListener(const core::Definition&) override {}
    void stopListener(std::string_view) override {}
    std::optional<std::uint16_t> listenerPort(std::string_view) const override { return std::nullopt; }
    void stopChannel(std::string_view) override {}
    void startChannel(std::string_view) override {}
    bool isChannelStopped(std::string_view) const override { return false; }
};

} // namespace orchard::fuzz
