#pragma once

#include "api/call.hpp"

/// What is under /api. Each runs on its connection's thread, and throws http::Error or core::Refusal.
/// types.d.ts, beside web/, has the shapes of the results.
namespace orchard::console {

Json logIn(Call& call);
Json logOut(Call& call);
Json showSession(Call& call);
Json showOverview(Call& call);

Json listTopics(Call& call);
Json showTopic(Call& call);
Json showRetained(Call& call);
Json listSubscriptions(Call& call);
Json showSubscription(Call& call);
Json listQueues(Call& call);
Json showQueue(Call& call);
Json listConnections(Call& call);
Json listChannels(Call& call);
Json showNetwork(Call& call);
Json listObjects(Call& call);

Json showSchema(Call& call);
Json completeCommand(Call& call);
Json runCommand(Call& call);
Json runScript(Call& call);

Json browseMessages(Call& call);
Json sendMessage(Call& call);
Json openTap(Call& call);
Json drainTap(Call& call);
Json closeTap(Call& call);

/// For the queue manager's thread.
Json subscriptionRow(core::QueueManager& manager, const core::Subscription& subscription);

} // namespace orchard::console
