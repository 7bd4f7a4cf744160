#include "exit.hpp"
#include "subcommands.hpp"

#include <api/text.hpp>
#include <api/version.hpp>

#include <fmt/core.h>

#include <csignal>
#include <iostream>

#include <sys/resource.h>

namespace orchard::cli {
namespace {

/// Such as `orchard directory check`, as far as the command line was understood.
std::string chosenCommand(const CLI::App& app) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    return chosen.empty() ? app.get_name() : app.get_name() + " " + chosenCommand(*chosen.front());
}

std::string explainMissingCommand(CLI::App& app, int argc, char** argv) {
    std::vector<std::string> names;
    for (const CLI::App* command : app.get_subcommands(isListed)) {
        names.push_back(command->get_name());
    }
    if (argc < 2 || argv[1][0] == '-') {
        return "begin with a command: " + api::joined(names, ", ");
    }
    const std::string nearest = api::nearest(argv[1], names);
    return "there is no command " + api::quote(argv[1]) + "; use " +
           (nearest.empty() ? "one of " + api::joined(names, ", ") : nearest);
}

/// The parser quotes what it did not expect, and a misplaced URL may hold a password.
std::string withoutDatabaseUrls(const std::string& message) {
    const std::size_t start = std::min(message.find("postgresql://"), message.find("postgres://"));
    return start != std::string::npos ? message.substr(0, start) + "postgresql://..." : message;
}

int fail(const CLI::App& app, int code, std::string_view message) {
    std::cout.flush();
    if (!message.empty()) {
        const std::string command = chosenCommand(app);
        std::cerr << fmt::format("{}: {}{}\n", command, message,
                                 code == exitUsage ? " (see " + command + " --help)" : "");
    }
    return code;
}

/// Each connection needs a descriptor, and the usual soft limit is 1,024.
void raiseDescriptorLimit() {
    if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

int run(int argc, char** argv) {
    CLI::App app{"Orchard's queue manager and its tools.", "orchard"};
    app.set_version_flag("--version", "orchard " + orchard::api::version());
    app.require_subcommand(1);
    try {
        // In the order of the help text.
        addServeCommand(app);
        addClientCommands(app);
        addUserCommand(app);
        addStoreCommand(app);
        addDirectoryCommand(app);
        addReferenceCommand(app);
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        app.exit(request);
    } catch (const CLI::ParseError& error) {
        const std::string why = app.get_subcommands().empty() ? explainMissingCommand(app, argc, argv) : error.what();
        return fail(app, exitUsage, withoutDatabaseUrls(why));
    } catch (const Exit& exit) {
        return fail(app, exit.code(), exit.what());
    } catch (const std::exception& error) {
        return fail(app, exitFailure, error.what());
    }
    return std::cout.flush() ? 0 : fail(app, exitFailure, "cannot write to standard output");
}

} // namespace
} // namespace orchard::cli

int main(int argc, char** argv) {
    // A closed pipe becomes a failed write, so that a command can still return its message to the queue.
    std::signal(SIGPIPE, SIG_IGN);
    orchard::cli::raiseDescriptorLimit();
    return orchard::cli::run(argc, argv);
}
