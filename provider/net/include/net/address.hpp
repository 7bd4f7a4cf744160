#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace orchard::net {

constexpr std::uint16_t defaultPort = 1414;

struct Address {
    std::string host;
    std::uint16_t port = defaultPort;

    /// `host:port`, with brackets around an IPv6 host.
    std::string toString() const;
};

/// Takes `host`, `host(port)`, `host:port` and `[v6]:port`. Throws std::invalid_argument.
Address parseAddress(std::string_view text);
/// The same, separated by commas.
std::vector<Address> parseAddressList(std::string_view text);

} // namespace orchard::net
