#include "bench/trial.hpp"
#include "exit.hpp"

#include <api/text.hpp>

#include <fmt/core.h>

#include <iomanip>
#include <iostream>

namespace orchard::cli {
namespace {

struct Workload {
    std::string_view name;
    /// A short name that means the same, or nothing.
    std::string_view alias;
    std::string_view description;
    std::string_view unit;
    int decimals = 0;
    double (*measure)(const BenchOptions&) = nullptr;
};

template <auto measure, auto... settings>
double inTrial(const BenchOptions& options) {
    Trial trial{options};
    const BackgroundLoad background{trial};
    return measure(trial, settings...);
}

double twentyBrokers(const BenchOptions& options) {
    if (options != BenchOptions{.workload = options.workload}) {
        throw UsageError{options.workload + " starts its own brokers, and takes no options"};
    }
    return measureEmbeddedStart(20);
}

constexpr Flow fanOut(int subscribers) {
    return {.size = 128, .subscribers = subscribers, .window = 20000, .timesPublisher = true};
}

constexpr std::string_view rate = "messages received a second";

// clang-format off
constexpr Workload workloads[] = {
    {"stream-2k", "w1-2k", "non-persistent stream, 2 KiB", rate, 0, inTrial<measureFlow, Flow{.size = 2048}>},
    {"stream-128", "w1-128", "non-persistent stream, 128 bytes", rate, 0, inTrial<measureFlow, Flow{.size = 128, .window = 20000}>},
    {"fresh-2k", "", "a new text message each time, with two properties, 2 KiB", rate, 0, inTrial<measureFlow, Flow{.size = 2048, .fresh = true}>},
    {"fresh-128", "", "a new text message each time, with two properties, 128 bytes", rate, 0, inTrial<measureFlow, Flow{.size = 128, .fresh = true, .window = 20000}>},
    {"fan-out", "w2", "fan-out to 20 subscribers, 2 KiB", rate, 0, inTrial<measureFlow, Flow{.size = 2048, .subscribers = 20, .window = 500}>},
    {"persistent-by-100", "w3", "persistent to two clones, a commit every 100", rate, 0, inTrial<measureFlow, Flow{.size = 2048, .subscribers = 2, .batch = 100}>},
    {"persistent-singly", "w4-1", "persistent, each confirmed, 1 publisher", rate, 0, inTrial<measureFlow, Flow{.size = 2048, .subscribers = 2, .batch = 1}>},
    {"persistent-singly-8", "w4-8", "persistent, each confirmed, 8 publishers", rate, 0, inTrial<measureFlow, Flow{.size = 2048, .publishers = 8, .subscribers = 2, .batch = 1}>},
    {"round-trip", "w5", "request and reply, 128 bytes", "median round trip in microseconds", 1, inTrial<measureRoundTrip, std::size_t{128}>},
    {"latency", "", "10,000 new messages a second, 2 KiB", "99th percentile in microseconds", 1, inTrial<measureLatency, std::size_t{2048}, 10'000>},
    {"selectors", "w6", "1,000 selectors on one topic", rate, 0, inTrial<measureFlow, Flow{.size = 128, .selectors = 1000}>},
    {"subscribers-1", "fan-1", "1 subscriber, 128 bytes, with the publisher's CPU", rate, 0, inTrial<measureFlow, fanOut(1)>},
    {"subscribers-2", "fan-2", "2 subscribers, 128 bytes, with the publisher's CPU", rate, 0, inTrial<measureFlow, fanOut(2)>},
    {"subscribers-4", "fan-4", "4 subscribers, 128 bytes, with the publisher's CPU", rate, 0, inTrial<measureFlow, fanOut(4)>},
    {"subscribers-8", "fan-8", "8 subscribers, 128 bytes, with the publisher's CPU", rate, 0, inTrial<measureFlow, fanOut(8)>},
    {"subscribers-16", "fan-16", "16 subscribers, 128 bytes, with the publisher's CPU", rate, 0, inTrial<measureFlow, fanOut(16)>},
    {"propagation", "reach", "a subscription reaches each --peer", "median time in milliseconds", 2, inTrial<measurePropagation>},
    {"correlation-10", "pick-10", "receive by correlation id from a queue 10 deep", "median in microseconds", 1, inTrial<measureCorrelation, 10>},
    {"correlation-100k", "pick-100k", "receive by correlation id from a queue 100,000 deep", "median in microseconds", 1, inTrial<measureCorrelation, 100'000>},
    {"embedded-start", "embedded", "twenty embedded brokers side by side", "slowest start in milliseconds", 1, twentyBrokers},
};
// clang-format on

} // namespace

void bench(const BenchOptions& options) {
    std::vector<std::string> names;
    for (const Workload& workload : workloads) {
        const bool hasAlias = !workload.alias.empty();
        if (api::equalsIgnoringCase(workload.name, options.workload) ||
            (hasAlias && api::equalsIgnoringCase(workload.alias, options.workload))) {
            std::cout << std::fixed << std::setprecision(workload.decimals); // Also for what the workload prints.
            const double figure = workload.measure(options);
            std::cout << options.workload << " (" << workload.description << "), " << workload.unit << ":\n"
                      << figure << '\n';
            return;
        }
        names.push_back(hasAlias ? fmt::format("{} ({})", workload.name, workload.alias) : std::string{workload.name});
    }
    throw UsageError{"there is no workload " + api::quote(options.workload) + "; use one of " +
                     api::joined(names, ", ")};
}

std::string describeWorkloads() {
    std::string text = "Workloads:";
    for (const Workload& workload : workloads) {
        text += fmt::format("\n  {:<21}{}: {}", workload.name, workload.description, workload.unit);
    }
    return text;
}

} // namespace orchard::cli
