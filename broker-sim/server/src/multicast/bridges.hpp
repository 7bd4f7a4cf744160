#pragma once

#include "multicast/zones.hpp"

namespace orchard::multicast {
class Pump;
}

namespace orchard::server {

class Engine;

/// Sends ordinary publications on by multicast. The router puts them on a temporary queue for each bridged zone, where
/// they wait until they are committed, synced and due, and until the stream has room.
class Bridges final : public core::Bridge {
public:
    using Listeners = std::function<std::vector<std::uint64_t>(std::string_view zone)>;

    Bridges(Engine& engine, Zones& zones, Listeners listeners);
    /// Waits a little for the subscribers to confirm what was sent.
    ~Bridges() override;

    std::shared_ptr<core::Queue> queueFor(std::string_view zone) override;
    void noteMissed(std::string_view zone, const std::string& why) override;
    void notePresence(const wire::extension::SubscriberPresence& presence);
    /// Definitions have changed.
    void follow();

private:
    class ZoneBridge;

    multicast::Pump& pump();

    Engine& engine_;
    Zones& zones_;
    Listeners listeners_;
    std::unique_ptr<multicast::Pump> pump_;
    std::map<std::string, std::unique_ptr<ZoneBridge>, std::less<>> byZone_;
};

} // namespace orchard::server
