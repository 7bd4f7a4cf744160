#include "client_commands.hpp"

#include <orchard/jms.hpp>
#include <wire/reason.hpp>

#include <fmt/core.h>

#include <iostream>
#include <thread>

namespace orchard::cli {
namespace {

using Clock = std::chrono::steady_clock;

/// Whether the queue manager may just be starting or stopping, so that it is worth trying again.
bool isUnavailable(const jms::JMSException& error) {
    using enum wire::Reason;
    const auto reason = static_cast<wire::Reason>(error.reason());
    return reason == HostNotAvailable || reason == QMgrNotAvailable || reason == ConnectionBroken ||
           reason == QMgrQuiescing || reason == QMgrStopping;
}

void awaitReady(const jms::ConnectionFactory& factory, Seconds wait) {
    const Clock::time_point began = Clock::now();
    for (;;) {
        try {
            const Clock::time_point attempt = Clock::now();
            const jms::Connection connection = factory.createConnection();
            const std::chrono::duration<double, std::milli> taken = Clock::now() - attempt;
            connection.close();
            std::cout << fmt::format("ready: connected in {:.1f} ms\n", taken.count()) << std::flush;
            return;
        } catch (const jms::JMSException& error) {
            if (!isUnavailable(error) || Clock::now() - began >= wait) {
                throw;
            }
        }
        std::this_thread::sleep_for(std::chrono::milliseconds{100});
    }
}

} // namespace

void ping(const PingOptions& options) {
    const jms::ConnectionFactory factory = options.connection.factory();
    // The checks connect by themselves, and give the trace if that fails.
    if (options.checkedQueue.empty() || options.wait) {
        awaitReady(factory, options.wait.value_or(Seconds{}));
    }
    if (!options.checkedQueue.empty()) {
        checkFeatures(options, factory);
    }
}

} // namespace orchard::cli
