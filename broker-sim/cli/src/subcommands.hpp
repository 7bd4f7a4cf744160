#pragma once

#include "connection_options.hpp"

#include <CLI/CLI.hpp>

/// These declare the subcommands and their options. A subcommand reports a failure by throwing.
namespace orchard::cli {

void addServeCommand(CLI::App& app);
/// mqsc, send, receive, browse, move, replay, ping, monitor and bench.
void addClientCommands(CLI::App& app);
void addUserCommand(CLI::App& app);
void addStoreCommand(CLI::App& app);
void addDirectoryCommand(CLI::App& app);
/// For maintainers, so the help leaves it out.
void addReferenceCommand(CLI::App& app);

/// Whether the help lists it.
inline bool isListed(const CLI::App* command) {
    return !command->get_group().empty();
}

/// The heading under which the help lists the options of addConnectionOptions().
constexpr const char* connectionGroup = "Connection";
/// `options` must outlive the parsing: keep it in a shared pointer that the command's callback captures.
void addConnectionOptions(CLI::App& command, ConnectionOptions& options);

/// An option that refuses an empty value, so that an unset shell variable does not quietly select a default.
inline CLI::Option* addText(CLI::App& command, const std::string& name, std::string& value,
                            const std::string& placeholder, const std::string& description) {
    return command.add_option(name, value, description)->type_name(placeholder)->check([](const std::string& text) {
        return text.empty() ? std::string{"the value is empty"} : std::string{};
    });
}

} // namespace orchard::cli
