#include "core/objects/system_objects.hpp"

#include "core/base/limits.hpp"

#include <algorithm>

namespace orchard::core {
namespace {

Definition baseTopic() {
    return {ObjectKind::Topic,
            baseTopicName,
            {{Attr::DESCR, "Base topic for resolving attributes"},
             {Attr::PUB, "ENABLED"},
             {Attr::SUB, "ENABLED"},
             {Attr::DURSUB, "YES"},
             {Attr::DEFPSIST, "NO"},
             {Attr::DEFPRTY, "0"},
             {Attr::DEFPRESP, "SYNC"},
             {Attr::PMSGDLV, "ALLDUR"},
             {Attr::NPMSGDLV, "ALLAVAIL"},
             {Attr::USEDLQ, "YES"},
             {Attr::PUBSCOPE, "ALL"},
             {Attr::SUBSCOPE, "ALL"},
             {Attr::MCAST, "DISABLED"},
             {Attr::CAPEXPRY, "NOLIMIT"},
             {Attr::COMMINFO, "SYSTEM.DEFAULT.COMMINFO.MULTICAST"},
             {Attr::MDURMDL, "SYSTEM.DURABLE.MODEL.QUEUE"},
             {Attr::MNDURMDL, "SYSTEM.NDURABLE.MODEL.QUEUE"}}};
}

/// It inherits nothing, so it states every value.
Definition adminTopic() {
    Definition topic = baseTopic();
    topic.name = "SYSTEM.ADMIN.TOPIC";
    topic.set(Attr::DESCR, "Root of the queue manager's own publications");
    topic.set(Attr::TOPICSTR, "$SYS/MQ");
    topic.set(Attr::PUBSCOPE, "QMGR");
    topic.set(Attr::SUBSCOPE, "QMGR");
    topic.set(Attr::WILDCARD, "BLOCK");
    return topic;
}

Definition streamTopic(const char* name, const char* topic) {
    return {ObjectKind::Topic, name, {{Attr::TOPICSTR, topic}, {Attr::WILDCARD, "BLOCK"}, {Attr::MCAST, "DISABLED"}}};
}

Definition streamQueue(const char* name) {
    return {ObjectKind::LocalQueue, name, {{Attr::DEFPSIST, "YES"}, {Attr::MSGDLVSQ, "FIFO"}}};
}

Definition eventsOf(const char* name, const std::string& subject) {
    return {ObjectKind::LocalQueue,
            name,
            {{Attr::DESCR, fmt::format("Takes {} events", subject)}, {Attr::MAXDEPTH, "3000"}}};
}

/// Lets the queue hold as many messages, and as long ones, as any can.
Definition roomy(Definition queue) {
    queue.set(Attr::MAXDEPTH, "999999999");
    queue.set(Attr::MAXMSGL, std::to_string(limits::messageLength));
    return queue;
}

Definition model(const char* name, const std::string& purpose, AttributeValues attributes = {}) {
    attributes.set(Attr::DESCR, "Model for " + purpose);
    return roomy({ObjectKind::ModelQueue, name, std::move(attributes)});
}

std::vector<Definition> makeSystemObjects() {
    using enum ObjectKind;
    return {
        {LocalQueue, "SYSTEM.DEFAULT.LOCAL.QUEUE", {}},
        {LocalQueue, commandQueueName, {{Attr::DESCR, "Takes administration commands"}}},
        roomy({LocalQueue, systemDeadLetterQueueName, {{Attr::DESCR, "A dead-letter queue for DEADQ to name"}}}),
        roomy({LocalQueue, retainedQueueName, {{Attr::DESCR, "Holds the retained publications"}}}),
        eventsOf(eventQueue::queueManager, "queue manager"),
        eventsOf(eventQueue::performance, "performance"),
        eventsOf(eventQueue::channel, "channel"),
        eventsOf(eventQueue::publishSubscribe, "publish/subscribe"),
        eventsOf(eventQueue::command, "command"),
        eventsOf(eventQueue::configuration, "configuration"),
        roomy(streamQueue("SYSTEM.BROKER.CONTROL.QUEUE")),
        roomy(streamQueue("SYSTEM.BROKER.DEFAULT.STREAM")),
        roomy(streamQueue("SYSTEM.BROKER.ADMIN.STREAM")),
        {ModelQueue, "SYSTEM.DEFAULT.MODEL.QUEUE", {{Attr::DEFSOPT, "EXCL"}}},
        model("SYSTEM.MQSC.REPLY.QUEUE", "replies to commands"),
        model("SYSTEM.JMS.TEMPQ.MODEL", "JMS temporary queues"),
        model("SYSTEM.DURABLE.MODEL.QUEUE", "managed durable subscriptions", {{Attr::DEFTYPE, "PERMDYN"}}),
        model("SYSTEM.NDURABLE.MODEL.QUEUE", "managed non-durable subscriptions", {{Attr::DEFREADA, "YES"}}),
        {AliasQueue, "SYSTEM.DEFAULT.ALIAS.QUEUE", {}},
        {RemoteQueue, "SYSTEM.DEFAULT.REMOTE.QUEUE", {}},
        model("SYSTEM.CLUSTER.TRANSMIT.MODEL.QUEUE", "the queues of cluster senders",
              {{Attr::DEFTYPE, "PERMDYN"}, {Attr::USAGE, "XMITQ"}}),
        baseTopic(),
        adminTopic(),
        {Topic, "SYSTEM.DEFAULT.TOPIC", {}},
        streamTopic("SYSTEM.BROKER.DEFAULT.STREAM", ""),
        streamTopic("SYSTEM.BROKER.DEFAULT.SUBPOINT", ""),
        streamTopic("SYSTEM.BROKER.ADMIN.STREAM", "SYSTEM.BROKER.ADMIN.STREAM"),
        {Subscription, "SYSTEM.DEFAULT.SUB", {}},
        {Channel, "SYSTEM.DEF.SVRCONN", {}},
        {Channel, "SYSTEM.DEF.SENDER", {{Attr::CHLTYPE, "SDR"}, {Attr::DISCINT, "6000"}}},
        {Channel, "SYSTEM.DEF.RECEIVER", {{Attr::CHLTYPE, "RCVR"}}},
        {Channel, "SYSTEM.DEF.CLUSSDR", {{Attr::CHLTYPE, "CLUSSDR"}, {Attr::DISCINT, "6000"}}},
        {Channel, "SYSTEM.DEF.CLUSRCVR", {{Attr::CHLTYPE, "CLUSRCVR"}, {Attr::DISCINT, "6000"}}},
        {ClientChannel, "SYSTEM.DEF.CLNTCONN", {}},
        {AuthInfo, "SYSTEM.DEFAULT.AUTHINFO.IDPWOS", {}},
        {CommInfo, "SYSTEM.DEFAULT.COMMINFO.MULTICAST", {}},
        {Listener, "SYSTEM.DEFAULT.LISTENER.TCP", {}},
        {Namelist, "SYSTEM.DEFAULT.NAMELIST", {}},
        {Namelist,
         "SYSTEM.QPUBSUB.QUEUE.NAMELIST",
         {{Attr::NAMES, "SYSTEM.BROKER.DEFAULT.STREAM,SYSTEM.BROKER.ADMIN.STREAM"}}},
        {Namelist, "SYSTEM.QPUBSUB.SUBPOINT.NAMELIST", {{Attr::NAMES, "SYSTEM.BROKER.DEFAULT.SUBPOINT"}}},
        {Service, "SYSTEM.DEFAULT.SERVICE", {}},
        {Process, "SYSTEM.DEFAULT.PROCESS", {}},
    };
}

} // namespace

const std::vector<Definition>& systemObjects() {
    // Never destroyed: an embedded queue manager may still run while the program exits.
    static const auto* const objects = new std::vector<Definition>(makeSystemObjects());
    return *objects;
}

bool isSystemObject(const Definition& definition) {
    return std::ranges::any_of(systemObjects(), [&](const Definition& shipped) {
        return shipped.kind == definition.kind && shipped.name == definition.name;
    });
}

} // namespace orchard::core
