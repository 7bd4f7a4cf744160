#include "client_commands.hpp"
#include "exit.hpp"
#include "subcommands.hpp"

#include <api/text.hpp>

#include <charconv>

namespace orchard::cli {
namespace {

/// A decimal number within limits, which `form` describes. CLI11's own conversion would read 010 as 8.
template <class Number, class Target>
void addNumber(CLI::App& command, const std::string& name, Target& target, Number least, Number most,
               const std::string& form, const std::string& description) {
    const auto read = [=, &target](const std::string& given) {
        const std::string_view text = api::trimmed(given);
        Number number{};
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
        if (error != std::errc{} || end != text.data() + text.size() || !(number >= least && number <= most)) {
            throw UsageError{name + " is " + api::quote(given) + "; give " + form};
        }
        target = std::conditional_t<std::integral<Number>, Number, Seconds>{number};
    };
    command.add_option_function<std::string>(name, read, description)
        ->type_name(std::integral<Number> ? "N" : "SECONDS");
}

void addWait(CLI::App& command, std::optional<Seconds>& wait, const std::string& description) {
    addNumber(command, "--wait", wait, 0.0, 1e9, "a number of seconds, such as 0, 0.5 or 30", description);
}

void addDestination(CLI::App& command, std::string& destination) {
    addText(command, "DEST", destination, "", "topic://a/b, queue:///Q1, or a name in the directory")->required();
}

void addSelector(CLI::App& command, std::string& selector) {
    addText(command, "--selector", selector, "S", "Only the messages that match, as in \"color = 'red'\"");
}

void declareMqsc(CLI::App& command, MqscOptions& options) {
    addText(command, "QMGR", options.connection.queueManager, "", "The same as --qmgr");
    CLI::Option* file = addText(command, "-f,--file", options.file, "FILE", "Read this script");
    CLI::Option* check = command.add_flag("-v,--verify", options.checkOnly, "Check syntax only, without connecting");
    command.add_flag("-e,--no-echo", options.noEcho, "Leave the commands out of the report");
    CLI::Option* json = command.add_flag("--json", options.json, "Write one line of JSON for each command");
    command.add_flag("--dump", options.dump, "Write the whole configuration as MQSC")->excludes(file, check, json);
    command
        .add_option_function<int>(
            "-w,--wait", [&options](int seconds) { options.wait = std::chrono::seconds{seconds}; },
            "How long to wait for each reply; the default is 60")
        ->type_name("SECONDS")
        ->check(CLI::Range(1, 999'999).description(""));
    command.footer("Exits 0 if every command succeeded, 10 if one did not, and 20 if nothing could run.");
}

void declareSend(CLI::App& command, SendOptions& options) {
    addDestination(command, options.destination);
    // CLI11 would split a text such as [1,2] at its commas if this allowed "extra" arguments, so it expects them all.
    constexpr int endless = CLI::detail::expected_max_vector_size;
    CLI::Option* texts = command.add_option("TEXT", "One message each; without any, each line of standard input")
                             ->expected(endless, endless)
                             ->allow_extra_args(false)
                             ->take_all()
                             ->each([&options](const std::string& text) { options.texts.push_back(text); });
    addText(command, "--file", options.file, "PATH",
            "Send the whole file as one message, or with --json each line; - is standard input")
        ->excludes(texts);
    CLI::Option* bytes = command.add_flag("--bytes", options.bytes, "Send bytes messages instead of text");
    command.add_flag("--non-persistent", options.nonPersistent, "The messages need not survive a restart");
    command.add_flag("--retain", options.retain, "The topic keeps the last one for later subscribers");
    command
        .add_option("--property", options.properties,
                    "Set a property; TYPE is string (the default), boolean, byte, short, int, long, float or double")
        ->type_name("NAME[:TYPE]=VALUE")
        ->allow_extra_args(false);
    command.add_flag("--print-ids", options.printIds, "Print each message's id once it is confirmed");
    command.add_flag("--json", options.json, "Each TEXT or line is a message as receive --json writes it")
        ->excludes(bytes);
}

void declareReceive(CLI::App& command, ReceiveOptions& options) {
    addDestination(command, options.destination);
    CLI::Option* durable =
        addText(command, "--durable", options.durable, "NAME", "Create or resume this durable subscription");
    addText(command, "--queue", options.queue, "Q", "Keep its publications on this existing queue")->needs(durable);
    command
        .add_flag("--replace", options.replace, "Let another topic or selector replace it, and set its backlog aside")
        ->needs(durable);
    addText(command, "--shared", options.shared, "NAME", "Share this subscription with other receivers");
    addSelector(command, options.selector);
    addNumber(command, "--count", options.count, std::int64_t{0}, std::numeric_limits<std::int64_t>::max(),
              "a whole number, 0 or more", "End after this many messages; exit 3 if there are fewer");
    addWait(command, options.wait, "End after this long without a message; 0 takes what is there");
    CLI::Option* raw = command.add_flag("--raw", options.raw, "Write the bodies without a newline after each");
    command.add_flag("--json", options.json, "Write each message as one line of JSON")->excludes(raw);
}

void declareBrowse(CLI::App& command, BrowseOptions& options) {
    CLI::Option* queue =
        addText(command, "QUEUE", options.queue, "", "A queue's name or URI, or a name in the directory");
    addText(command, "--subscription", options.subscription, "NAME", "The backlog of this subscription instead")
        ->excludes(queue);
    addSelector(command, options.selector);
    command.add_flag("--json", options.json, "Write each message as one line of JSON");
}

void declareExplain(CLI::App& command, ExplainOptions& options) {
    CLI::Option* subscription = addText(command, "SUBSCRIPTION", options.subscription, "",
                                        "Its whole name, its SUBID, or the name that a JMS program has for it");
    addText(command, "--topic", options.topic, "STRING", "Say who would get a publication on this topic instead")
        ->excludes(subscription);
}

void declareMove(CLI::App& command, MoveOptions& options) {
    addText(command, "FROM", options.from, "", "A queue's name or URI, or a name in the directory")->required();
    addText(command, "TO", options.to, "", "Another queue of the same queue manager")->required();
    addSelector(command, options.selector);
    addText(command, "--id", options.id, "ID", "Only the message with this JMSMessageID");
    addText(command, "--correl-id", options.correlationId, "HEX", "Only the messages with this CorrelId");
}

void declareReplay(CLI::App& command, ReplayOptions& options) {
    addText(command, "QUEUE", options.queue, "", "Where the messages were set aside")->required();
    addText(command, "--id", options.id, "ID", "Only the message with this JMSMessageID");
    addSelector(command, options.selector);
}

void declarePing(CLI::App& command, PingOptions& options) {
    addWait(command, options.wait, "Keep trying for this long while it is absent");
    CLI::Option* check =
        addText(command, "--check", options.checkedQueue, "QUEUE", "Try each feature of the client on this queue");
    addText(command, "--topic", options.checkedTopic, "TOPIC", "Also try publish/subscribe, beneath this topic")
        ->needs(check);
}

void declareMonitor(CLI::App& command, MonitorOptions& options) {
    CLI::Option* monitorClass = addText(command, "-c,--class", options.className, "CLASS",
                                        "CPU, DISK, STATMQI or STATQ; without it, the classes and types are listed");
    const auto addList = [&](const char* name, std::vector<std::string>& values, const char* placeholder,
                             const char* description) {
        command.add_option(name, values, description)
            ->type_name(placeholder)
            ->allow_extra_args(false)
            ->needs(monitorClass);
    };
    addList("-t,--type", options.types, "TYPE", "Only this type of the class; may be repeated");
    addList("-o,--object", options.queues, "QUEUE", "For STATQ, a local queue; may be repeated");
    CLI::Option* events =
        addText(command, "--events", options.events, "DEST", "Take event messages from this queue or topic instead")
            ->excludes(monitorClass);
    CLI::Option* application = addText(command, "--application", options.application, "NAME",
                                       "Show the calls of the programs with this name instead")
                                   ->excludes(monitorClass, events);
    addText(command, "--over-channel", options.tracedChannel, "NAME",
            "Show the calls that come over this channel instead")
        ->excludes(monitorClass, events, application);
    addNumber(command, "-n,--count", options.count, std::int64_t{1}, std::numeric_limits<std::int64_t>::max(),
              "a whole number, 1 or more",
              "End after this many events or calls, or publications of each type and queue; exit 3 if there are fewer");
    addWait(command, options.wait, "End after this long without a message");
    command.add_flag("--json", options.json, "Write one line of JSON for each");
}

void declareBench(CLI::App& command, BenchOptions& options) {
    addText(command, "WORKLOAD", options.workload, "", "One of those that --help lists")->required();
    addNumber(command, "--seconds", options.length, 0.1, 3600.0, "a number from 0.1 to 3600",
              "How long to run, warm-up included; the default is 10");
    addText(command, "--peer", options.peers, "ADDR",
            "Another queue manager, where the subscribers connect; for propagation, several with commas");
    command.add_flag("--no-read-ahead", options.noReadAhead, "Consumers ask for each message");
    command.add_flag("--no-async-put", options.noAsyncPut, "Every send waits for its reply");
    addNumber(command, "--idle-connections", options.idleConnections, 0, 100'000, "a whole number up to 100000",
              "Keep this many more connections open meanwhile");
    addNumber(command, "--other-subscriptions", options.otherSubscriptions, 0, 1'000'000,
              "a whole number up to 1000000", "Keep this many subscriptions to other topics meanwhile");
    command.footer(describeWorkloads());
}

template <class Options>
CLI::App& addCommand(CLI::App& app, const char* name, const char* description, void (*declare)(CLI::App&, Options&),
                     void (*run)(const Options&)) {
    const auto options = std::make_shared<Options>();
    CLI::App& command = *app.add_subcommand(name, description);
    declare(command, *options);
    addConnectionOptions(command, options->connection);
    command.callback([options, run] { run(*options); });
    return command;
}

} // namespace

void addClientCommands(CLI::App& app) {
    CLI::App& script = addCommand(app, "mqsc", "Run MQSC commands, from standard input or a file", declareMqsc, mqsc);
    script.get_option("QMGR")->excludes("--qmgr");
    addCommand(app, "send", "Send messages", declareSend, send);
    addCommand(app, "receive", "Receive messages and print them", declareReceive, receive);
    addCommand(app, "browse", "Show a queue's messages, and leave them there", declareBrowse, browse);
    addCommand(app, "explain", "Say why a subscription gets nothing or falls behind", declareExplain, explain);
    addCommand(app, "move", "Move messages to another queue, atomically and unchanged", declareMove, move);
    addCommand(app, "replay", "Send messages that were set aside back to where they came from", declareReplay, replay);
    addCommand(app, "ping", "Check that a queue manager accepts clients", declarePing, ping);
    addCommand(app, "monitor", "Print a queue manager's figures, events or calls as they come", declareMonitor,
               monitor);
    addCommand(app, "bench", "Measure a queue manager under a workload", declareBench, bench);
}

void addConnectionOptions(CLI::App& command, ConnectionOptions& options) {
    const auto add = [&](const char* name, std::string& value, const char* placeholder, const char* description) {
        return addText(command, name, value, placeholder, description)->group(connectionGroup);
    };
    add("--server", options.server, "ADDR",
        "host(port) or host:port, or several with commas; the default comes from MQSERVER");
    add("--channel", options.channel, "NAME", "The server-connection channel");
    add("--qmgr", options.queueManager, "NAME", "The name that the queue manager must have");
    add("--client-id", options.clientId, "ID", "The JMS client id");
    CLI::Option* user =
        add("--user", options.user, "NAME", "Log in; the password comes from ORCHARD_PASSWORD or a prompt");
    add("--password-file", options.passwordFile, "PATH", "Read the password from the first line of this file instead")
        ->needs(user);
    CLI::Option* directory = command
                                 .add_option("--directory", options.directory,
                                             "A JSON directory to look names up in; repeat it for overlays")
                                 ->type_name("PATH")
                                 ->allow_extra_args(false)
                                 ->group(connectionGroup);
    add("--factory", options.factoryName, "NAME",
        "Connect with this factory of the directory; the other options override it")
        ->needs(directory);
}

} // namespace orchard::cli
