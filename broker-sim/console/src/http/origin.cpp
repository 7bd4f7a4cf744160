#include "http/origin.hpp"

#include <api/text.hpp>

#include <fmt/core.h>

#include <QHostAddress>

#include <algorithm>

namespace orchard::console::http {
namespace {

std::string hostOf(const Request& request) try {
    return net::parseAddress(request.header("HOST")).host;
} catch (const std::invalid_argument&) {
    throw Error(BadRequest, "the request needs one Host header, with a name and perhaps a port");
}

} // namespace

void requireKnownHost(const Request& request, const std::vector<std::string>& names) {
    const std::string host = hostOf(request);
    const auto isIt = [&host](std::string_view name) { return api::equalsIgnoringCase(host, name); };
    if (QHostAddress(QString::fromStdString(host)).isNull() && !isIt("localhost") &&
        std::ranges::none_of(names, isIt)) {
        throw Error(Forbidden,
                    fmt::format("the host name {} is unknown here; add it with --http-host", api::quote(host)));
    }
}

void requireOwnOrigin(const Request& request) {
    const auto comesFrom = [&request](const std::string& scheme) {
        return api::equalsIgnoringCase(request.header("ORIGIN"), scheme + std::string(request.header("HOST")));
    };
    // A proxy in front may have taken TLS off.
    const bool isOwn =
        !request.headers.contains("ORIGIN") || comesFrom("https://") || (!request.tls && comesFrom("http://"));
    const std::string_view site = request.header("SEC-FETCH-SITE");
    const bool followsLink =
        request.method == "GET" && request.path == "/" && request.header("SEC-FETCH-MODE") == "navigate";
    if (!isOwn || !(site.empty() || site == "same-origin" || site == "none" || followsLink)) {
        throw Error(Forbidden, "requests from other origins are refused");
    }
}

} // namespace orchard::console::http
