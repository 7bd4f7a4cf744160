// Prints the worst round trip of a quiet client while another client does something heavy on an unrelated queue.
//
//   build/tests/bin/bench.pauses [COUNT [OPERATION...]]

#include <orchard/jms.hpp>
#include <support/broker_process.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <future>

namespace {

namespace jms = orchard::jms;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Millis = std::chrono::duration<double, std::milli>;

/// A queue manager with default settings, and deep queues A and B.
class Site {
public:
    explicit Site(int count) : count(count) {
        broker.runMqsc("DEFINE QLOCAL(A) MAXDEPTH(999999999)\nDEFINE QLOCAL(B) MAXDEPTH(999999999)\n"
                       "DEFINE QLOCAL(FAST)\nDEFINE QLOCAL(SAFE)\nALTER QMGR MAXUMSGS(999999999)");
    }

    jms::JMSContext connect(jms::SessionMode mode = jms::SessionMode::AutoAcknowledge) const {
        return broker.connectionFactory().createContext(mode);
    }

    /// Sends persistent messages of 100 bytes, which all expire at `expiry` if that is given.
    void fill(jms::Destination destination, std::optional<Clock::time_point> expiry = {}) const {
        destination.setProperty("PUTASYNCALLOWED", "YES");
        const jms::JMSContext context = connect(jms::SessionMode::Transacted);
        jms::JMSProducer producer = context.createProducer().setProperty("color", "blue");
        for (int number = 1; number <= count; ++number) {
            if (expiry) {
                producer.setTimeToLive(std::chrono::ceil<std::chrono::milliseconds>(*expiry - Clock::now()));
            }
            producer.send(destination, std::string(100, 'x'));
            if (number % 1000 == 0 || number == count) {
                context.commit();
            }
        }
    }

    /// Times the operation, and goes on watching until the queue manager has finished what it does in the background.
    void measure(std::string_view name, const std::function<void()>& operation) {
        std::atomic<bool> isOver = false;
        auto fast =
            std::async(std::launch::async, [&] { return worstTrip("FAST", jms::DeliveryMode::NonPersistent, isOver); });
        auto safe =
            std::async(std::launch::async, [&] { return worstTrip("SAFE", jms::DeliveryMode::Persistent, isOver); });
        std::this_thread::sleep_for(200ms);
        const Clock::time_point start = Clock::now();
        std::string outcome;
        try {
            operation();
            outcome = fmt::format("{:.0f}", Millis(Clock::now() - start).count());
        } catch (const std::exception&) {
            outcome = "refused";
        }
        std::this_thread::sleep_for(1s + count * 8us);
        isOver = true;
        fmt::print("| {} | {} | {} | {:.0f} | {:.0f} | {} |\n", name, count, outcome, fast.get().count(),
                   safe.get().count(), peakMebibytes());
        std::fflush(stdout);
    }

    const int count;
    const jms::Queue queue{"A"};
    orchard::test::BrokerProcess broker;

private:
    Millis worstTrip(const char* name, jms::DeliveryMode mode, const std::atomic<bool>& isOver) const {
        const jms::JMSContext context = connect();
        const jms::Queue quiet{name};
        const jms::MessageConsumer consumer = context.createConsumer(quiet);
        jms::JMSProducer producer = context.createProducer().setDeliveryMode(mode);
        Millis worst{};
        for (; !isOver; std::this_thread::sleep_for(2ms)) {
            const Clock::time_point start = Clock::now();
            producer.send(quiet, "ping");
            consumer.receive();
            worst = std::max<Millis>(worst, Clock::now() - start);
        }
        return worst;
    }

    long peakMebibytes() {
        std::ifstream status(fmt::format("/proc/{}/status", broker.process().pid()));
        for (std::string word; status >> word && word != "VmHWM:";) {
        }
        long kibibytes = 0;
        status >> kibibytes;
        return kibibytes / 1024;
    }
};

void selector(Site& site) {
    site.fill(site.queue);
    const jms::JMSContext context = site.connect();
    const jms::MessageConsumer consumer = context.createConsumer(site.queue, "color = 'red'");
    site.measure("A selector's first scan", [&] { consumer.receiveNoWait(); });
    site.measure("20 puts of a higher priority in front of it", [&] {
        for (int number = 0; number < 20; ++number) {
            context.createProducer().setPriority(9).send(site.queue, "urgent");
            consumer.receiveNoWait();
        }
    });
}

void clear(Site& site) {
    site.fill(site.queue);
    site.measure("CLEAR QLOCAL", [&] { site.broker.runMqsc("CLEAR QLOCAL(A)"); });
}

void deleteSubscription(Site& site) {
    site.connect().createSharedDurableConsumer(jms::Topic{"t"}, "S");
    site.fill(jms::Topic{"t"});
    site.measure("Deleting a subscription", [&] { site.connect().unsubscribe("S"); });
}

void expiry(Site& site) {
    const Clock::time_point time = Clock::now() + 2s + site.count * 20us;
    site.fill(site.queue, time);
    std::this_thread::sleep_until(time - 1s);
    site.measure("All expire at once", [&] { std::this_thread::sleep_until(time); });
}

void move(Site& site) {
    site.fill(site.queue);
    site.measure("MOVE QLOCAL", [&] { site.broker.runMqsc("MOVE QLOCAL(A) TOQLOCAL(B)"); });
}

void commit(Site& site) {
    jms::Queue target = site.queue;
    target.setProperty("PUTASYNCALLOWED", "YES");
    const jms::JMSContext context = site.connect(jms::SessionMode::Transacted);
    for (int number = 0; number < site.count; ++number) {
        context.createProducer().send(target, "x");
    }
    site.measure("One commit", [&] { context.commit(); });
}

void topics(Site& site) {
    const jms::JMSContext context = site.connect();
    for (int number = 0; number < site.count; ++number) {
        context.createProducer()
            .setDeliveryMode(jms::DeliveryMode::NonPersistent)
            .send(jms::Topic{fmt::format("t/{}/{}", number % 100, number)}, "x");
    }
    site.measure("DISPLAY TPSTATUS('#')", [&] { site.broker.runMqsc("DISPLAY TPSTATUS('#')"); });
}

} // namespace

int main(int count, char** arguments) try {
    const std::vector<std::string> words(arguments + 1, arguments + count);
    // The default budget has no room to move or commit the whole count.
    const std::tuple<std::string, void (*)(Site&), int> operations[] = {
        {"selector", selector, 1}, {"clear", clear, 1}, {"delete", deleteSubscription, 1},
        {"expiry", expiry, 1},     {"move", move, 4},   {"commit", commit, 4},
        {"topics", topics, 8}};
    fmt::print(
        "| Operation | Messages or topics | Takes, ms | Pause, non-persistent | Pause, persistent | Peak memory, MiB "
        "|\n|---|---|---|---|---|---|\n");
    for (const auto& [name, run, divisor] : operations) {
        if (words.size() < 2 || std::ranges::count(words, name) > 0) {
            Site site((words.empty() ? 800'000 : std::stoi(words.front())) / divisor);
            run(site);
        }
    }
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
