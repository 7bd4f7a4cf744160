#pragma once

#include <cstdint>

/// MQ's numbers for what event messages and monitor publications hold.
namespace orchard::wire::pcf {

namespace command {
constexpr std::int32_t none = 0, configurationEvent = 43, queueManagerEvent = 44, performanceEvent = 45,
                       channelEvent = 46, commandEvent = 99, activityTrace = 209;
}

/// The reasons of events, apart from those that are also the reasons of failed calls.
namespace event {
constexpr std::int32_t queueFull = 2053, queueManagerActive = 2222, queueManagerNotActive = 2223, depthHigh = 2224,
                       depthLow = 2225, channelStoppedByUser = 2279, channelStarted = 2282, channelStopped = 2283,
                       objectCreated = 2367, objectChanged = 2368, objectDeleted = 2369, objectRefreshed = 2370,
                       channelTlsError = 2371, mqscCommand = 2412, pcfCommand = 2413;
}

/// What has caused a command or configuration event.
namespace origin {
constexpr std::int32_t script = 2, message = 3, set = 4, internal = 5;
}

/// The calls that an activity trace names.
enum class Operation : std::int32_t {
    Connect = 4,
    Disconnect = 5,
    Open = 6,
    Close = 7,
    Put = 9,
    Get = 10,
    Inquire = 12,
    Set = 13,
    Commit = 15,
    Backout = 16,
    Subscribe = 22,
};

namespace qualifier {
constexpr std::int32_t connectNotAuthorized = 1, openNotAuthorized = 2, closeNotAuthorized = 3,
                       commandNotAuthorized = 4, stopping = 5, quiescing = 6, stoppedOk = 7, stoppedError = 8,
                       stoppedRetry = 9, stoppedDisabled = 10, tlsHandshake = 13, tlsCipherSpec = 14,
                       tlsClientCertificate = 15, tlsPeerName = 16, subscribeNotAuthorized = 17,
                       loginNotAuthorized = 29;
}

/// Of parameters.
namespace id {
// Integers
constexpr std::int32_t applicationType = 1, timeSinceReset = 35, highDepth = 36, enqueued = 37, dequeued = 38,
                       monitorClass = 839, monitorType = 840, monitorElement = 841, monitorUnit = 842,
                       monitorFlags = 843, monitorInterval = 845, objectType = 1016, reasonQualifier = 1020,
                       openOptions = 1022, queueType = 20, eventOrigin = 1011, eventApplicationType = 1010,
                       command = 1021, errorNumber = 1013, errorInteger1 = 1070, errorInteger2 = 1071,
                       subscribeOptions = 1303, processId = 1024, sequenceNumber = 1079, operation = 1356,
                       completion = 1242, reason = 1254, handle = 1360, messageLength = 1248;
// Strings
constexpr std::int32_t baseObjectName = 2002, queueManagerName = 2015, queueName = 2016, topicName = 2092,
                       topicString = 2094, monitorClassName = 2713, monitorTypeName = 2714, monitorDescription = 2715,
                       objectQueueManager = 3023, applicationName = 3024, user = 3025, errorText = 3026,
                       eventUser = 3045, mqscText = 3075, channelName = 3501, transmissionQueue = 3505,
                       connectionName = 3506, baseTransmissionQueue = 2024, errorText2 = 3027, errorText3 = 3028,
                       eventQueueManager = 3047, eventIdentity = 3049, eventApplication = 3050,
                       eventApplicationOrigin = 3051, objectName = 3046, objectString = 3193, operationDate = 3132,
                       operationTime = 3133;
// Bytes
constexpr std::int32_t eventAccountingToken = 7001, connectionId = 7006, messageId = 7013;
// Groups
constexpr std::int32_t commandContext = 8001, commandData = 8002, activity = 8013, monitorClassGroup = 8015,
                       monitorTypeGroup = 8016, monitorElementGroup = 8017;
} // namespace id

/// What a monitor element's number means.
enum class Unit : std::int32_t {
    Plain = 1,
    /// A count within the interval.
    Delta = 2,
    Hundredths = 100,
    /// In hundredths of a percent.
    Percent = 10'000,
    Microseconds = 1'000'000,
    Megabytes = 1'048'576,
};

/// Orchard also retains its list of classes here, for a tool that does not know the queue manager's name.
constexpr const char* monitorClassesTopic = "$SYS/MQ/INFO/CLASSES";

/// In `monitorFlags`: the topics of the class have `%s` where an object's name goes.
constexpr std::int32_t monitorsObjects = 1;

} // namespace orchard::wire::pcf
