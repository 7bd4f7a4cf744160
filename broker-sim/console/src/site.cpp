#include "site.hpp"

#include "api/operations.hpp"
#include "metrics.hpp"
#include "responses.hpp"

namespace orchard::console {
namespace {

using http::Request;
using http::Response;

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
    {"retained", Access::Reading, showRetained},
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

} // namespace

std::optional<net::TlsContext> Site::tlsContext() {
    return engine_.ask([&] { return engine_.gateway().tlsContext(); });
}

Response Site::answer(const Request& request) {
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
    return metricsResponse(gatherMetrics(engine_, principal, history_.startedAt()));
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
