#include "client_commands.hpp"
#include "exit.hpp"
#include "mqsc/line_editor.hpp"
#include "streams.hpp"
#include "json/json.hpp"

#include <admin/language.hpp>
#include <admin/script.hpp>
#include <api/text.hpp>
#include <cli/mqsc_client.hpp>

#include <iostream>
#include <system_error>
#include <unistd.h>

namespace orchard::cli {
namespace {

using admin::Reply;
using admin::ScriptRun;

/// Gives a failure to open or read the script its exit code.
auto accessScript(auto step) try { return step(); } catch (const std::system_error& error) {
    throw Exit{admin::nothingRan, error.what()};
}

void feed(Input& script, ScriptRun& run) {
    while (!run.hasEnded() && std::cout.flush()) {
        // Takes whatever has arrived, so that a program on a pipe gets each reply before it writes the next command.
        const std::string piece = accessScript([&] { return script.readSome(); });
        if (piece.empty()) {
            return;
        }
        run.feed(piece);
    }
}

void runInteractively(ScriptRun& run) {
    LineEditor editor{
        [&run](std::string_view line) { return admin::completions(run.unfinished() + std::string{line}); }};
    while (!run.hasEnded() && std::cout.flush()) {
        const std::optional<std::string> line = editor.read(run.continues() ? "    > " : "mqsc> ");
        if (!line) {
            return;
        }
        run.feed(*line);
    }
}

struct Target {
    MqscClient client;
    std::string name;
};

Target connect(const MqscOptions& options) try {
    MqscClient client{options.connection.queueManagerFactory(), options.wait};
    std::string name = client.run("DISPLAY QMGR QMNAME").field("QMNAME");
    return {std::move(client), name.empty() ? "(whose name this user may not see)" : std::move(name)};
} catch (const jms::JMSException& error) {
    throw Exit{admin::nothingRan, error.what()};
}

void dump(MqscClient& client) {
    const Reply reply = client.run("DUMP QMGR");
    if (!reply.succeeded()) {
        throw Exit{admin::nothingRan, std::string{api::trimmed(reply.text())}};
    }
    std::cout << reply.text();
}

void requireOutput() {
    if (!std::cout) {
        throw Exit{admin::someCommandFailed, "the run ends early, because standard output cannot be written"};
    }
}

void printPart(const Reply& part) {
    std::cout << part.text() << std::flush;
    requireOutput();
}

Reply execute(std::optional<Target>& target, const std::string& command, bool printsParts) {
    // The queue manager checks too, but a command that is too long or not UTF-8 might never reach it.
    if (Reply fault = admin::checkSyntax(command); !target || (!fault.succeeded() && target->client.isOrchard())) {
        return fault;
    }
    try {
        return target->client.run(command, printsParts ? printPart : nullptr);
    } catch (const jms::JMSException& error) {
        throw Exit{admin::someCommandFailed,
                   "the run ends here, and its last command may or may not have taken effect: " +
                       std::string{error.what()}};
    }
}

} // namespace

void mqsc(const MqscOptions& options) {
    const std::string path = options.file.empty() ? "-" : options.file;
    Input script = accessScript([&] { return Input{path}; });
    const bool isInteractive = path == "-" && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    std::optional<Target> target;
    if (!options.checkOnly) {
        target = connect(options);
    }
    if (target && options.dump) {
        dump(target->client);
        return;
    }
    ScriptRun::Hooks hooks{
        .execute = [&](const std::string& command) { return execute(target, command, !options.json); },
        .report =
            [&](const std::string& command, std::size_t line, const Reply& reply) {
                std::cout << (options.json ? toJson(command, line, reply) + '\n' : reply.text());
            },
        .foldsNotices = !options.json && !isInteractive};
    if (!options.json && !options.noEcho && !isInteractive) {
        hooks.echo = [](const std::string& line) { std::cout << line; };
    }
    ScriptRun run{std::move(hooks)};
    std::cout << (options.json ? "" : admin::reportOpening(target ? target->name : ""));
    if (isInteractive) {
        runInteractively(run);
    } else {
        feed(script, run);
    }
    requireOutput();
    run.finish();
    std::cout << (options.json ? "" : run.summary(options.checkOnly));
    if (run.exitCode() != 0) {
        throw Exit{run.exitCode()};
    }
}

} // namespace orchard::cli
