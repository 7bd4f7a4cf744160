#pragma once

#include "core/objects/definition.hpp"

namespace orchard::core {

constexpr const char* commandQueueName = "SYSTEM.ADMIN.COMMAND.QUEUE";
constexpr const char* systemDeadLetterQueueName = "SYSTEM.DEAD.LETTER.QUEUE";
/// IBM's clients look here for a policy whenever they open a queue, and go on only if they may read it or it is absent.
constexpr const char* policyQueueName = "SYSTEM.PROTECTION.POLICY.QUEUE";
constexpr const char* retainedQueueName = "SYSTEM.RETAINED.PUB.QUEUE";
constexpr const char* baseTopicName = "SYSTEM.BASE.TOPIC";

namespace eventQueue {
constexpr const char *queueManager = "SYSTEM.ADMIN.QMGR.EVENT", *performance = "SYSTEM.ADMIN.PERFM.EVENT",
                     *channel = "SYSTEM.ADMIN.CHANNEL.EVENT", *publishSubscribe = "SYSTEM.ADMIN.PUBSUB.EVENT",
                     *command = "SYSTEM.ADMIN.COMMAND.EVENT", *configuration = "SYSTEM.ADMIN.CONFIG.EVENT";
}

/// The SYSTEM.* objects of a new queue manager, with only the attributes that differ from the built-in defaults.
const std::vector<Definition>& systemObjects();

bool isSystemObject(const Definition& definition);

} // namespace orchard::core
