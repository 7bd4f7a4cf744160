// Prints what a long backlog costs. It builds up for an absent subscriber beside one that keeps up, and is drained
// after the queue manager has been killed.
//
//   build/tests/bin/bench.backlog [COUNT...]

#include "site.hpp"

#include <filesystem>
#include <future>

namespace orchard::bench {
namespace {

const jms::Topic topic{"topic://t?readAheadAllowed=1"};

/// Throws unless all come, in order.
void receiveAll(const Site& site, const char* subscription) {
    const jms::JMSContext context = site.connect(jms::SessionMode::Transacted);
    const jms::MessageConsumer consumer = context.createSharedDurableConsumer(topic, subscription);
    for (int number = 1; number <= site.count; ++number) {
        const std::optional<jms::Message> message = consumer.receive(30s);
        if (!message || std::stoi(message->getBody<std::string>()) != number) {
            throw std::runtime_error(fmt::format("subscription {} has not got message {}", subscription, number));
        }
        if (number % 1000 == 0 || number == site.count) {
            context.commit();
        }
    }
}

void measure(int count) {
    Site site(count, 256);
    for (const char* subscription : {"absent", "live"}) {
        site.connect().createSharedDurableConsumer(topic, subscription);
    }
    const double fill = secondsOf([&] {
        auto live = std::async(std::launch::async, [&] { receiveAll(site, "live"); });
        site.fill(topic);
        live.get();
    });
    const long peakFilling = site.peakMebibytes();
    const std::uintmax_t onDisk = std::filesystem::file_size(site.broker.dataFolder() + "/store.db");
    site.broker.kill();
    const double restart = secondsOf([&] { site.broker.restart(); });
    const double drain = secondsOf([&] { receiveAll(site, "absent"); });
    fmt::print("| {} | {:.1f} | {:.2f} | {:.1f} | {}, {} | {} |\n", count, fill * 1e6 / count, restart,
               drain * 1e6 / count, peakFilling, site.peakMebibytes(), onDisk / count);
    std::fflush(stdout);
}

} // namespace
} // namespace orchard::bench

int main(int count, char** arguments) try {
    const std::vector<std::string> counts = count > 1 ? std::vector<std::string>(arguments + 1, arguments + count)
                                                      : std::vector<std::string>{"1000000", "10000000"};
    fmt::print("| Messages | Filling, µs each | Restart, s | Draining, µs each | Peak MiB: filling, draining | Bytes "
               "each on disk |\n"
               "|---|---|---|---|---|---|\n");
    for (const std::string& each : counts) {
        orchard::bench::measure(std::stoi(each));
    }
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
