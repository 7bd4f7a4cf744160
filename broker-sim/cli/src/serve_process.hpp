#pragma once

#include "serve_signals.hpp"

#include <api/guarded.hpp>
#include <console/console.hpp>
#include <server/server.hpp>
#include <store/postgres.hpp>

#include <stop_token>

namespace orchard::cli {

struct ServeSettings {
    struct Script {
        std::string path;
        std::string text;
    };

    server::ServerOptions server;
    /// Empty for a data folder.
    std::string databaseUrl;
    std::optional<console::ConsoleOptions> console;
    bool developerObjects = false;
    std::vector<Script> scripts;
    /// Shows the report of a script that has failed.
    std::function<void(const std::string&)> showReport;
};

/// The life of `orchard serve`. With a data folder it serves once. With a database it stands by, takes over, serves
/// until it loses the queue manager, and stands by again; each round has a server of its own.
class ServeProcess {
public:
    /// Make it before any thread that does not block signals.
    explicit ServeProcess(ServeSettings settings);

    /// Returns after SIGTERM or SIGINT. SIGHUP reloads the certificates. Needs a QCoreApplication.
    void run();

private:
    bool hasDatabase() const { return !settings_.databaseUrl.empty(); }
    void serveInRounds();
    void announceWaiting(const store::Waiting& waiting);
    /// `store` is null for the data folder.
    void serve(std::unique_ptr<core::Store> store);
    void runScripts(server::Server& server) const;
    void runScript(server::Server& server, const std::string& origin, std::string_view script) const;
    void openConsole();
    void reload();
    void stop();

    const ServeSettings settings_;
    const std::string& name_ = settings_.server.name;
    const core::Log& log_ = settings_.server.log;
    std::optional<console::Console> console_;
    bool hasTriedAddress_ = false;
    std::stop_source stopping_;
    /// Null unless a server is taking clients.
    api::Guarded<server::Server*> serving_{nullptr};
    ServeSignals signals_;
};

} // namespace orchard::cli
