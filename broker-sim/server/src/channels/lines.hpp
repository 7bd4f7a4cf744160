#pragma once

#include "admission.hpp"
#include "network/carrier.hpp"

#include <map>

namespace orchard::server {

class Engine;
class SocketLine;

/// The sockets of the channels between queue managers.
class Lines final : public network::Carrier {
public:
    explicit Lines(Engine& engine);
    ~Lines() override;

    network::Line& dial(const core::Definition& channel) override;
    core::Millis now() const override;
    core::Alarms& alarms() override;

    /// Takes over a socket whose first segment came from a queue manager.
    void adopt(net::Stream stream, Applicant applicant, const wire::InitialData& offer);
    /// For the end of a turn: sends what is waiting, and frees the lines that are over.
    void flush();
    std::size_t count() const { return lines_.size(); }

private:
    struct Doorway;
    SocketLine& add();

    Engine& engine_;
    /// How the threads that dial reach the event loop, for as long as this lives.
    std::shared_ptr<Doorway> doorway_;
    std::map<std::uint64_t, std::unique_ptr<SocketLine>> lines_;
    std::uint64_t lastNumber_ = 0;
};

} // namespace orchard::server
