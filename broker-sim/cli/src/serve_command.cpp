#include "serve.hpp"
#include "subcommands.hpp"

namespace orchard::cli {

void addServeCommand(CLI::App& app) {
    const auto options = std::make_shared<ServeOptions>();
    CLI::App* command = app.add_subcommand("serve", "Run a queue manager until SIGTERM or SIGINT");
    command->add_option("NAME", options->name, "The queue manager's name (default QM1)");
    command->add_option("--data", options->dataFolder, "Its data folder (default ./orchard-data/NAME)")
        ->type_name("DIR");
    command->add_option("--port", options->port, "The TCP port (default 1414); 0 picks a free one")
        ->check(CLI::Range(0, 65535).description(""))
        ->type_name("N");
    command->add_option("--bind", options->host, "The address to listen on (default 127.0.0.1)")->type_name("ADDR");
    CLI::Option* http =
        command->add_option("--http", options->httpPort, "Serve the web console, /metrics and /healthz on this port")
            ->check(CLI::Range(0, 65535).description(""))
            ->type_name("N");
    command->add_option("--http-host", options->httpHosts, "A name by which browsers reach it, beside localhost")
        ->allow_extra_args(false)
        ->needs(http)
        ->type_name("NAME");
    command->add_flag("--insecure", options->insecure, "Allow clients beyond loopback without authentication or TLS");
    command->add_option("--mqsc", options->scripts, "Run this script at every start; objects that exist are skipped")
        ->allow_extra_args(false)
        ->type_name("FILE");
    command->add_flag("--dev", options->developerObjects, "Add the objects of IBM's developer image");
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
