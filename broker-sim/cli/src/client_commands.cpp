#include "connection_options.hpp"

#include <CLI/CLI.hpp>

namespace orchard::cli {
namespace {

/// An unset shell variable must not quietly select a default.
CLI::Option* addText(CLI::App& command, const std::string& name, std::string& value, const std::string& placeholder,
                     const std::string& description) {
    return command.add_option(name, value, description)->type_name(placeholder)->check([](const std::string& text) {
        return text.empty() ? std::string{"the value is empty"} : std::string{};
    });
}

} // namespace

void addConnectionOptions(CLI::App& command, ConnectionOptions& options) {
    const auto add = [&](const char* name, std::string& value, const char* placeholder, const char* description) {
        return addText(command, name, value, placeholder, description)->group("Connection");
    };
    add("--server", options.server, "ADDR", "host(port) or host:port; the default comes from MQSERVER");
    add("--channel", options.channel, "NAME", "The server-connection channel");
    add("--qmgr", options.queueManager, "NAME", "The name that the queue manager must have");
    add("--client-id", options.clientId, "ID", "The JMS client id");
    CLI::Option* user =
        add("--user", options.user, "NAME", "Log in; the password comes from ORCHARD_PASSWORD or a prompt");
    add("--password-file", options.passwordFile, "PATH", "Read the password from this file instead")->needs(user);
    CLI::Option* directory = add("--directory", options.directory, "PATH", "A JSON directory to look names up in");
    add("--factory", options.factoryName, "NAME", "Connect with this factory of the directory")->needs(directory);
}

} // namespace orchard::cli
