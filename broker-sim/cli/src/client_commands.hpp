#pragma once

#include "connection_options.hpp"

#include <orchard/jms/message.hpp>

#include <functional>
#include <optional>

/// The commands that are clients of a queue manager. client_commands.cpp declares and explains their options.
namespace orchard::cli {

using Seconds = std::chrono::duration<double>;

struct MqscOptions {
    ConnectionOptions connection;
    /// Standard input if empty.
    std::string file;
    bool checkOnly = false;
    bool noEcho = false;
    bool json = false;
    bool dump = false;
    std::chrono::seconds wait{60};
};
/// Throws Exit unless every command succeeded.
void mqsc(const MqscOptions& options);

struct SendOptions {
    ConnectionOptions connection;
    std::string destination;
    std::vector<std::string> texts;
    std::string file;
    std::vector<std::string> properties;
    bool bytes = false;
    bool nonPersistent = false;
    bool retain = false;
    bool printIds = false;
    bool json = false;
};
void send(const SendOptions& options);

struct ReceiveOptions {
    ConnectionOptions connection;
    std::string destination;
    std::string durable;
    std::string queue;
    std::string shared;
    std::string selector;
    std::optional<std::int64_t> count;
    std::optional<Seconds> wait;
    bool replace = false;
    bool raw = false;
    bool json = false;
};
void receive(const ReceiveOptions& options);
/// As receive(), but writes what `print` returns for each message.
void receiveAs(const ReceiveOptions& options, const std::function<std::string(const jms::Message&)>& print);

struct BrowseOptions {
    ConnectionOptions connection;
    /// One of these two is given.
    std::string queue;
    std::string subscription;
    std::string selector;
    bool json = false;
};
void browse(const BrowseOptions& options);

struct ExplainOptions {
    ConnectionOptions connection;
    /// One of these two is given.
    std::string subscription;
    std::string topic;
};
void explain(const ExplainOptions& options);

struct MoveOptions {
    ConnectionOptions connection;
    std::string from;
    std::string to;
    std::string selector;
    std::string id;
    std::string correlationId;
};
void move(const MoveOptions& options);

struct ReplayOptions {
    ConnectionOptions connection;
    std::string queue;
    std::string id;
    std::string selector;
};
void replay(const ReplayOptions& options);

struct PingOptions {
    ConnectionOptions connection;
    std::optional<Seconds> wait;
    std::string checkedQueue;
    std::string checkedTopic;
};
void ping(const PingOptions& options);
void checkFeatures(const PingOptions& options, const jms::ConnectionFactory& factory);

struct MonitorOptions {
    ConnectionOptions connection;
    std::string className;
    std::vector<std::string> types;
    std::vector<std::string> queues;
    /// A queue or topic to read event messages from, in place of figures.
    std::string events;
    /// The application or the channel whose calls are shown, in place of figures.
    std::string application;
    std::string tracedChannel;
    std::optional<std::int64_t> count;
    std::optional<Seconds> wait;
    bool json = false;
};
void monitor(const MonitorOptions& options);

struct BenchOptions {
    ConnectionOptions connection;
    std::string workload;
    Seconds length{10};
    /// The addresses of other queue managers, separated by commas.
    std::string peers;
    bool noReadAhead = false;
    bool noAsyncPut = false;
    int idleConnections = 0;
    int otherSubscriptions = 0;

    bool operator==(const BenchOptions&) const = default;
};
/// Runs a workload. The last line of its output is the figure alone.
void bench(const BenchOptions& options);
/// A line for each workload, for the help text.
std::string describeWorkloads();

} // namespace orchard::cli
