#pragma once

#include "security/admission.hpp"

#include <memory>

namespace orchard::server {

/// The listening sockets: the server's own, the local one, and those of LISTENER objects.
class Listeners {
public:
    Listeners(EventLoop& loop, const ServerOptions& options, const Admission& admission,
              std::function<void(net::Descriptor)> onAccept);
    ~Listeners();

    /// A socket that listens there already, or an empty one.
    void keepForOwnAddress(net::Descriptor socket) { early_ = std::move(socket); }
    /// Throws std::runtime_error.
    net::Address startOwn();
    /// A listener for an address that is open already shares its socket. Throws core::Refusal.
    void start(const core::Definition& listener);
    void stop(std::string_view name);
    void stopAll();
    std::optional<std::uint16_t> port(std::string_view name) const;
    /// Closes the sockets that were stopped. For the end of a turn, when no event can still name them.
    void sweep() { stopped_.clear(); }

private:
    class Socket;
    std::shared_ptr<Socket> open(const net::Address& address);
    /// Returns the cause of a failure, or an empty string.
    std::string openLocal();

    EventLoop& loop_;
    const ServerOptions& options_;
    const Admission& admission_;
    std::function<void(net::Descriptor)> onAccept_;
    net::Descriptor early_;
    std::shared_ptr<Socket> local_;
    core::Alarm openingLocal_{loop_.alarms(), [this] { openLocal(); }};
    /// The server's own has an empty name.
    std::map<std::string, std::shared_ptr<Socket>, std::less<>> byName_;
    std::vector<std::shared_ptr<Socket>> stopped_;
};

} // namespace orchard::server
