#include "core/definition.hpp"
#include "core/events.hpp"
#include "core/limits.hpp"

namespace orchard::core {
namespace {

using enum ObjectKind;

Definition baseTopic() {
    return {Topic,
            "SYSTEM.BASE.TOPIC",
            {{"DESCR", "Base topic for resolving attributes"},
             {"PUB", "ENABLED"},
             {"SUB", "ENABLED"},
             {"DURSUB", "YES"},
             {"DEFPSIST", "NO"},
             {"DEFPRTY", "0"},
             {"DEFPRESP", "SYNC"},
             {"PMSGDLV", "ALLDUR"},
             {"NPMSGDLV", "ALLAVAIL"},
             {"USEDLQ", "YES"},
             {"PUBSCOPE", "ALL"},
             {"SUBSCOPE", "ALL"},
             {"MCAST", "DISABLED"},
             {"COMMINFO", "SYSTEM.DEFAULT.COMMINFO.MULTICAST"},
             {"MDURMDL", "SYSTEM.DURABLE.MODEL.QUEUE"},
             {"MNDURMDL", "SYSTEM.NDURABLE.MODEL.QUEUE"}}};
}

/// It inherits nothing, so it states every value.
Definition adminTopic() {
    Definition topic = baseTopic();
    topic.name = "SYSTEM.ADMIN.TOPIC";
    topic.attributes["DESCR"] = "Root of the queue manager's own publications";
    topic.attributes["TOPICSTR"] = "$SYS/MQ";
    topic.attributes["PUBSCOPE"] = "QMGR";
    topic.attributes["SUBSCOPE"] = "QMGR";
    topic.attributes["WILDCARD"] = "BLOCK";
    return topic;
}

Definition streamTopic(const char* name, const char* topic) {
    return {Topic, name, {{"TOPICSTR", topic}, {"WILDCARD", "BLOCK"}, {"MCAST", "DISABLED"}}};
}

Definition streamQueue(const char* name) {
    return {LocalQueue, name, {{"DEFPSIST", "YES"}, {"MSGDLVSQ", "FIFO"}}};
}

Definition eventsOf(const char* name, const std::string& subject) {
    return {LocalQueue, name, {{"DESCR", "Takes " + subject + " events"}, {"MAXDEPTH", "3000"}}};
}

/// Lets the queue hold as many messages, and as long ones, as any can.
Definition roomy(Definition queue) {
    queue.attributes["MAXDEPTH"] = "999999999";
    queue.attributes["MAXMSGL"] = std::to_string(limits::messageLength);
    return queue;
}

std::vector<Definition> makeSystemObjects() {
    return {
        {LocalQueue, "SYSTEM.DEFAULT.LOCAL.QUEUE", {}},
        {LocalQueue, "SYSTEM.ADMIN.COMMAND.QUEUE", {{"DESCR", "Takes administration commands"}}},
        roomy({LocalQueue, "SYSTEM.DEAD.LETTER.QUEUE", {{"DESCR", "A dead-letter queue for DEADQ to name"}}}),
        roomy({LocalQueue, "SYSTEM.RETAINED.PUB.QUEUE", {{"DESCR", "Holds the retained publications"}}}),
        eventsOf(eventQueue::queueManager, "queue manager"),
        eventsOf(eventQueue::performance, "performance"),
        eventsOf(eventQueue::channel, "channel"),
        eventsOf(eventQueue::publishSubscribe, "publish/subscribe"),
        eventsOf(eventQueue::command, "command"),
        roomy(streamQueue("SYSTEM.BROKER.CONTROL.QUEUE")),
        roomy(streamQueue("SYSTEM.BROKER.DEFAULT.STREAM")),
        roomy(streamQueue("SYSTEM.BROKER.ADMIN.STREAM")),
        {ModelQueue, "SYSTEM.DEFAULT.MODEL.QUEUE", {{"DEFSOPT", "EXCL"}}},
        roomy({ModelQueue, "SYSTEM.MQSC.REPLY.QUEUE", {{"DESCR", "Model for replies to commands"}}}),
        roomy({ModelQueue, "SYSTEM.JMS.TEMPQ.MODEL", {{"DESCR", "Model for JMS temporary queues"}}}),
        roomy({ModelQueue,
               "SYSTEM.DURABLE.MODEL.QUEUE",
               {{"DESCR", "Model for managed durable subscriptions"}, {"DEFTYPE", "PERMDYN"}}}),
        roomy({ModelQueue,
               "SYSTEM.NDURABLE.MODEL.QUEUE",
               {{"DESCR", "Model for managed non-durable subscriptions"}, {"DEFREADA", "YES"}}}),
        {AliasQueue, "SYSTEM.DEFAULT.ALIAS.QUEUE", {}},
        {RemoteQueue, "SYSTEM.DEFAULT.REMOTE.QUEUE", {}},
        roomy({ModelQueue,
               "SYSTEM.CLUSTER.TRANSMIT.MODEL.QUEUE",
               {{"DESCR", "Model for the queues of cluster senders"}, {"DEFTYPE", "PERMDYN"}, {"USAGE", "XMITQ"}}}),
        baseTopic(),
        adminTopic(),
        {Topic, "SYSTEM.DEFAULT.TOPIC", {}},
        streamTopic("SYSTEM.BROKER.DEFAULT.STREAM", ""),
        streamTopic("SYSTEM.BROKER.DEFAULT.SUBPOINT", ""),
        streamTopic("SYSTEM.BROKER.ADMIN.STREAM", "SYSTEM.BROKER.ADMIN.STREAM"),
        {Subscription, "SYSTEM.DEFAULT.SUB", {}},
        {Channel, "SYSTEM.DEF.SVRCONN", {}},
        {Channel, "SYSTEM.DEF.SENDER", {{"CHLTYPE", "SDR"}, {"DISCINT", "6000"}}},
        {Channel, "SYSTEM.DEF.RECEIVER", {{"CHLTYPE", "RCVR"}}},
        {Channel, "SYSTEM.DEF.CLUSSDR", {{"CHLTYPE", "CLUSSDR"}, {"DISCINT", "6000"}}},
        {Channel, "SYSTEM.DEF.CLUSRCVR", {{"CHLTYPE", "CLUSRCVR"}, {"DISCINT", "6000"}}},
        {ClientChannel, "SYSTEM.DEF.CLNTCONN", {}},
        {AuthInfo, "SYSTEM.DEFAULT.AUTHINFO.IDPWOS", {}},
        {CommInfo, "SYSTEM.DEFAULT.COMMINFO.MULTICAST", {}},
        {Listener, "SYSTEM.DEFAULT.LISTENER.TCP", {}},
        {Namelist, "SYSTEM.DEFAULT.NAMELIST", {}},
        {Namelist,
         "SYSTEM.QPUBSUB.QUEUE.NAMELIST",
         {{"NAMES", "SYSTEM.BROKER.DEFAULT.STREAM,SYSTEM.BROKER.ADMIN.STREAM"}}},
        {Namelist, "SYSTEM.QPUBSUB.SUBPOINT.NAMELIST", {{"NAMES", "SYSTEM.BROKER.DEFAULT.SUBPOINT"}}},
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

} // namespace orchard::core
