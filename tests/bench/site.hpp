#pragma once

#include <orchard/jms.hpp>
#include <support/broker_process.hpp>

#include <fmt/core.h>

#include <fstream>
#include <functional>

namespace orchard::bench {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// A queue manager process with default settings but for its memory and console, and with deep queues A and B.
class Site {
public:
    using Prepare = std::function<void(jms::JMSProducer&)>;

    Site(int count, int mebibytes)
        : count(count), mebibytes(mebibytes), broker({"--memory", fmt::format("{}MiB", mebibytes), "--http", "0"}) {
        broker.runMqsc("DEFINE QLOCAL(A) MAXDEPTH(999999999)\nDEFINE QLOCAL(B) MAXDEPTH(999999999)\n"
                       "DEFINE QLOCAL(FAST)\nDEFINE QLOCAL(SAFE)\nALTER QMGR MAXUMSGS(999999999) MAXHANDS(999999999)");
    }

    jms::JMSContext connect(jms::SessionMode mode = jms::SessionMode::AutoAcknowledge) const {
        return broker.connectionFactory().createContext(mode);
    }

    /// Sends `count` persistent messages of 100 bytes, numbered from 1, with a commit after every thousand.
    void fill(jms::Destination destination, const Prepare& prepare = {}) const {
        destination.setProperty("PUTASYNCALLOWED", "YES");
        const jms::JMSContext context = connect(jms::SessionMode::Transacted);
        jms::JMSProducer producer = context.createProducer().setProperty("color", "blue");
        for (int number = 1; number <= count; ++number) {
            if (prepare) {
                prepare(producer);
            }
            producer.send(destination, fmt::format("{:<100}", number));
            if (number % 1000 == 0 || number == count) {
                context.commit();
            }
        }
    }

    /// The most memory that the process has had resident.
    long peakMebibytes() {
        std::ifstream status(fmt::format("/proc/{}/status", broker.process().pid()));
        for (std::string word; status >> word && word != "VmHWM:";) {
        }
        long kibibytes = 0;
        status >> kibibytes;
        return kibibytes / 1024;
    }

    const int count;
    const int mebibytes;
    const jms::Queue queue{"A"};
    test::BrokerProcess broker;
};

inline double secondsOf(const std::function<void()>& operation) {
    const Clock::time_point start = Clock::now();
    operation();
    return std::chrono::duration<double>(Clock::now() - start).count();
}

} // namespace orchard::bench
