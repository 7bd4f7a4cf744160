#include "serve.hpp"

#include "exit.hpp"
#include "serve_developer.hpp"
#include "service_manager.hpp"

#include <api/quiet_thread.hpp>
#include <api/text_file.hpp>
#include <console/console.hpp>
#include <server/server.hpp>

#include <fmt/core.h>

#include <QCoreApplication>
#include <QScopeGuard>

#include <csignal>
#include <iostream>

namespace orchard::cli {
namespace {

constexpr std::size_t smallestBudget = 64 << 20;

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
    if (options.memoryBudget < smallestBudget) {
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

} // namespace

void serve(const ServeOptions& options) {
    try {
        startAndRun(options);
    } catch (const UsageError&) {
        throw;
    } catch (const std::exception& error) {
        if (options.logFormat != "json") {
            throw;
        }
        // A collector that expects JSON would drop a plain line, and with it the reason for the exit.
        logOf(options)(core::Severity::Error, error.what());
        throw Exit(exitFailure);
    }
}

} // namespace orchard::cli
