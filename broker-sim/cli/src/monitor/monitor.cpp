#include "monitor/monitor.hpp"

#include "exit.hpp"
#include "messages/receive_as.hpp"
#include "monitor/printing.hpp"
#include "stop_signal.hpp"
#include "streams.hpp"

#include <api/json.hpp>
#include <api/text.hpp>

#include <condition_variable>
#include <iostream>
#include <list>
#include <mutex>

namespace orchard::cli {
namespace {

/// Prints on the session's thread, and lets the command wait for the end.
class Printer {
public:
    explicit Printer(const MonitorOptions& options) : options_{options} {}

    /// Before the connection is started.
    void follow(const jms::Session& session, const MonitorFeed& feed, const std::string& topic) {
        Source& source = sources_.emplace_back(Source{session.createConsumer(jms::Topic{topic}), feed});
        source.consumer.setMessageListener([this, &source](jms::Message& message) { print(source, message); });
    }

    void end(std::string failure = {}) {
        const std::scoped_lock lock{mutex_};
        if (!std::exchange(ended_, true)) {
            failure_ = std::move(failure);
        }
        changed_.notify_all();
    }

    /// Throws for a failure, or if it ends short of --count.
    void wait() {
        std::unique_lock lock{mutex_};
        for (bool isQuiet = false; !ended_ && !isQuiet && !hasEnough();) {
            const auto hasNews = [this, before = printed_] { return ended_ || printed_ != before; };
            if (options_.wait) {
                isQuiet = !changed_.wait_for(lock, *options_.wait, hasNews);
            } else {
                changed_.wait(lock, hasNews);
            }
        }
        ended_ = true;
        if (!failure_.empty()) {
            throw std::runtime_error{failure_};
        }
        if (options_.count && !hasEnough()) {
            throw Exit{exitShortOfCount, "fewer than " + std::to_string(*options_.count) + " publications came"};
        }
    }

private:
    struct Source {
        jms::MessageConsumer consumer;
        MonitorFeed feed;
        std::int64_t printed = 0;
    };

    bool hasEnough() const {
        return std::ranges::all_of(sources_, [this](const Source& each) { return each.printed == options_.count; });
    }

    void print(Source& source, const jms::Message& message) try {
        const std::scoped_lock lock{mutex_};
        if (!ended_ && source.printed != options_.count) {
            writeOut(printFigures(message, source.feed, options_.json) + '\n');
            ++source.printed;
            ++printed_;
            changed_.notify_all();
        }
    } catch (const std::exception& error) {
        end(error.what());
    }

    const MonitorOptions& options_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::uint64_t printed_ = 0;
    bool ended_ = false;
    std::string failure_;
    /// Last, so that the listeners have ended before the rest goes.
    std::list<Source> sources_;
};

MonitorHeading choose(const std::vector<MonitorHeading>& headings, const std::string& wanted, const std::string& what) {
    std::vector<std::string> names;
    for (const MonitorHeading& heading : headings) {
        if (api::equalsIgnoringCase(heading.name, wanted)) {
            return heading;
        }
        names.push_back(heading.name);
    }
    throw UsageError{"there is no " + what + ' ' + api::quote(wanted) + "; use one of " + api::joined(names, ", ")};
}

void listTypes(const jms::Session& session, bool json) {
    for (const MonitorHeading& each : readClasses(session)) {
        std::string out = json ? "" : each.name + " : " + each.description + '\n';
        for (const MonitorHeading& type : readTypes(session, each)) {
            out += json ? "{\"class\":" + api::jsonString(each.name) + ",\"type\":" + api::jsonString(type.name) +
                              ",\"description\":" + api::jsonString(type.description) + "}\n"
                        : "  " + type.name + " : " + type.description + '\n';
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
    // An application's factory may put its own topic in front of every other.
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
            printer.follow(session, feed, feed.topic);
        }
        for (const std::string& queue : options.queues) {
            printer.follow(session, feed, topicFor(feed, queue));
        }
    }
    const StopSignal stop{[&printer] { printer.end(); }};
    connection.start();
    std::cerr << "listening\n";
    printer.wait();
}

} // namespace orchard::cli
