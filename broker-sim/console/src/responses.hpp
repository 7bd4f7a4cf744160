#pragma once

#include "api/call.hpp"

/// What the answers of an active queue manager and of a standby share.
namespace orchard::console {

constexpr std::string_view apiRoot = "/api/";

/// These two throw http::Error.
void requireMethod(const http::Request& request, bool mayGet, bool mayPost);
http::Response page(const http::Request& request);

http::Response jsonResponse(int status, const Json& value);
http::Response metricsResponse(std::string text);

} // namespace orchard::console
