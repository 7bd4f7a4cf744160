#include "exit.hpp"
#include "serve.hpp"
#include "subcommands.hpp"

#include <api/quiet_thread.hpp>
#include <api/text_file.hpp>
#include <console/console.hpp>
#include <server/server.hpp>

#include <QCoreApplication>
#include <QScopeGuard>

#include <csignal>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

namespace orchard::cli {

/// Weak, because the fault run links a smaller one, with which even short queues page.
[[gnu::weak]] std::size_t smallestBudget() {
    return 64 << 20;
}

namespace {

struct ServeOptions {
    std::string name = "QM1";
    std::string dataFolder;
    std::string host = "127.0.0.1";
    int port = 1414;
    std::optional<int> httpPort;
    std::vector<std::string> httpHosts;
    bool insecure = false;
    std::vector<std::string> scripts;
    bool developerObjects = false;
    std::size_t memoryBudget = std::size_t{256} << 20;
    bool standard = false;
    bool trace = false;
    std::string logLevel = "info";
    std::string logFormat = "plain";
};

core::Log logOf(const ServeOptions& options) {
    using enum core::Severity;
    if (options.trace && options.logLevel != "info") {
        throw UsageError("--trace needs --log-level info");
    }
    return server::logToStandardError(options.logLevel == "error"     ? Error
                                      : options.logLevel == "warning" ? Warning
                                                                      : Info,
                                      options.logFormat == "json" ? server::LogFormat::Json : server::LogFormat::Plain);
}

void runAtStart(server::Server& server, const ServeOptions& options, const std::string& origin,
                std::string_view script) {
    const admin::ScriptResult result = server.runScript(script, admin::OnExisting::Skip);
    if (result.exitCode != 0) {
        if (options.logFormat == "json") {
            logOf(options)(core::Severity::Error, result.report);
        } else {
            std::cerr << result.report;
        }
        throw Exit(exitFailure, "a command in " + origin + " failed");
    }
}

/// Blocks the signals that sigwait() will take, so that none is lost or ends the process during start-up.
sigset_t blockSignals() {
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGINT);
    sigaddset(&awaited, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &awaited, nullptr);
    return awaited;
}

void runUntilStopped(const sigset_t& awaited, server::Server& server, const core::Log& log) {
    std::thread waiter = api::startQuietThread("orchard-signals", [&] {
        int signal = 0;
        while (sigwait(&awaited, &signal) == 0 && signal == SIGHUP) {
            server.reloadCertificates();
        }
        notifyServiceManager("STOPPING=1", log);
        server.quiesce();
    });
    const auto endWaiter = qScopeGuard([&waiter] {
        pthread_kill(waiter.native_handle(), SIGTERM);
        waiter.join();
    });
    server.run();
}

void startAndRun(const ServeOptions& options) {
    if (options.memoryBudget < smallestBudget()) {
        throw UsageError("--memory must be at least 64MiB");
    }
    for (const std::string& name : options.httpHosts) {
        if (name.empty() || name.find_first_of(":/*, ") != std::string::npos) {
            throw UsageError("--http-host takes one host name, without a scheme, port or wildcard");
        }
    }
    std::vector<std::string> scripts;
    for (const std::string& path : options.scripts) {
        scripts.push_back(api::readTextFile(path).text);
    }
    const sigset_t awaited = blockSignals();
    qputenv("QT_NO_GLIB", "1"); // Qt's own dispatcher takes fewer system calls for each turn
    int count = 1;
    std::string program = "orchard";
    std::array<char*, 2> arguments{program.data(), nullptr};
    const QCoreApplication application(count, arguments.data());

    const core::Log log = logOf(options);
    server::Server server(
        {.name = options.name,
         .dataFolder = options.dataFolder.empty() ? "orchard-data/" + options.name : options.dataFolder,
         .address = {options.host, static_cast<std::uint16_t>(options.port)},
         .insecure = options.insecure,
         .localSocket = true,
         .standard = options.standard,
         .trace = options.trace,
         .memoryBudget = options.memoryBudget,
         .log = log});
    if (options.developerObjects) {
        addDeveloperObjects(server.manager(),
                            [&](std::string_view script) { runAtStart(server, options, "--dev", script); });
    }
    for (std::size_t index = 0; index < scripts.size(); ++index) {
        runAtStart(server, options, options.scripts[index], scripts[index]);
    }
    if (options.developerObjects) {
        warnOfOpenAdministration(server.manager());
    }
    const net::Address address = server.listen();
    log(core::Severity::Info, fmt::format("queue manager {} has started on {}", options.name, address.toString()));
    std::optional<console::Console> web;
    if (options.httpPort) {
        web.emplace(server, console::ConsoleOptions{{options.host, static_cast<std::uint16_t>(*options.httpPort)},
                                                    options.httpHosts});
        log(core::Severity::Info, "the console is at http://" + web->address().toString() + '/');
    }
    std::cout << "ready " << options.name << ' ' << address.toString() << std::endl;
    notifyServiceManager("READY=1", log);
    runUntilStopped(awaited, server, log);
    log(core::Severity::Info, "queue manager " + options.name + " has stopped");
}

/// Returns after SIGTERM or SIGINT. SIGHUP reloads the certificates.
void serve(const ServeOptions& options) try { startAndRun(options); } catch (const UsageError&) {
    throw;
} catch (const std::exception& error) {
    if (options.logFormat != "json") {
        throw;
    }
    // A collector that expects JSON would drop a plain line, and with it the reason for the exit.
    logOf(options)(core::Severity::Error, error.what());
    throw Exit(exitFailure);
}

} // namespace

void addServeCommand(CLI::App& app) {
    const auto options = std::make_shared<ServeOptions>();
    CLI::App* command = app.add_subcommand("serve", "Run a queue manager until SIGTERM or SIGINT");
    command->add_option("NAME", options->name, "The queue manager's name (default QM1)");
    command->add_option("--data", options->dataFolder, "Its data folder (default ./orchard-data/NAME)")
        ->type_name("DIR");
    const auto addPort = [command](const char* name, auto& port, const char* description) {
        return command->add_option(name, port, description)
            ->check(CLI::Range(0, 65535).description(""))
            ->type_name("N");
    };
    addPort("--port", options->port, "The TCP port (default 1414); 0 picks a free one");
    command->add_option("--bind", options->host, "The address to listen on (default 127.0.0.1)")->type_name("ADDR");
    CLI::Option* http =
        addPort("--http", options->httpPort, "Serve the web console, /metrics and /healthz on this port");
    command->add_option("--http-host", options->httpHosts, "A name by which browsers reach it, beside localhost")
        ->allow_extra_args(false)
        ->needs(http)
        ->type_name("NAME");
    command->add_flag("--insecure", options->insecure, "Allow clients beyond loopback without authentication or TLS");
    command->add_option("--mqsc", options->scripts, "Run this script at every start; objects that exist are skipped")
        ->allow_extra_args(false)
        ->type_name("FILE");
    command->add_flag("--dev", options->developerObjects, "Add the objects of IBM's developer image");
    command->add_flag("--standard", options->standard, "Offer clients none of Orchard's extensions to the protocol");
    command->add_option("--memory", options->memoryBudget, "The memory budget (default 256MiB, at least 64MiB)")
        ->transform(CLI::AsSizeValue(false).description(""))
        ->type_name("SIZE");
    command->add_option("--log-level", options->logLevel, "The least that is logged: info (default), warning or error")
        ->check(CLI::IsMember({"info", "warning", "error"}).description(""))
        ->type_name("LEVEL");
    command->add_option("--log-format", options->logFormat, "plain (default), or json for one object a line")
        ->check(CLI::IsMember({"plain", "json"}).description(""))
        ->type_name("FORMAT");
    command->add_flag("--trace", options->trace, "Log every segment that is sent or received");
    command->callback([options] { serve(*options); });
}

} // namespace orchard::cli
