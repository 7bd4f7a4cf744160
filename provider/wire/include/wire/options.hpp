#pragma once

#include <cstdint>

/// The option bits and constants of the MQ interface.
namespace orchard::wire {

namespace object {
constexpr std::int32_t queue = 1, namelist = 2, process = 3, queueManager = 5, topic = 8;
}

namespace openOption {
constexpr std::int32_t inputAsDefined = 0x1, inputShared = 0x2, inputExclusive = 0x4,
                       input = inputAsDefined | inputShared | inputExclusive, browse = 0x8, output = 0x10,
                       inquire = 0x20, set = 0x40, passAllContext = 0x200, setIdentity = 0x400, setAllContext = 0x800,
                       alternateUser = 0x1000, failIfQuiescing = 0x2000, cooperate = 0x20000, noReadAhead = 0x80000,
                       readAhead = 0x100000;
}

namespace closeOption {
constexpr std::int32_t remove = 0x1, purge = 0x2, removeSubscription = 0x8, quiesce = 0x20;
}

namespace putOption {
constexpr std::int32_t syncpoint = 0x2, noSyncpoint = 0x4, newMessageId = 0x40, newCorrelationId = 0x80,
                       passIdentity = 0x100, passAllContext = 0x200, setIdentity = 0x400, setAllContext = 0x800,
                       alternateUser = 0x1000, failIfQuiescing = 0x2000, noContext = 0x4000, logicalOrder = 0x8000,
                       asyncResponse = 0x10000, syncResponse = 0x20000, warnIfUnmatched = 0x80000, retain = 0x200000,
                       scopeQueueManager = 0x4000000, suppressReplyTo = 0x8000000, notOwnSubscriptions = 0x10000000;
}

namespace getOption {
constexpr std::int32_t wait = 0x1, syncpoint = 0x2, noSyncpoint = 0x4, browseFirst = 0x10, browseNext = 0x20,
                       acceptTruncated = 0x40, underCursor = 0x100, lock = 0x200, unlock = 0x400,
                       browseUnderCursor = 0x800, syncpointIfPersistent = 0x1000, failIfQuiescing = 0x2000,
                       convert = 0x4000, logicalOrder = 0x8000, completeMessage = 0x10000, allMessages = 0x20000,
                       allSegments = 0x40000, markForHandle = 0x100000, markForAll = 0x200000, unmarkForAll = 0x400000,
                       unmarkForHandle = 0x800000, unmarked = 0x1000000, propertiesAsRfh2 = 0x2000000,
                       noProperties = 0x4000000, browse = browseFirst | browseNext | browseUnderCursor,
                       ofGroups = logicalOrder | completeMessage | allMessages | allSegments;
}

namespace matchOption {
constexpr std::int32_t messageId = 0x1, correlationId = 0x2, groupId = 0x4, sequenceNumber = 0x8, offset = 0x10,
                       token = 0x20;
}

namespace subscribeOption {
constexpr std::int32_t alter = 0x1, create = 0x2, resume = 0x4, durable = 0x8, group = 0x10, managed = 0x20,
                       setIdentity = 0x40, fixedUser = 0x100, anyUser = 0x200, onRequest = 0x800,
                       newPublicationsOnly = 0x1000, failIfQuiescing = 0x2000, alternateUser = 0x40000,
                       characterWildcards = 0x100000, topicWildcards = 0x200000, setCorrelationId = 0x400000,
                       scopeQueueManager = 0x4000000, noReadAhead = 0x8000000, readAhead = 0x10000000;
}

namespace messageType {
constexpr std::int32_t request = 1, reply = 2, report = 4, datagram = 8;
}

namespace messageFlag {
constexpr std::int32_t segmentationAllowed = 0x1, segment = 0x2, lastSegment = 0x4, inGroup = 0x8, lastInGroup = 0x10,
                       anySegment = segment | lastSegment, anyInGroup = inGroup | lastInGroup;
}

/// Each kind of report has three bits: the report, its first data, and all its data.
namespace report {
constexpr std::int32_t positive = 0x1, negative = 0x2, activity = 0x4, passCorrelationId = 0x40, passMessageId = 0x80,
                       arrival = 0x100, delivery = 0x800, passDiscardAndExpiry = 0x4000, expiry = 0x200000,
                       exception = 0x1000000, discard = 0x8000000, anyKind = arrival | delivery | expiry | exception,
                       withData = 2, withFullData = 4;
}

namespace feedback {
constexpr std::int32_t expiry = 258, arrival = 259, delivery = 260;
}

namespace persistence {
constexpr std::int32_t asParent = -1, no = 0, yes = 1, asDefined = 2;
}

namespace priority {
constexpr std::int32_t asPublished = -3, asDefined = -1, highest = 9;
}

namespace putResponse {
constexpr std::int32_t sync = 1, async = 2;
}

namespace readAhead {
constexpr std::int32_t no = 0, yes = 1, disabled = 2;
}

namespace format {
constexpr const char *text = "MQSTR", *rfh2 = "MQHRF2", *deadLetter = "MQDEAD", *admin = "MQADMIN", *event = "MQEVENT",
                     *pcf = "MQPCF", *trigger = "MQTRIG";
}

constexpr std::int32_t unlimited = -1;
constexpr std::int32_t utf8 = 1208;
constexpr std::int32_t bigEndianEncoding = 0x111, littleEndianEncoding = 0x222;

constexpr bool has(std::int32_t options, std::int32_t bits) {
    return (options & bits) != 0;
}

} // namespace orchard::wire
