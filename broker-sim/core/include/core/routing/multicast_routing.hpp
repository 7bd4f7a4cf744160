#pragma once

#include "core/messages/put.hpp"
#include "core/topics/multicast.hpp"

namespace orchard::core {

/// Applies a multicast topic's rules to an ordinary publication. It throws Refusal for one that the topic does not
/// take, and removes from `chosen` the subscriptions that receive it by multicast. True if the bridge is to get a copy.
bool routeByMulticast(Bridge* bridge, const TopicNode& node, const TopicSettings& settings, std::string_view topic,
                      const Put& put, std::vector<Subscription*>& chosen);
void stageForBridge(Bridge& bridge, UnitOfWork& work, const TopicNode& node, const TopicSettings& settings,
                    const Entry& published, const Put& put);

} // namespace orchard::core
