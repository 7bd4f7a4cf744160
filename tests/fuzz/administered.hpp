#pragma once

#include "memory_store.hpp"

#include <admin/no_host.hpp>
#include <network/no_carrier.hpp>
#include <queued/queued_interface.hpp>

namespace orchard::fuzz {

/// A queue manager that takes commands. Its host does nothing, so no input can open a socket or look up a name.
class Administered {
public:
    explicit Administered(MemoryStore& store)
        : store_(store),
          manager(store, {.name = "QM1", .now = 1'000'000, .log = [](core::Severity, const std::string&) {}}),
          administrator(manager, host, network) {}

    void sync() {
        manager.dispatch();
        network.dispatch();
        store_.commit(manager.journal().take());
        manager.markSynced();
    }

    MemoryStore& store_;
    const core::Principal principal{.user = "fuzz", .isSystem = true};
    core::QueueManager manager;
    queued::QueuedInterface queued{manager};
    network::NoCarrier carrier;
    network::Network network{manager, carrier};
    admin::NoHost host;
    admin::Administrator administrator;
};

} // namespace orchard::fuzz
