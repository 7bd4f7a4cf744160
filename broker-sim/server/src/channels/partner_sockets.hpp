#pragma once

#include "channels/partner_socket.hpp"
#include "security/admission.hpp"

namespace orchard::server {

/// The sockets of the channels between queue managers.
class PartnerSockets final : public network::Carrier {
public:
    explicit PartnerSockets(Engine& engine) : engine_(engine) {}

    network::Connection& dial(const core::Definition& channel) override;
    core::Millis now() const override;
    core::Alarms& alarms() override;

    /// Takes over a socket whose first segment came from a queue manager.
    void adopt(net::Stream stream, Applicant applicant, const wire::InitialData& offer);
    /// For the end of a turn: sends what is waiting, and frees the sockets that are over.
    void flush();

private:
    PartnerSocket& add();

    Engine& engine_;
    std::map<std::uint64_t, std::unique_ptr<PartnerSocket>> sockets_;
    std::uint64_t lastNumber_ = 0;
    /// By channel, the place in its CONNAME to start with next time. A hung process still accepts connections.
    std::map<std::string, std::size_t> detours_;
};

} // namespace orchard::server
