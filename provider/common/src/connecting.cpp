#include <common/connecting.hpp>

#include <api/text.hpp>
#include <common/errors.hpp>
#include <net/tls.hpp>

#include <random>
#include <system_error>

namespace orchard::common {
namespace {

constexpr std::chrono::milliseconds longestPause{5000};

struct Source {
    std::string host;
    std::int64_t lowPort = 0;
    std::int64_t highPort = 0;
};

Source parseSource(std::string_view text) {
    const std::size_t open = text.find('(');
    Source source{std::string(api::trimmed(text.substr(0, open)))};
    if (open != std::string_view::npos) {
        const auto ports = api::split(text.substr(open + 1, text.size() - open - 2), ",");
        const bool shaped = text.ends_with(')') && !ports.empty() && ports.size() <= 2;
        source.lowPort = shaped ? api::parseInteger(ports.front()).value_or(-1) : -1;
        source.highPort = shaped ? api::parseInteger(ports.back()).value_or(-1) : -1;
    }
    if (source.lowPort < 0 || source.highPort < source.lowPort || source.highPort > 65535) {
        throw jms::IllegalArgumentException("LOCALADDRESS takes host, host(port) or host(low,high), not " +
                                            api::quote(text));
    }
    if (source.host.empty()) {
        source.host = "0.0.0.0";
    }
    return source;
}

void reachFrom(const Source& source, const net::Address& address, Deadline deadline, const net::Greeting& greet) {
    for (std::int64_t port = source.lowPort;; ++port) {
        try {
            net::reachHost(address, deadline, net::Address{source.host, static_cast<std::uint16_t>(port)}, greet);
            return;
        } catch (const net::TlsError&) {
            throw;
        } catch (const net::NetworkError& error) {
            const bool taken = std::string_view(error.what()).ends_with(std::generic_category().message(EADDRINUSE));
            if (!taken || port == source.highPort) {
                throw net::NetworkError(error.what() + (", from LOCALADDRESS " + source.host));
            }
        }
    }
}

} // namespace

void reachHost(const net::Address& address, const std::string& localAddress, Deadline deadline,
               const net::Greeting& greet) {
    if (localAddress.empty()) {
        net::reachHost(address, deadline, std::nullopt, greet);
    } else {
        reachFrom(parseSource(localAddress), address, deadline, greet);
    }
}

void tryInTurn(std::size_t count, const std::string& goal, const bool& abandoned,
               const std::function<void(std::size_t)>& attempt) {
    std::vector<std::string> refusals;
    std::exception_ptr telling;
    int reason = 0;
    for (std::size_t index = 0; index < count; ++index) {
        try {
            attempt(index);
            return;
        } catch (const jms::JMSException& error) {
            const bool absent = error.reason() == static_cast<int>(Reason::HostNotAvailable);
            if (count == 1 || error.reason() == static_cast<int>(Reason::NotAuthorized) || abandoned ||
                error.reason() == 0) {
                throw;
            }
            // What a broker said tells more than that another was absent.
            if (!absent || reason == 0 || reason == static_cast<int>(Reason::QMgrNotAvailable)) {
                reason = error.reason();
                telling = std::current_exception();
            }
            refusals.emplace_back(error.what());
        }
    }
    throw jms::JMSException("no address led to " + goal + ": " + api::joined(refusals, "; "), reason, telling);
}

Retries::Retries(const api::Settings& factory)
    : seconds_{factory.number(api::Property::ClientReconnectTimeout)},
      giveUp_{seconds_ == api::unlimited ? never : Clock::now() + std::chrono::seconds{seconds_}} {}

Deadline Retries::next() {
    std::random_device random;
    const auto most = std::exchange(pause_, std::min(2 * pause_, longestPause)).count();
    const std::chrono::milliseconds pause{std::uniform_int_distribution{most / 2, most}(random)};
    return std::min(Clock::now() + pause, giveUp_);
}

std::exception_ptr Retries::verdict(const jms::JMSException& error, const std::string& lost) const {
    if (error.reason() == static_cast<int>(Reason::NotAuthorized)) { // More tries could lock an account.
        return std::current_exception();
    }
    if (error.reason() ==
        static_cast<int>(Reason::ReconnectIncompatible)) { // What it has forgotten will not come back.
        return std::current_exception();
    }
    if (Clock::now() < giveUp_) {
        return nullptr;
    }
    return failure(Reason::ReconnectFailed,
                   lost + ", and not restored within CLIENTRECONNECTTIMEOUT, " + std::to_string(seconds_) +
                       " s: " + error.what(),
                   std::current_exception());
}

} // namespace orchard::common
