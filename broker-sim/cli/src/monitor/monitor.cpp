#include "client_commands.hpp"
#include "exit.hpp"
#include "monitor/printing.hpp"
#include "stop_signal.hpp"
#include "streams.hpp"
#include "json/json.hpp"

#include <api/guarded.hpp>
#include <api/text.hpp>

#include <fmt/core.h>

#include <condition_variable>
#include <iostream>

namespace orchard::cli {
namespace {

/// Prints on the session's thread, and lets the command wait for the end.
class Printer {
public:
    /// Gives what a publication has to show. Each item counts for --count.
    using Layout = std::function<std::vector<std::string>(const jms::Message&)>;

    explicit Printer(const MonitorOptions& options) : options_{options} {}

    /// Call it before the connection is started.
    void subscribe(const jms::Session& session, const std::string& topic, const Layout& layout) {
        state_.lock()->counts.push_back(0);
        const auto listener = [this, layout, index = consumers_.size()](jms::Message& message) {
            print(index, layout, message);
        };
        consumers_.emplace_back(session.createConsumer(jms::Topic{topic})).setMessageListener(listener);
    }

    void end(std::string failure = {}) {
        if (const auto state = state_.lock(); !std::exchange(state->ended, true)) {
            state->failure = std::move(failure);
        }
        changed_.notify_all();
    }

    /// Throws for a failure, or if it ends short of --count.
    void wait() {
        auto state = state_.lock();
        const auto hasEnough = [&] {
            return std::ranges::all_of(state->counts, [this](std::int64_t count) { return count == options_.count; });
        };
        for (bool timedOut = false; !state->ended && !timedOut && !hasEnough();) {
            const auto hasChanged = [&, before = state->total] { return state->ended || state->total != before; };
            if (options_.wait) {
                timedOut = !changed_.wait_for(state, *options_.wait, hasChanged);
            } else {
                changed_.wait(state, hasChanged);
            }
        }
        state->ended = true;
        if (!state->failure.empty()) {
            throw std::runtime_error{state->failure};
        }
        if (options_.count && !hasEnough()) {
            throw Exit{exitShortOfCount, fmt::format("fewer than {} publications came", *options_.count)};
        }
    }

private:
    struct State {
        /// How many publications have been printed for each consumer.
        std::vector<std::int64_t> counts;
        std::uint64_t total = 0;
        bool ended = false;
        std::string failure;
    };

    void print(std::size_t index, const Layout& layout, const jms::Message& message) try {
        for (const std::string& item : layout(message)) {
            if (const auto state = state_.lock(); !state->ended && state->counts[index] != options_.count) {
                writeOut(item + '\n');
                ++state->counts[index];
                ++state->total;
                changed_.notify_all();
            }
        }
    } catch (const std::exception& error) {
        end(error.what());
    }

    const MonitorOptions& options_;
    api::Guarded<State> state_;
    std::condition_variable changed_;
    /// Last, so that the listeners have ended before the rest is destroyed.
    std::vector<jms::MessageConsumer> consumers_;
};

MonitorHeading choose(const std::vector<MonitorHeading>& headings, const std::string& wanted, const std::string& what) {
    std::vector<std::string> names;
    for (const MonitorHeading& heading : headings) {
        if (api::equalsIgnoringCase(heading.name, wanted)) {
            return heading;
        }
        names.push_back(heading.name);
    }
    throw UsageError{
        fmt::format("there is no {} {}; use one of {}", what, api::quote(wanted), api::joined(names, ", "))};
}

void listTypes(const jms::Session& session, bool json) {
    for (const MonitorHeading& each : readClasses(session)) {
        std::string out = json ? "" : fmt::format("{} : {}\n", each.name, each.description);
        for (const MonitorHeading& type : readTypes(session, each)) {
            const NamedValues members{{"class", each.name}, {"type", type.name}, {"description", type.description}};
            out += json ? toJson(members) + '\n' : fmt::format("  {} : {}\n", type.name, type.description);
        }
        writeOut(out);
    }
}

std::vector<MonitorFeed> chooseFeeds(const jms::Session& session, const MonitorOptions& options) {
    const MonitorHeading chosen = choose(readClasses(session), options.className, "class");
    if (chosen.isOfQueues == options.queues.empty()) {
        throw UsageError{"class " + chosen.name + (chosen.isOfQueues ? " needs" : " takes no") + " --object QUEUE"};
    }
    const std::vector<MonitorHeading> types = readTypes(session, chosen);
    std::vector<MonitorFeed> feeds;
    for (std::size_t index = 0; index < (options.types.empty() ? types.size() : options.types.size()); ++index) {
        feeds.push_back(readFeed(session, chosen,
                                 options.types.empty() ? types[index] : choose(types, options.types[index], "type")));
    }
    return feeds;
}

std::string topicFor(const MonitorFeed& feed, std::string queue) {
    std::ranges::replace(queue, '/', '&');
    std::string topic = feed.topic;
    return topic.replace(topic.rfind("%s"), 2, queue);
}

std::string traceTopicFor(const jms::Session& session, const MonitorOptions& options) {
    constexpr std::size_t longestApplication = 28;
    std::string name =
        options.application.empty() ? options.tracedChannel : options.application.substr(0, longestApplication);
    std::ranges::replace(name, '/', '&');
    // The topic of any class has the queue manager's name.
    const std::string known = readClasses(session).at(0).topic;
    return fmt::format("{}/ActivityTrace/{}/{}", known.substr(0, known.rfind("/Monitor/")),
                       options.application.empty() ? "ChannelName" : "ApplName", name);
}

} // namespace

void monitor(const MonitorOptions& options) {
    if (!options.events.empty()) {
        receiveAs({.connection = options.connection,
                   .destination = options.events,
                   // A mistyped name must not drain an application's queue.
                   .selector = "JMS_IBM_Format = 'MQEVENT '",
                   .count = options.count,
                   .wait = options.wait},
                  [&options](const jms::Message& message) { return printEvent(message, options.json) + '\n'; });
        return;
    }
    const bool traces = !options.application.empty() || !options.tracedChannel.empty();
    if (options.className.empty() && !traces && (options.count || options.wait)) {
        throw UsageError{"--count and --wait need --class, --events, --application or --over-channel"};
    }
    jms::ConnectionFactory factory = options.connection.queueManagerFactory();
    // An application's factory may have a BROKERPUBQ, which would be put in front of the monitoring topics.
    factory.setProperty("BROKERPUBQ", "SYSTEM.BROKER.DEFAULT.STREAM");
    Printer printer{options};
    const jms::Connection connection = factory.createConnection();
    connection.setExceptionListener([&printer](const jms::JMSException& error) { printer.end(error.what()); });
    const jms::Session session = connection.createSession();
    connection.start();
    if (traces) {
        const std::string topic = traceTopicFor(session, options);
        connection.stop();
        printer.subscribe(session, topic,
                          [&options](const jms::Message& each) { return printCalls(each, options.json); });
    } else if (options.className.empty()) {
        listTypes(session, options.json);
        return;
    } else {
        const std::vector<MonitorFeed> feeds = chooseFeeds(session, options);
        connection.stop();
        for (const MonitorFeed& feed : feeds) {
            const auto layout = [feed, &options](const jms::Message& each) {
                return std::vector{printFigures(each, feed, options.json)};
            };
            if (options.queues.empty()) {
                printer.subscribe(session, feed.topic, layout);
            }
            for (const std::string& queue : options.queues) {
                printer.subscribe(session, topicFor(feed, queue), layout);
            }
        }
    }
    const StopSignal stop{[&printer] { printer.end(); }};
    connection.start();
    std::cerr << "listening\n";
    printer.wait();
}

} // namespace orchard::cli
