#include "site.hpp"

#include "api/operations.hpp"
#include "assets.hpp"
#include "metrics.hpp"

#include <QHostAddress>

namespace orchard::console {
namespace {

using http::Request;
using http::Response;

constexpr std::string_view apiRoot = "/api/";

enum class Access {
    Login,   ///< needs no login
    Session, ///< needs no more than the authority to connect
    Reading,
    Changing,
};

struct Operation {
    std::string_view name;
    Access access;
    Json (*run)(Call&);
};

constexpr Operation operations[] = {
    {"login", Access::Login, logIn},
    {"logout", Access::Login, logOut},
    {"session", Access::Session, showSession},
    {"schema", Access::Session, showSchema},
    {"overview", Access::Reading, showOverview},
    {"topics", Access::Reading, listTopics},
    {"topic", Access::Reading, showTopic},
    {"subscriptions", Access::Reading, listSubscriptions},
    {"subscription", Access::Reading, showSubscription},
    {"queues", Access::Reading, listQueues},
    {"queue", Access::Reading, showQueue},
    {"messages", Access::Reading, browseMessages},
    {"connections", Access::Reading, listConnections},
    {"channels", Access::Reading, listChannels},
    {"network", Access::Reading, showNetwork},
    {"objects", Access::Reading, listObjects},
    {"completions", Access::Reading, completeCommand},
    {"command", Access::Changing, runCommand},
    {"script", Access::Changing, runScript},
    {"publish", Access::Changing, sendMessage},
    {"subscribe", Access::Changing, openTap},
    {"receive", Access::Changing, drainTap},
    {"unsubscribe", Access::Changing, closeTap},
};

constexpr std::pair<std::string_view, const char*> mediaTypes[] = {{".html", "text/html; charset=utf-8"},
                                                                   {".css", "text/css; charset=utf-8"},
                                                                   {".js", "text/javascript; charset=utf-8"},
                                                                   {".svg", "image/svg+xml"}};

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

void requireMethod(const Request& request, bool mayGet, bool mayPost) {
    const bool gets = request.method == "GET" || request.method == "HEAD";
    if (!(gets ? mayGet : mayPost && request.method == "POST")) {
        throw http::Error(http::MethodNotAllowed, !mayPost ? "GET" : mayGet ? "GET, POST" : "POST");
    }
}

Response page(const Request& request) {
    const std::string_view path = request.path == "/" ? std::string_view("/index.html") : request.path;
    const auto asset = std::ranges::find(assets(), path, &Asset::path);
    if (asset == assets().end()) {
        throw http::Error(http::NotFound, "there is no such page");
    }
    const auto* type = std::ranges::find_if(mediaTypes, [&](const auto& each) { return path.ends_with(each.first); });
    const std::string tag = fmt::format("W/\"{}\"", asset->digest);
    const bool isCached = request.header("IF-NONE-MATCH") == tag;
    return {isCached ? http::NotModified : http::Ok,
            type->second,
            std::string(isCached ? "" : asset->bytes),
            {{"ETag", tag}, {"Cache-Control", "no-cache"}}};
}

Response jsonResponse(int status, const Json& value) {
    // What clients have supplied need not be UTF-8.
    return {status, "application/json", value.dump(-1, ' ', false, Json::error_handler_t::replace)};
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

Response Site::answer(const Request& request) {
    Response response;
    try {
        response = route(request);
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

std::optional<net::TlsContext> Site::tlsContext() {
    return engine_.ask([&] { return engine_.gateway().tlsContext(); });
}

Response Site::route(const Request& request) {
    requireKnownHost(request, hostNames_);
    requireOwnOrigin(request);
    if (request.path.starts_with(apiRoot)) {
        return callApi(request);
    }
    requireMethod(request, true, false);
    if (request.path == "/healthz") {
        const EngineCalls::Health health = engine_.health(std::chrono::seconds(10));
        if (!health.problem.empty()) {
            throw http::Error(http::Unavailable, health.problem);
        }
        // A warning is no failure, because a restart by whoever probes would not help.
        return {.body = (health.warning.empty() ? "ok" : health.warning) + '\n'};
    }
    logins_.requireOpenTo(request);
    return request.path == "/metrics" ? metrics(request) : page(request);
}

Response Site::metrics(const Request& request) {
    const core::Principal principal = logins_.identify(request);
    const std::scoped_lock lock(scraping_);
    return {.type = "text/plain; version=0.0.4; charset=utf-8",
            .body = gatherMetrics(engine_, principal, history_.startedAt())};
}

Response Site::callApi(const Request& request) {
    const std::string_view name = std::string_view(request.path).substr(apiRoot.size());
    const Operation* operation = std::ranges::find(operations, name, &Operation::name);
    if (operation == std::end(operations)) {
        throw http::Error(http::NotFound, "there is no operation " + api::quote(name));
    }
    const Access access = operation->access;
    requireMethod(request, access == Access::Session || access == Access::Reading, true);
    logins_.requireOpenTo(request);
    Call call{engine_, logins_, taps_, history_, request, argumentsOf(request), {}};
    if (access != Access::Login) {
        call.principal = logins_.identify(request);
    }
    if (access == Access::Reading || access == Access::Changing) {
        // The console needs the same authority as MQSC does.
        engine_.run([&] { call.authorize(core::Right::Put, core::ObjectKind::LocalQueue, core::commandQueueName); });
    }
    const Json result = operation->run(call);
    // No change is reported, and no message shown, that a crash could still undo.
    engine_.awaitSync();
    return jsonResponse(http::Ok, result);
}

} // namespace orchard::console
