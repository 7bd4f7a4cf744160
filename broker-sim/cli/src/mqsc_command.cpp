#include "mqsc/mqsc.hpp"
#include "subcommands.hpp"

namespace orchard::cli {

void addMqscCommand(CLI::App& app) {
    const auto options = std::make_shared<MqscOptions>();
    CLI::App& command = *app.add_subcommand("mqsc", "Run MQSC commands, from standard input or a file");
    CLI::Option* name = addText(command, "QMGR", options->connection.queueManager, "", "The same as --qmgr");
    CLI::Option* file = addText(command, "-f,--file", options->file, "FILE", "Read this script");
    CLI::Option* check = command.add_flag("-v,--verify", options->checkOnly, "Check syntax only, without connecting");
    command.add_flag("-e,--no-echo", options->noEcho, "Leave the commands out of the report");
    CLI::Option* json = command.add_flag("--json", options->json, "Write one line of JSON for each command");
    command.add_flag("--dump", options->dump, "Write the whole configuration as MQSC")->excludes(file, check, json);
    command
        .add_option_function<int>(
            "-w,--wait", [options](int seconds) { options->wait = std::chrono::seconds{seconds}; },
            "How long to wait for each reply; the default is 60")
        ->type_name("SECONDS")
        ->check(CLI::Range(1, 999'999).description(""));
    addConnectionOptions(command, options->connection);
    name->excludes("--qmgr");
    command.footer("Exits 0 if every command succeeded, 10 if one did not, and 20 if nothing could run.");
    command.callback([options] { mqsc(*options); });
}

} // namespace orchard::cli
