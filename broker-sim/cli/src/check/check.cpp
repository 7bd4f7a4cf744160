// `orchard ping --check`
#include "check/features.hpp"
#include "client_commands.hpp"
#include "exit.hpp"
#include "stop_signal.hpp"
#include "streams.hpp"

#include <admin/reply.hpp>
#include <api/descriptor.hpp>

#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include <sys/mman.h>
#include <unistd.h>

namespace orchard::cli {
namespace {

/// A file in memory, for TRACEFILE.
class TraceFile {
public:
    std::string path() const { return fmt::format("/proc/self/fd/{}", file_.get()); }

    /// Without the bytes, there is one line for each segment.
    std::string text(bool withBytes) const {
        std::string text;
        std::ifstream input{path()};
        for (std::string line; std::getline(input, line);) {
            text += withBytes || !line.starts_with(' ') ? line + '\n' : "";
        }
        return text;
    }

private:
    const api::Descriptor file_{memfd_create("trace", MFD_CLOEXEC)};
};

/// Empty if it succeeds.
std::string failureOf(const auto& action) try {
    action();
    return {};
} catch (const std::exception& error) {
    return admin::printable(error.what());
}

class CheckRun {
public:
    explicit CheckRun(const PingOptions& options, jms::ConnectionFactory factory)
        : factory_{std::move(factory)}, queue_{options.connection.queue(options.checkedQueue)} {
        if (options.checkedTopic.empty()) {
            return;
        }
        const jms::Destination topic =
            options.connection.directory.empty() && options.checkedTopic.find("://") == std::string::npos
                ? jms::Topic{options.checkedTopic}
                : options.connection.destination(options.checkedTopic);
        if (!topic.is<jms::Topic>()) {
            throw UsageError{"--topic needs a topic, and " + topic.toString() + " is a queue"};
        }
        topic_ = topic.as<jms::Topic>();
    }

    void run() {
        check({"connect and open the queue", [](Probe& probe) {
                   probe.consumer(probe.session());
                   writeOut(fmt::format("{:<26} {}\n", "provider",
                                        probe.lastConnection().getMetaData().getJMSProviderName()));
               }});
        if (failures_ == 0) {
            for (const Feature& feature : queueFeatures()) {
                check(feature);
            }
            for (const Feature& feature : topicFeatures()) {
                topic_ ? check(feature) : printRow(feature, "not checked: give --topic");
            }
        }
        writeOut("\nThe trace has no login and no message. It shows the bytes only of what failed.\n" + trace_);
        if (failures_ > 0 || stop_.requested()) {
            throw Exit{exitFailure, stop_.requested() ? "the checks were interrupted"
                                                      : fmt::format("checks that failed: {}", failures_)};
        }
    }

private:
    static void printRow(const Feature& feature, const std::string& outcome) {
        writeOut(fmt::format("{:<26} {}\n", feature.name, outcome));
    }

    void check(const Feature& feature) {
        if (stop_.requested()) {
            return;
        }
        const TraceFile trace;
        jms::ConnectionFactory factory = factory_;
        factory.setProperty("TRACEFILE", trace.path());
        Probe probe{factory, queue_, topic_};
        std::string failure = failureOf([&] { feature.check(probe); });
        trace_ += fmt::format("\n== {}\n{}", feature.name, trace.text(!failure.empty()));
        if (const std::string mess = failureOf([&] { probe.cleanUp(); }); !mess.empty() && mess != failure) {
            failure += (failure.empty() ? "cleaning up: " : "; and in cleaning up: ") + mess;
            trace_ += fmt::format("\n== {}, with the cleaning up\n{}", feature.name, trace.text(true));
        }
        failures_ += failure.empty() ? 0 : 1;
        printRow(feature, failure.empty() ? "ok" : "FAILED: " + failure);
    }

    /// A signal ends the run once the check in hand has cleaned up.
    const StopSignal stop_;
    const jms::ConnectionFactory factory_;
    const jms::Queue queue_;
    std::optional<jms::Topic> topic_;
    std::string trace_;
    int failures_ = 0;
};

} // namespace

void checkFeatures(const PingOptions& options, const jms::ConnectionFactory& factory) {
    CheckRun{options, factory}.run();
}

} // namespace orchard::cli
