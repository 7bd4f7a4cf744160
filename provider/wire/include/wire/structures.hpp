#pragma once

#include "wire/bytes.hpp"
#include "wire/options.hpp"

/// The structures of the MQ interface as they travel: pointers take four bytes and are zero.
namespace orchard::wire {

/// MQMD
struct Descriptor {
    static constexpr std::array<std::size_t, 2> sizes{324, 364};
    Chars<4> id{"MD"};
    std::int32_t version = 1;
    std::int32_t report = 0;
    std::int32_t type = messageType::datagram;
    /// Tenths of a second left.
    std::int32_t expiry = unlimited;
    std::int32_t feedback = 0;
    std::int32_t encoding = bigEndianEncoding;
    std::int32_t ccsid = utf8;
    Chars<8> format;
    std::int32_t priority = priority::asDefined;
    std::int32_t persistence = persistence::asDefined;
    Id messageId;
    Id correlationId;
    std::int32_t backoutCount = 0;
    Chars<48> replyToQueue;
    Chars<48> replyToQueueManager;
    Chars<12> user;
    Octets<32> accountingToken;
    Chars<32> applicationIdentity;
    std::int32_t applicationType = 0;
    Chars<28> application;
    Chars<8> putDate;
    Chars<8> putTime;
    Chars<4> applicationOrigin;
    Id groupId;
    std::int32_t sequenceNumber = 1;
    std::int32_t offset = 0;
    std::int32_t flags = 0;
    std::int32_t originalLength = -1;

    /// Sets putDate and putTime, which are UTC in hundredths of a second.
    void setPutTime(std::int64_t epochMillis);
    std::optional<std::int64_t> putTimeMillis() const;

    void integers(auto f) {
        f(version, report, type, expiry, feedback, encoding, ccsid, priority, persistence, backoutCount,
          applicationType, sequenceNumber, offset, flags, originalLength);
    }
};
static_assert(sizeof(Descriptor) == Descriptor::sizes.back());

/// IBM's client writes character fields that it does not use as zeros.
void fillWithZeros(auto&... fields) {
    (fields.raw.fill('\0'), ...);
}
/// For a put whose context the queue manager will set.
inline void clearContext(Descriptor& descriptor) {
    fillWithZeros(descriptor.user, descriptor.accountingToken, descriptor.applicationIdentity, descriptor.application,
                  descriptor.putDate, descriptor.putTime, descriptor.applicationOrigin);
    descriptor.applicationType = 0;
}

/// MQCHARV: where a string of any length lies, counted from the start of the enclosing structure.
struct StringPlace {
    std::int32_t pointer = 0;
    std::int32_t offset = 0;
    std::int32_t bufferSize = 0;
    std::int32_t length = 0;
    std::int32_t ccsid = utf8;
    void integers(auto f) { f(offset, bufferSize, length, ccsid); }
};

/// MQOD
struct ObjectDescriptor {
    static constexpr std::array<std::size_t, 4> sizes{168, 200, 336, 400};
    Chars<4> id{"OD"};
    std::int32_t version = 4;
    std::int32_t type = object::queue;
    Chars<48> name;
    Chars<48> queueManager;
    Chars<48> dynamicName{"AMQ.*"};
    Chars<12> alternateUser;
    std::int32_t recordsPresent = 0;
    std::int32_t knownDestinations = 0;
    Octets<24> distributionList;
    Octets<40> alternateSecurityId;
    Chars<48> resolvedQueue;
    Chars<48> resolvedQueueManager;
    StringPlace topicPlace;
    StringPlace selectorPlace;
    StringPlace resolvedTopicPlace;
    std::int32_t resolvedType = 0;

    void integers(auto f) {
        f(version, type, recordsPresent, knownDestinations, resolvedType);
        topicPlace.integers(f);
        selectorPlace.integers(f);
        resolvedTopicPlace.integers(f);
    }
};
static_assert(sizeof(ObjectDescriptor) == ObjectDescriptor::sizes.back());

/// MQPMO
struct PutOptions {
    static constexpr std::array<std::size_t, 3> sizes{128, 152, 176};
    Chars<4> id{"PMO"};
    std::int32_t version = 1;
    std::int32_t options = 0;
    std::int32_t timeout = unlimited;
    std::int32_t context = 0;
    std::int32_t knownDestinations = 0;
    Octets<8> otherDestinations;
    Chars<48> resolvedQueue;
    Chars<48> resolvedQueueManager;
    Octets<24> distributionList;
    Octets<16> messageHandles;
    std::int32_t action = 0;
    /// From version 3.
    std::int32_t publicationLevel = 9;
    void integers(auto f) { f(version, options, timeout, context, knownDestinations, action, publicationLevel); }
};
static_assert(sizeof(PutOptions) == PutOptions::sizes.back());

/// MQGMO
struct GetOptions {
    static constexpr std::array<std::size_t, 4> sizes{72, 80, 100, 112};
    Chars<4> id{"GMO"};
    std::int32_t version = 2;
    std::int32_t options = 0;
    std::int32_t waitMillis = 0;
    Octets<8> signals;
    Chars<48> resolvedQueue;
    std::int32_t matchOptions = matchOption::messageId | matchOption::correlationId;
    Chars<4> groupAndSegmentStatus;
    Octets<16> token;
    std::int32_t returnedLength = -1;
    Octets<12> messageHandle;
    void integers(auto f) { f(version, options, waitMillis, matchOptions, returnedLength); }
};
static_assert(sizeof(GetOptions) == GetOptions::sizes.back());

/// MQSD
struct SubscriptionDescriptor {
    static constexpr std::array<std::size_t, 1> sizes{312};
    Chars<4> id{"SD"};
    std::int32_t version = 1;
    std::int32_t options = 0;
    Chars<48> topicObject;
    Chars<12> alternateUser;
    Octets<40> alternateSecurityId;
    /// Tenths of a second.
    std::int32_t expiry = unlimited;
    StringPlace topicPlace;
    StringPlace namePlace;
    StringPlace userDataPlace;
    Id correlationId;
    std::int32_t priority = priority::asPublished;
    Octets<32> accountingToken;
    Chars<32> applicationIdentity;
    StringPlace selectorPlace;
    std::int32_t level = 1;
    StringPlace resolvedTopicPlace;

    void integers(auto f) {
        f(version, options, expiry, priority, level);
        for (StringPlace* place : {&topicPlace, &namePlace, &userDataPlace, &selectorPlace, &resolvedTopicPlace}) {
            place->integers(f);
        }
    }
};
static_assert(sizeof(SubscriptionDescriptor) == SubscriptionDescriptor::sizes.back());

/// MQSTS: the outcome of a conversation's asynchronous puts since it was last asked for.
struct PutStatus {
    static constexpr std::array<std::size_t, 2> sizes{224, 272};
    Chars<4> id{"STAT"};
    std::int32_t version = 1;
    std::int32_t completion = 0;
    std::int32_t reason = 0;
    std::int32_t successes = 0;
    std::int32_t warnings = 0;
    std::int32_t failures = 0;
    std::int32_t objectType = object::queue;
    Chars<48> objectName;
    Chars<48> objectQueueManager;
    Chars<48> resolvedName;
    Chars<48> resolvedQueueManager;
    Octets<48> subscriptionDetails;
    void integers(auto f) { f(version, completion, reason, successes, warnings, failures, objectType); }
};
static_assert(sizeof(PutStatus) == PutStatus::sizes.back());

/// MQSRO
struct PublicationRequest {
    static constexpr std::array<std::size_t, 1> sizes{16};
    Chars<4> id{"SRO"};
    std::int32_t version = 1;
    std::int32_t options = 0;
    std::int32_t publications = 0;
    void integers(auto f) { f(version, options, publications); }
};

/// MQDLH: in front of a message on a dead-letter queue, in the byte order of the descriptor's encoding.
struct DeadLetterHeader {
    static constexpr std::array<std::size_t, 1> sizes{172};
    Chars<4> id{"DLH"};
    std::int32_t version = 1;
    std::int32_t reason = 0;
    Chars<48> queue;
    Chars<48> queueManager;
    std::int32_t encoding = 0;
    std::int32_t ccsid = 0;
    Chars<8> format;
    std::int32_t applicationType = 0;
    Chars<28> application;
    Chars<8> putDate;
    Chars<8> putTime;
    void integers(auto f) { f(version, reason, encoding, ccsid, applicationType); }
};
static_assert(sizeof(DeadLetterHeader) == DeadLetterHeader::sizes.back());

/// MQTM: the data of a trigger message.
struct TriggerMessage {
    static constexpr std::array<std::size_t, 1> sizes{684};
    Chars<4> id{"TM"};
    std::int32_t version = 1;
    Chars<48> queue;
    Chars<48> process;
    Chars<64> triggerData;
    std::int32_t applicationType = 0;
    Chars<256> application;
    Chars<128> environment;
    Chars<128> userData;
    void integers(auto f) { f(version, applicationType); }
};
static_assert(sizeof(TriggerMessage) == TriggerMessage::sizes.back());

} // namespace orchard::wire
