#include <common/connecting.hpp>

#include <api/text.hpp>
#include <net/tls.hpp>

#include <system_error>

namespace orchard::common {
namespace {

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

} // namespace

void reachHost(const net::Address& address, const std::string& localAddress, Deadline deadline,
               const net::Greeting& greet) {
    if (localAddress.empty()) {
        return net::reachHost(address, deadline, std::nullopt, greet);
    }
    const Source source = parseSource(localAddress);
    for (std::int64_t port = source.lowPort;; ++port) {
        try {
            return net::reachHost(address, deadline, net::Address{source.host, static_cast<std::uint16_t>(port)},
                                  greet);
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

} // namespace orchard::common
