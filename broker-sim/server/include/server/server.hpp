#pragma once

#include "admin/administrator.hpp"
#include "net/address.hpp"

#include <chrono>

namespace orchard::server {

struct ServerOptions {
    std::string name = "QM1";
    /// Empty if the server is given its store.
    std::string dataFolder;
    /// Set if other processes may stand by for that store.
    std::optional<std::chrono::milliseconds> takeoverAfter;
    /// Port 0 picks a free one.
    net::Address address{"127.0.0.1"};
    /// Allows listeners beyond loopback without authentication, and logins there without TLS.
    bool insecure = false;
    /// Also listens on the local socket that TRANSPORT(BIND) uses.
    bool localSocket = false;
    /// Treats Orchard's client like any other, so that it finds none of Orchard's extensions, and leaves backout to
    /// clients.
    bool standard = false;
    /// Logs every segment.
    bool trace = false;
    std::size_t memoryBudget = std::size_t{256} << 20;
    /// Called on the thread of run(). See logToStandardError().
    core::Log log;
};

/// Throws std::runtime_error if no server can have these options.
void requireValid(const ServerOptions& options);

class Engine;

/// A queue manager with its store and its sockets. Until run(), and inside post(), any method may be called;
/// post() and the methods below it are safe from any thread.
class Server {
public:
    /// Recovers from the store, or else from the data folder. Throws std::runtime_error.
    explicit Server(ServerOptions options, std::unique_ptr<core::Store> store = nullptr);
    ~Server();

    /// Opens the server's own address and the listeners that start with it, and syncs what start-up has changed.
    /// Returns the address, with its real port. Throws std::runtime_error.
    net::Address listen();

    core::QueueManager& manager();
    /// Runs MQSC with full authority, before run(). It blocks for as long as the commands take.
    admin::ScriptResult runScript(std::string_view script, admin::OnExisting onExisting = admin::OnExisting::Fail);
    /// Calls the action once every change so far is on disk, or drops it if the store fails.
    void whenSynced(std::function<void()> action);

    /// Serves until stop(), then ends its connections in order. Needs a QCoreApplication.
    /// If the store fails, it throws core::StoreError without sending the replies that were waiting for the disk.
    /// After core::OwnershipLost it has sent nothing at all, and its destructor drops the clients.
    void run();
    /// An action that comes after the end of run() is dropped.
    void post(std::function<void()> action);
    /// MQSC with full authority, to be run a slice at a time inside post(). Its changes are durable after whenSynced().
    admin::ScriptExecution prepareScript(std::string_view script);
    void stop();
    /// The same, after clients have had up to five seconds to finish their work.
    void quiesce();
    /// Reads the files of SSLKEYR again, and logs the outcome. If they are unusable, the former ones stay in use.
    void reloadCertificates();

private:
    friend class Gateway;
    std::unique_ptr<Engine> engine_;
};

enum class LogFormat { Plain, Json };

/// One line for each entry, with the time, and with control characters escaped.
core::Log logToStandardError(core::Severity least, LogFormat format = LogFormat::Plain);

} // namespace orchard::server
