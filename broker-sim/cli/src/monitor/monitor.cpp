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
    explicit Printer(const MonitorOptions& options) : options_{options} {}

    /// Call it before the connection is started.
    void subscribe(const jms::Session& session, const MonitorFeed& feed, const std::string& topic) {
        state_.lock()->counts.push_back(0);
        const auto listener = [this, feed, index = consumers_.size()](jms::Message& message) {
            print(index, feed, message);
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

    void print(std::size_t index, const MonitorFeed& feed, const jms::Message& message) try {
        if (const auto state = state_.lock(); !state->ended && state->counts[index] != options_.count) {
            writeOut(printFigures(message, feed, options_.json) + '\n');
            ++state->counts[index];
            ++state->total;
            changed_.notify_all();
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

} // namespace

void monitor(const MonitorOptions& options) {
    if (!options.events.empty()) {
        receiveAs({.connection = options.connection,
                   .destination = options.events,
                   .count = options.count,
                   .wait = options.wait},
                  [&options](const jms::Message& message) { return printEvent(message, options.json) + '\n'; });
        return;
    }
    if (options.className.empty() && (options.count || options.wait)) {
        throw UsageError{"--count and --wait need --class or --events"};
    }
    jms::ConnectionFactory factory = options.connection.queueManagerFactory();
    // An application's factory may have a BROKERPUBQ, which would be put in front of the monitoring topics.
    factory.setProperty("BROKERPUBQ", "SYSTEM.BROKER.DEFAULT.STREAM");
    Printer printer{options};
    const jms::Connection connection = factory.createConnection();
    connection.setExceptionListener([&printer](const jms::JMSException& error) { printer.end(error.what()); });
    const jms::Session session = connection.createSession();
    connection.start();
    if (options.className.empty()) {
        listTypes(session, options.json);
        return;
    }
    const std::vector<MonitorFeed> feeds = chooseFeeds(session, options);
    connection.stop();
    for (const MonitorFeed& feed : feeds) {
        if (options.queues.empty()) {
            printer.subscribe(session, feed, feed.topic);
        }
        for (const std::string& queue : options.queues) {
            printer.subscribe(session, feed, topicFor(feed, queue));
        }
    }
    const StopSignal stop{[&printer] { printer.end(); }};
    connection.start();
    std::cerr << "listening\n";
    printer.wait();
}

} // namespace orchard::cli
