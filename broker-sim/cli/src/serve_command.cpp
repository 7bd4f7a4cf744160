#include "exit.hpp"
#include "serve_process.hpp"
#include "subcommands.hpp"

#include <api/text_file.hpp>
#include <store/postgres.hpp>

#include <QCoreApplication>

#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include <malloc.h>

namespace orchard::cli {

/// Weak, because the fault run links a smaller one, with which even short queues page.
[[gnu::weak]] std::size_t smallestBudget() {
    return 64 << 20;
}

namespace {

struct ServeOptions {
    std::string name = "QM1";
    std::string dataFolder;
    std::optional<std::string> databaseUrl;
    double takeoverSeconds = 10;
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

void checkUsage(const ServeOptions& options) {
    if (options.memoryBudget < smallestBudget()) {
        throw UsageError("--memory must be at least 64MiB");
    }
    for (const std::string& name : options.httpHosts) {
        if (name.empty() || name.find_first_of(":/*, ") != std::string::npos) {
            throw UsageError("--http-host takes one host name, without a scheme, port or wildcard");
        }
    }
    if (options.databaseUrl && !store::isDatabaseUrl(*options.databaseUrl)) {
        throw UsageError("--store takes a URL that begins with postgresql://; give a folder with --data");
    }
    if (store::isDatabaseUrl(options.dataFolder)) {
        throw UsageError("--data takes a folder; give a database with --store");
    }
    if (!(options.takeoverSeconds >= 0.5 && options.takeoverSeconds <= 3600)) {
        throw UsageError("--takeover-after takes 0.5 to 3600 seconds");
    }
}

ServeSettings settingsOf(const ServeOptions& options) {
    ServeSettings settings{.server = {.name = options.name,
                                      .address = {options.host, static_cast<std::uint16_t>(options.port)},
                                      .insecure = options.insecure,
                                      .localSocket = true,
                                      .standard = options.standard,
                                      .trace = options.trace,
                                      .memoryBudget = options.memoryBudget,
                                      .log = logOf(options)},
                           .developerObjects = options.developerObjects};
    if (options.databaseUrl) {
        settings.databaseUrl = *options.databaseUrl;
        settings.server.takeoverAfter =
            std::chrono::round<std::chrono::milliseconds>(std::chrono::duration<double>(options.takeoverSeconds));
    } else {
        settings.server.dataFolder = options.dataFolder.empty() ? "orchard-data/" + options.name : options.dataFolder;
    }
    if (options.httpPort) {
        settings.console = {{options.host, static_cast<std::uint16_t>(*options.httpPort)}, options.httpHosts};
    }
    for (const std::string& path : options.scripts) {
        settings.scripts.push_back({path, api::readTextFile(path).text});
    }
    if (options.logFormat == "json") {
        settings.showReport = std::bind_front(settings.server.log, core::Severity::Error);
    } else {
        settings.showReport = [](const std::string& report) { std::cerr << report; };
    }
    return settings;
}

void startAndRun(const ServeOptions& options) {
    checkUsage(options);
    qputenv("QT_NO_GLIB", "1"); // Qt's own dispatcher takes fewer system calls for each turn
    // Small blocks would be merged only later and all at once, which after a mass deletion pauses every client.
    mallopt(M_MXFAST, 0);
    // Left to itself, malloc raises both thresholds after a very large message, and then keeps such buffers beyond the
    // budget. Messages within the default MAXMSGL still reuse the heap.
    mallopt(M_MMAP_THRESHOLD, 5 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
    int count = 1;
    std::string program = "orchard";
    std::array<char*, 2> arguments{program.data(), nullptr};
    const QCoreApplication application(count, arguments.data());
    ServeProcess(settingsOf(options)).run();
}

void serve(const ServeOptions& options) try { startAndRun(options); } catch (const UsageError&) {
    throw;
} catch (const std::exception& error) {
    const int code = dynamic_cast<const store::GoneBackInTime*>(&error) != nullptr ? exitGoneBackInTime : exitFailure;
    if (options.logFormat != "json") {
        throw Exit(code, error.what());
    }
    // A collector that expects JSON would drop a plain line, and with it the reason for the exit.
    logOf(options)(core::Severity::Error, error.what());
    throw Exit(code);
}

} // namespace

void addServeCommand(CLI::App& app) {
    const auto options = std::make_shared<ServeOptions>();
    CLI::App* command = app.add_subcommand("serve", "Run a queue manager until SIGTERM or SIGINT");
    command->add_option("NAME", options->name, "The queue manager's name (default QM1)");
    command->add_option("--data", options->dataFolder, "Its data folder (default ./orchard-data/NAME)")
        ->type_name("DIR");
    command
        ->add_option("--store", options->databaseUrl, "Keep it in PostgreSQL; stand by while another process is active")
        ->excludes("--data")
        ->type_name("URL");
    command
        ->add_option("--takeover-after", options->takeoverSeconds,
                     "The silence after which a standby takes over (default 10, from 0.5 to 3600)")
        ->needs("--store")
        ->type_name("SECONDS");
    const auto addPort = [command](const char* name, auto& port, const char* description) {
        return command->add_option(name, port, description)
            ->check(CLI::Range(0, 65535).description(""))
            ->type_name("N");
    };
    addPort("--port", options->port, "The TCP port (default 1414); 0 picks a free one");
    command->add_option("--bind", options->host, "The address to listen on (default 127.0.0.1)")->type_name("ADDR");
    CLI::Option* http =
        addPort("--http", options->httpPort, "Serve the web console, /metrics and /healthz on this port");
    command
        ->add_option("--http-host", options->httpHosts, "A name by which browsers reach the console; may be repeated")
        ->allow_extra_args(false)
        ->needs(http)
        ->type_name("NAME");
    command->add_flag("--insecure", options->insecure, "Allow clients beyond loopback without authentication or TLS");
    command
        ->add_option("--mqsc", options->scripts,
                     "Run this script at every start, but skip objects that exist; may be repeated")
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
