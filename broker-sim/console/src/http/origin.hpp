#pragma once

#include "http/exchange.hpp"

/// What keeps the pages of other sites from using a browser's way to this port. Both throw Error.
namespace orchard::console::http {

/// Another site can point a name of its own at this address, but it cannot be `localhost` or a number.
void requireKnownHost(const Request& request, const std::vector<std::string>& names);
/// Lets a link lead to the first page, and nothing else come from elsewhere.
void requireOwnOrigin(const Request& request);

} // namespace orchard::console::http
