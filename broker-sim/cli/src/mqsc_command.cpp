#include "mqsc_command.hpp"

#include "mqsc/mqsc.hpp"

#include <CLI/CLI.hpp>

namespace orchard::cli {

void addMqscCommand(CLI::App& app) {
    const auto options = std::make_shared<MqscOptions>();
    const auto notEmpty = [](const std::string& text) { return std::string{text.empty() ? "the value is empty" : ""}; };
    CLI::App& command = *app.add_subcommand("mqsc", "Run MQSC commands, from standard input or a file");
    CLI::Option* name = command.add_option("QMGR", options->connection.queueManager, "The same as --qmgr")
                            ->type_name("")
                            ->check(notEmpty);
    CLI::Option* file =
        command.add_option("-f,--file", options->file, "Read this script")->type_name("FILE")->check(notEmpty);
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
