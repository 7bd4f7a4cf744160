#pragma once

#include "server/server.hpp"

#include <mutex>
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
    std::uint16_t port() const { return port_; }
    /// Returns once the changes are on disk.
    admin::ScriptResult runScript(const std::string& script);
    void restart();

private:
    static void endAll();
    void start();
    void stop();
    void end();

    std::mutex mutex_;
    ServerOptions options_;
    bool ownsFolder_;
    std::uint16_t port_ = 0;
    std::unique_ptr<Server> server_;
    std::thread thread_;
};

} // namespace orchard::server
