// Logging in and out, and the overview page.

#include "api/operations.hpp"
#include "history.hpp"
#include "logins.hpp"

#include <api/version.hpp>

namespace orchard::console {

Json logIn(Call& call) {
    return {{"token", call.logins.logIn(call.request, {call.text("user"), call.text("password")})}};
}

Json logOut(Call& call) {
    call.logins.logOut(call.request);
    return Json::object();
}

Json showSession(Call& call) {
    return {{"queueManager", call.engine.ask([&] { return call.manager().name(); })},
            {"version", orchard::api::version()},
            {"isInDatabase", call.engine.gateway().isInDatabase()},
            {"user", call.principal.user},
            {"isUnrestricted", call.principal.isUnrestricted}};
}

Json showOverview(Call& call) {
    const core::Millis since = call.number("since", 0, INT64_MAX);
    Json overview;
    std::vector<History::Sample> samples;
    call.engine.run([&] {
        call.authorizeDisplayOfManager();
        const core::Environment& env = call.manager().env();
        overview = {{"now", env.wallNow()},
                    {"startedAt", env.clock.wallTime(call.history.startedAt())},
                    {"connections", call.manager().sessions().size()},
                    {"subscriptions", call.manager().subscriptions().all().size()},
                    {"shortage", call.manager().router().shortage().describe(call.principal.isUnrestricted)},
                    {"isDiskNearlyFull", call.manager().isDiskNearlyFull()}};
        for (History::Sample sample : call.history.samples()) {
            sample.time = env.clock.wallTime(sample.time);
            if (sample.time > since) {
                samples.push_back(sample);
            }
        }
    });
    Json& rows = overview["samples"] = Json::array();
    for (const History::Sample& sample : samples) {
        rows.push_back({{"time", sample.time},
                        {"puts", sample.puts},
                        {"publications", sample.publications},
                        {"copies", sample.copies},
                        {"gets", sample.gets},
                        {"depth", sample.depth}});
    }
    return overview;
}

} // namespace orchard::console
