#pragma once

#include "commands/listing.hpp"

/// Steps for Listing::walk(). They keep their place by name, so what exists throughout is visited once, and what comes
/// or goes meanwhile may be left out.
namespace orchard::admin {

template <class... Items>
using Visit = std::function<void(Listing&, Items...)>;

/// The objects of these kinds that the command names, by name.
Listing::Step overObjects(const Job& job, std::vector<ObjectKind> kinds, Visit<const Definition&> visit);
/// The subscriptions that the command's generic name stands for, by name and then by id.
Listing::Step overSubscriptions(const Job& job, Visit<const core::Subscription&> visit);
/// The same for all, whatever the command names.
Listing::Step overAllSubscriptions(const Job& job, Visit<const core::Subscription&> visit);
/// The topics that match, parents first. Only a pattern that starts with `$SYS/MQ` sees into it.
Listing::Step overTopics(const Job& job, std::string_view pattern, Visit<core::TopicNode&, const std::string&> visit);
/// A step of `outer` may leave a walk in `inner`. That is then taken to its end before `outer` goes on.
Listing::Step nested(Listing::Step outer, std::shared_ptr<Listing::Step> inner);
/// The subscriptions that match the topic.
Listing::Step overSubscribers(const Job& job, std::string topic, Visit<const core::Subscription&> visit);

using Handles = std::span<const core::Handle* const>;
/// The sessions, in the order in which they connected. With handles, one is visited again for every few that it has.
Listing::Step overSessions(const Job& job, bool withHandles, Visit<const core::Session&, Handles> visit);

} // namespace orchard::admin
