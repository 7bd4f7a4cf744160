#pragma once

#include "admin/script_execution.hpp"
#include "core/queue_manager.hpp"
#include "network/network.hpp"

#include <optional>

namespace orchard::admin {

class CommandServer;

/// What commands need from whoever owns the sockets.
class Host {
public:
    virtual ~Host() = default;

    /// Throws core::Refusal.
    virtual void startListener(const core::Definition& listener) = 0;
    virtual void stopListener(std::string_view name) = 0;
    /// Set while the listener runs.
    virtual std::optional<std::uint16_t> listenerPort(std::string_view name) const = 0;

    /// Ends the channel's connections, and refuses new ones until it is started.
    virtual void stopChannel(std::string_view name) = 0;
    virtual void startChannel(std::string_view name) = 0;
    virtual bool isChannelStopped(std::string_view name) const = 0;

    /// Reads the files of SSLKEYR again, if it has a use for them. Throws core::Refusal, and then keeps the old ones.
    virtual void reloadCertificates() {}
};

/// Carries out MQSC, from scripts and from messages on the command queue. Lives on the queue manager's thread.
class Administrator {
public:
    /// Sets the manager's onCommand, for as long as it lives.
    Administrator(core::QueueManager& manager, Host& host, network::Network& network);
    Administrator(const Administrator&) = delete;
    Administrator& operator=(const Administrator&) = delete;
    ~Administrator();

    core::QueueManager& manager() const { return manager_; }
    /// Runs it to its end, however long that takes.
    ScriptResult runScript(const core::Principal& principal, std::string_view script,
                           OnExisting onExisting = OnExisting::Fail);

    using Later = std::function<void(const Reply&)>;
    /// Takes one command, with its lines joined. If it must wait for the network, its reply has no records, and `later`
    /// gets the real one. A display stops, with a notice, at
    /// `mostRecords`.
    std::unique_ptr<Execution> start(const core::Principal& principal, std::string_view command, OnExisting onExisting,
                                     Later later, std::size_t mostRecords = SIZE_MAX);
    /// The same for a message on the command queue. `pcf` is what `command` was translated from, if it was.
    std::unique_ptr<Execution> start(const core::Command& message, std::string_view command,
                                     std::optional<wire::pcf::Message> pcf, Later later);
    /// The same for a script, which does not wait for the network.
    std::unique_ptr<Execution> start(const core::Principal& principal, std::string_view command, OnExisting onExisting,
                                     core::Pace pace);
    /// Runs it to its end, however long that takes.
    Reply execute(const core::Principal& principal, std::string_view command, OnExisting onExisting = OnExisting::Fail);

private:
    class Running;

    core::QueueManager& manager_;
    Host& host_;
    network::Network& network_;
    std::unique_ptr<CommandServer> commandServer_;
};

} // namespace orchard::admin
