#pragma once

#include "server/server.hpp"

#include <api/guarded.hpp>

#include <thread>

namespace orchard::server {

/// A server on a thread of its own, which is stopped at the latest when the program or its QCoreApplication ends.
/// Safe from any thread. Methods throw std::runtime_error.
class RunningServer {
public:
    /// With no data folder in the options, it makes a temporary one and removes it at the end.
    explicit RunningServer(ServerOptions options);
    RunningServer(const RunningServer&) = delete;
    RunningServer& operator=(const RunningServer&) = delete;
    ~RunningServer();

    const std::string& name() const { return options_.name; }
    std::uint16_t port() const { return options_.address.port; }
    /// Returns once the changes are on disk.
    admin::ScriptResult runScript(const std::string& script);
    void restart();

private:
    struct Run {
        /// Null while it is stopped.
        std::unique_ptr<Server> server;
        std::thread thread;

        /// Returns the port.
        std::uint16_t start(const ServerOptions& options);
        void stop();
    };

    static void endAll();
    void end();

    /// Only the constructor changes these two.
    ServerOptions options_;
    bool ownsFolder_;
    /// Taken after the lock of the list of all servers.
    api::Guarded<Run> run_;
};

} // namespace orchard::server
