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

} // namespace

void ping(const PingOptions& options) {
    const jms::ConnectionFactory factory = options.connection.factory();
    const Clock::time_point began = Clock::now();
    for (;;) {
        try {
            const Clock::time_point attempt = Clock::now();
            const jms::Connection connection = factory.createConnection();
            const std::chrono::duration<double, std::milli> taken = Clock::now() - attempt;
            connection.close();
            std::cout << fmt::format("ready: connected in {:.1f} ms\n", taken.count());
            return;
        } catch (const jms::JMSException& error) {
            if (!isUnavailable(error) || Clock::now() - began >= options.wait.value_or(Seconds{})) {
                throw;
            }
        }
        std::this_thread::sleep_for(std::chrono::milliseconds{100});
    }
}

} // namespace orchard::cli
