#include "net/address.hpp"

#include <api/text.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

namespace orchard::net {

using api::trimmed;

std::string Address::toString() const {
    return fmt::format("{}:{}", host.find(':') == std::string::npos ? host : "[" + host + "]", port);
}

Address parseAddress(std::string_view text) {
    text = trimmed(text);
    std::string_view host = text;
    std::string_view port = "1414";
    const std::size_t colon = text.rfind(':');
    if (const std::size_t open = text.find('('); open != std::string_view::npos && text.ends_with(')')) {
        host = trimmed(text.substr(0, open));
        port = trimmed(text.substr(open + 1, text.size() - open - 2));
    } else if (colon != std::string_view::npos && (text.find(':') == colon || text[colon - 1] == ']')) {
        host = text.substr(0, colon);
        port = text.substr(colon + 1);
    }
    if (host.starts_with('[') && host.ends_with(']')) {
        host = host.substr(1, host.size() - 2);
    }
    Address address{std::string(host), 0};
    const char* end = port.data() + port.size();
    if (std::from_chars(port.data(), end, address.port).ptr != end || address.port == 0 || host.empty() ||
        host.find_first_of("()[] ") != std::string_view::npos) {
        throw std::invalid_argument(
            fmt::format("'{}' is not an address: write host(port) or host:port, with a port from 1 to 65535", text));
    }
    return address;
}

std::vector<Address> parseAddressList(std::string_view text) {
    std::vector<Address> addresses;
    do {
        const std::string_view item = text.substr(0, text.find(','));
        addresses.push_back(parseAddress(item));
        text.remove_prefix(std::min(text.size(), item.size() + 1));
    } while (!trimmed(text).empty());
    return addresses;
}

} // namespace orchard::net
