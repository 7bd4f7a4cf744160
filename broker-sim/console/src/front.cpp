#include "front.hpp"

#include "metrics.hpp"
#include "responses.hpp"

#include <QHostAddress>

namespace orchard::console {
namespace {

using http::Request;
using http::Response;

/// These forbid turning strings into markup, loading from other sites, and framing the console.
const http::Fields securityHeaders{
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
     "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "no-store"}};

std::string hostOf(const Request& request) try {
    return net::parseAddress(request.header("HOST")).host;
} catch (const std::invalid_argument&) {
    throw http::Error(http::BadRequest, "the request needs one Host header, with a name and perhaps a port");
}

/// Stops DNS rebinding: another site can point its own name at this address, but not `localhost` or a number.
void requireKnownHost(const Request& request, const std::vector<std::string>& names) {
    const std::string host = hostOf(request);
    const auto isIt = [&host](std::string_view name) { return api::equalsIgnoringCase(host, name); };
    if (QHostAddress(QString::fromStdString(host)).isNull() && !isIt("localhost") &&
        std::ranges::none_of(names, isIt)) {
        throw http::Error(http::Forbidden,
                          fmt::format("the host name {} is unknown here; add it with --http-host", api::quote(host)));
    }
}

/// Keeps another site's page from reaching this port through the user's browser. It may link to the first page.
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
        throw http::Error(http::Forbidden, "requests from other origins are refused");
    }
}

Response failure(const Request& request, http::Status status, std::string text, wire::Reason reason = {}) {
    const bool isApi = request.path.starts_with(apiRoot);
    http::Fields headers;
    if (status == http::MethodNotAllowed) {
        headers["Allow"] = text;
        text = "this path takes " + text;
    } else if (status == http::Unauthorized) {
        // Basic would make a browser put its own dialog over the console's.
        headers["WWW-Authenticate"] = isApi ? "Bearer" : R"(Basic realm="Orchard", charset="UTF-8")";
    }
    if (reason != wire::Reason::None) {
        text += fmt::format(" ({})", wire::describe(reason));
    }
    Response response = isApi ? jsonResponse(status, {{"error", text}, {"reason", static_cast<int>(reason)}})
                              : Response{.status = status, .body = text + '\n'};
    response.headers = std::move(headers);
    return response;
}

http::Status statusOf(wire::Reason reason) {
    using enum wire::Reason;
    if (reason == UnknownObjectName || reason == NoSubscription || reason == TopicStringNotFound) {
        return http::NotFound;
    }
    return reason == NotAuthorized ? http::Forbidden : http::Conflict;
}

} // namespace

/// Keeps the site from being withdrawn.
class Front::Visit {
public:
    explicit Visit(Front& front) : front_(front) {
        const auto shown = front_.shown_.lock();
        site = shown->site;
        shown->visits += site != nullptr ? 1 : 0;
    }
    Visit(const Visit&) = delete;
    ~Visit() {
        if (site != nullptr) {
            --front_.shown_.lock()->visits;
            front_.visitEnded_.notify_all();
        }
    }

    /// Null on a standby.
    Site* site;

private:
    Front& front_;
};

void Front::show(Site& site) {
    shown_.lock()->site = &site;
}

void Front::withdraw() {
    auto shown = shown_.lock();
    shown->site = nullptr;
    visitEnded_.wait(shown, [&shown] { return shown->visits == 0; });
}

Response Front::answer(const Request& request) {
    Response response;
    try {
        requireKnownHost(request, hostNames_);
        requireOwnOrigin(request);
        const Visit visit(*this);
        response = visit.site != nullptr ? visit.site->answer(request) : answerAsStandby(request);
    } catch (const http::Error& error) {
        response = failure(request, error.status(), error.what());
    } catch (const core::Refusal& refusal) {
        response = failure(request, statusOf(refusal.reason()), refusal.what(), refusal.reason());
    } catch (const std::exception& error) {
        response = failure(request, http::InternalError, error.what());
    }
    response.headers.insert(securityHeaders.begin(), securityHeaders.end());
    return response;
}

std::optional<net::TlsContext> Front::tlsContext() {
    const Visit visit(*this);
    return visit.site != nullptr ? visit.site->tlsContext() : std::nullopt;
}

/// A standby has not read the users and rules, so it shows nothing that needs a login.
Response Front::answerAsStandby(const Request& request) const {
    if (!canStandBy_) {
        throw http::Error(http::Unavailable, "the queue manager has stopped");
    }
    if (request.path == "/healthz") {
        requireMethod(request, true, false);
        return {.status = request.query.contains("standbyok") ? http::Ok : http::Unavailable, .body = "standby\n"};
    }
    if (!net::isLoopback(request.peer) && !isInsecure_) {
        throw http::Error(http::Forbidden, "beyond loopback a standby serves only /healthz, unless it has --insecure");
    }
    if (request.path.starts_with(apiRoot)) {
        throw http::Error(http::Unavailable,
                          fmt::format("this is a standby of queue manager {}; use the active one's console", name_));
    }
    requireMethod(request, true, false);
    return request.path == "/metrics" ? metricsResponse(standbyMetrics()) : page(request);
}

} // namespace orchard::console
