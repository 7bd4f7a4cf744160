#include "api/operations.hpp"
#include "api/pager.hpp"
#include "facts.hpp"
#include "walks.hpp"

#include <api/text.hpp>

namespace orchard::console {
namespace {

const core::Subscription* findById(core::QueueManager& manager, std::string_view id) {
    const auto found = manager.subscriptions().all().find(id);
    return found != manager.subscriptions().all().end() ? found->second.get() : nullptr;
}

} // namespace

Json subscriptionRow(core::QueueManager& manager, const core::Subscription& subscription) {
    const core::Definition& definition = subscription.definition();
    const core::SubscriptionStatus& status = subscription.status;
    const core::Queue* queue = manager.subscriptions().queueOf(subscription);
    const SubscriptionLoad load = loadOf(manager, subscription);
    const core::Removals removed = queue != nullptr ? queue->status().rare->removed : core::Removals();
    return {{"id", definition.text(Attr::SUBID)},
            {"name", definition.name},
            {"type", definition.text(Attr::SUBTYPE)},
            {"topic", subscription.settings().topic.view()},
            {"durable", subscription.settings().durable},
            {"managed", subscription.settings().managed},
            {"queue", queue != nullptr ? queue->name() : ""},
            {"backlog", load.backlog},
            {"consumers", load.consumers},
            {"idleSeconds", load.idleSeconds},
            {"messages", status.messages},
            {"dropped", status.dropped},
            {"missed", status.missed},
            {"expired", removed[core::Removal::Expired]},
            {"setAside", removed[core::Removal::SetAside]},
            {"resting", queue != nullptr ? queue->restingCount() : 0}};
}

Json listSubscriptions(Call& call) {
    const std::string sort = call.choice("sort", {"name", "backlog", "consumers", "idle"});
    const auto weightOf = [&](const core::Subscription& subscription) -> std::int64_t {
        if (sort == "name") {
            return subscription.definition().name.empty() ? -1 : 0;
        }
        const SubscriptionLoad load = loadOf(call.manager(), subscription);
        return sort == "idle" ? load.idleSeconds
                              : static_cast<std::int64_t>(sort == "backlog" ? load.backlog : load.consumers);
    };
    Pager pager(call);
    forEachSubscription(call.engine, [&](const core::Subscription& each) {
        const core::Definition& definition = each.definition();
        if (pager.matches({definition.name, each.settings().topic.view()}) &&
            mayDisplay(call.manager(), call.principal, each)) {
            pager.offer(definition.text(Attr::SUBID), definition.name, weightOf(each));
        }
    });
    return pager.finish([&call](const std::string& id) {
        const core::Subscription* subscription = findById(call.manager(), id);
        return subscription != nullptr ? subscriptionRow(call.manager(), *subscription) : Json();
    });
}

Json showSubscription(Call& call) {
    const std::string id = call.text("id");
    return call.engine.ask([&] {
        core::QueueManager& manager = call.manager();
        const core::Subscription* subscription = findById(manager, id);
        if (subscription == nullptr) {
            throw core::Refusal(wire::Reason::NoSubscription, "there is no subscription with SUBID " + api::quote(id));
        }
        manager.authorizer().requireSubscription(call.principal, core::Right::Display, subscription->settings());
        Json row = subscriptionRow(manager, *subscription);
        row["now"] = manager.env().wallNow();
        const std::shared_ptr<core::Queue> queue = manager.queues().find(row["queue"].get<std::string>());
        row["oldestSeconds"] = queue ? core::ageOfOldest(*queue) / 1000 : 0;
        row["maySeeConnections"] = mayDisplay(manager, call.principal, core::ObjectKind::QueueManager, manager.name());
        return row;
    });
}

} // namespace orchard::console
