#pragma once

#include <common/polling.hpp>
#include <net/host.hpp>

namespace orchard::common {

/// net::reachHost, from a `localAddress` that is empty or in LOCALADDRESS's form. Throws IllegalArgumentException too.
void reachHost(const net::Address& address, const std::string& localAddress, Deadline deadline,
               const net::Greeting& greet);

/// Makes attempts 0 to `count` - 1 until one returns. If none does, the error tells of them all.
/// A refused login ends the search, and so does `abandoned` once it is true.
void tryInTurn(std::size_t count, const std::string& goal, const bool& abandoned,
               const std::function<void(std::size_t)>& attempt);

/// When to try to bring a lost connection back, and when to stop.
class Retries {
public:
    explicit Retries(const api::Settings& factory);

    /// The time of the next attempt. Pauses double, and each is cut by up to half at random, so that clients do not
    /// all return at once. The first attempt has one too, or a link that breaks as soon as it is made would get no
    /// rest.
    Deadline next();
    /// Why the connection has now failed for good, or null. Call it while `error` is being handled.
    std::exception_ptr verdict(const jms::JMSException& error, const std::string& lost) const;

private:
    std::int64_t seconds_;
    Deadline giveUp_;
    std::chrono::milliseconds pause_{20};
};

} // namespace orchard::common
