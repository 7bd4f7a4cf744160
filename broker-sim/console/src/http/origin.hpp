#pragma once

#include "http/exchange.hpp"

/// Checks that stop another site's page from reaching this port through the user's browser. Both throw Error.
namespace orchard::console::http {

/// Stops DNS rebinding: another site can point its own name at this address, but not `localhost` or a number.
void requireKnownHost(const Request& request, const std::vector<std::string>& names);
/// Refuses cross-origin requests, except for following a link to the first page.
void requireOwnOrigin(const Request& request);

} // namespace orchard::console::http
