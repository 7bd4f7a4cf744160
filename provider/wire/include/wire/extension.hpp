#pragma once

#include "wire/bytes.hpp"
#include "wire/reason.hpp"

/// Orchard's private SPI verbs, for what the MQ protocol lacks. Both ends must have identified as Orchard.
/// Verbs travel in Spi segments; answers and notices in Spi replies, notices with the request id `flowRequest`.
/// A reader ignores bytes after the fields that it knows, and fields missing at the end keep their defaults.
namespace orchard::wire::extension {

enum class Verb : std::int32_t {
    Identify = 0x4F01,
    Terms,
    Consume,
    Progress,
    Fence,
    Resume, ///< this and the next are in wire/resumption.hpp
    Acknowledged,
    MulticastReport, ///< this, Grant and SubscriberPresence are in wire/multicast.hpp
    Yield,
    PutFrame,
    Settle,
    Explanation = 0x4F81,
    PutCredit,
    PutFailure,
    ConsumerFault,
    Grant,
    SubscriberPresence,
    Reclaim,
    Checkpoint, ///< in wire/resumption.hpp
    DeliveryFrame = 0x4F8A,
};

/// Follows each MQCONN. Not answered.
struct Identify {
    static constexpr Verb verb = Verb::Identify;
    /// Random, and the same in all conversations of one JMS connection.
    std::string connectionKey;
    std::string clientId;
    void fields(auto f) { f(connectionKey, clientId); }
};

enum class Sharing : std::int32_t {
    Exclusive, ///< one consumer
    Cloned,    ///< an unshared durable subscription that other clones may join
    Shared,    ///< a JMS shared subscription, durable or not
};

/// What another topic or selector does to a subscription that exists. The numbers are api::SubChange's.
enum class Change : std::int32_t {
    Replace, ///< replaces it, as JMS says
    Update,  ///< a selector applies to later publications; otherwise as IfEmpty
    IfEmpty, ///< replaces it, unless it has a backlog
    Never,   ///< joins it as it is, and creates none
};

/// Makes the next subscribe call of the conversation follow the rules of JMS. Not answered.
struct Terms {
    static constexpr Verb verb = Verb::Terms;
    Sharing sharing = Sharing::Exclusive;
    bool noLocal = false;
    Change change = Change::Replace;
    /// The id, of 63 bits, by which multicast publishers know this subscriber. 0 if it does not receive multicast.
    std::uint64_t listener = 0;
    /// The factory's BROKERPUBQ, with which the subscription's name ends.
    std::string anchor;
    void fields(auto f) { f(sharing, noLocal, change, listener, anchor); }
};

enum class ReadAhead : std::int32_t { No, Yes, AsDefined };

/// Makes the input handle in the call header a consumer. Its messages are lent to the client, which means that they are
/// sent but join no unit of work until Progress reports them seen. The answer is the same structure, with `readAhead`
/// set to Yes or No.
struct Consume {
    static constexpr Verb verb = Verb::Consume;
    ReadAhead readAhead = ReadAhead::AsDefined;
    /// Read ahead pauses while this many messages, or bytes, are lent. Progress may change the number.
    std::int32_t windowMessages = 0;
    std::int32_t windowBytes = 0;
    /// As in wire::BackOff.
    std::int64_t redeliveryDelayMillis = 0;
    std::int64_t redeliveryMaxDelayMillis = 0;
    /// Its messages are acknowledged one by one, with Settle.
    bool settlesSingly = false;
    /// In the answer, what Settle knows the consumer by, even after its close.
    std::uint64_t consumer = 0;
    void fields(auto f) {
        f(readAhead, windowMessages, windowBytes, redeliveryDelayMillis, redeliveryMaxDelayMillis, settlesSingly,
          consumer);
    }
};

/// Acknowledges one message that Progress has reported as seen, or gives it back as failed. The call header has the
/// consumer's handle, which may be closed. The empty answer comes when that is on disk.
struct Settle {
    static constexpr Verb verb = Verb::Settle;
    std::uint64_t consumer = 0;
    /// From wire::keyInToken().
    std::uint64_t key = 0;
    bool hasFailed = false;
    void fields(auto f) { f(consumer, key, hasFailed); }
};

/// The application has seen the deliveries of the handle in the call header up to `seenIndex`: they join the
/// conversation's unit of work and free their credit. Not answered.
struct Progress {
    static constexpr Verb verb = Verb::Progress;
    std::uint32_t seenIndex = 0;
    /// Also commits the unit of work, to be synced with the next batch.
    bool acknowledge = false;
    /// How many of the last of those deliveries had expired, and so were not given to the application.
    std::uint32_t expired = 0;
    /// The read-ahead window that the client wants, and the application's time per message. 0 until they are known.
    std::int32_t windowMessages = 0;
    std::int64_t microsecondsEach = 0;
    void fields(auto f) { f(seenIndex, acknowledge, expired, windowMessages, microsecondsEach); }
};

/// Notice: the handle in the call header is to give back what its application has not seen. Nothing more is delivered
/// to it until it has answered with Yield, and has asked again.
struct Reclaim {
    static constexpr Verb verb = Verb::Reclaim;
    void fields(auto f) { f(); }
};

/// The client has dropped the deliveries after `keptIndex`. They return to the queue without being marked as
/// redelivered, and their indexes are used again. Not answered.
struct Yield {
    static constexpr Verb verb = Verb::Yield;
    std::uint32_t keptIndex = 0;
    void fields(auto f) { f(keptIndex); }
};

enum class FenceAction : std::int32_t {
    Keep,     ///< changes nothing
    Withdraw, ///< stops deliveries until the next REQUEST_MSGS
    Recall,   ///< also puts what is lent back on the queue, in order and not marked as redelivered
};

/// Its answer, which is the same structure, follows every delivery that the handle in the call header can be given now.
struct Fence {
    static constexpr Verb verb = Verb::Fence;
    FenceAction action = FenceAction::Keep;
    /// Unless it is 0, deliveries go on until so many are lent, with or without read ahead.
    std::int32_t batch = 0;
    /// In the answer: the consumer has been given all that it may have now.
    bool isDrained = false;
    void fields(auto f) { f(action, batch, isDrained); }
};

/// Asynchronous puts on the handle in the call header. A wire::Frame follows the fields. Not answered.
struct PutFrame {
    static constexpr Verb verb = Verb::PutFrame;
    /// wire::putOption bits.
    std::int32_t options = 0;
    void fields(auto f) { f(options); }
};

/// Notice: deliveries to the handle in the call header, none of which is persistent or expires. A wire::Frame follows
/// the fields, which are those of its first message. Each of the others has one more.
struct DeliveryFrame {
    static constexpr Verb verb = Verb::DeliveryFrame;
    std::uint32_t index = 0;
    /// For wire::tokenOf().
    std::uint64_t key = 0;
    void fields(auto f) { f(index, key); }
};

/// Notice: why the conversation's next reply is a failure.
struct Explanation {
    static constexpr Verb verb = Verb::Explanation;
    std::string text;
    void fields(auto f) { f(text); }
};

/// A conversation starts with this credit, and may make an asynchronous put while some is left.
constexpr std::int64_t initialPutCredit = 1 << 20;
constexpr std::int64_t creditCost(std::size_t dataLength, std::size_t messages = 1) {
    return static_cast<std::int64_t>(dataLength + 512 * messages);
}

/// Notice: more credit.
struct PutCredit {
    static constexpr Verb verb = Verb::PutCredit;
    std::int64_t bytes = 0;
    void fields(auto f) { f(bytes); }
};

/// Notice: the first asynchronous put to fail, outside a transaction, since the last MQSTAT.
struct PutFailure {
    static constexpr Verb verb = Verb::PutFailure;
    Reason reason = Reason::None;
    std::string text;
    void fields(auto f) { f(reason, text); }
};

/// Notice: the handle in the call header cannot be given messages, and its request is withdrawn.
struct ConsumerFault {
    static constexpr Verb verb = Verb::ConsumerFault;
    Reason reason = Reason::None;
    std::string text;
    void fields(auto f) { f(reason, text); }
};

/// Reads the words that start every SPI body, leaving the reader at the fields.
inline Verb readVerb(Reader& reader) {
    const auto verb = static_cast<Verb>(reader.int32());
    reader.bytes(8); // version, size of the reply
    return verb;
}

inline void writeVerb(Writer& writer, Verb verb) {
    writer.int32(static_cast<std::int32_t>(verb));
    writer.int32(1);
    writer.int32(0);
}

template <class T>
void writeField(Writer& writer, const T& field) {
    if constexpr (std::is_same_v<T, std::string>) {
        writer.counted(field);
    } else if constexpr (sizeof(T) == 8) {
        writer.int64(static_cast<std::int64_t>(field));
    } else {
        writer.int32(static_cast<std::int32_t>(field));
    }
}

template <class T>
void readField(Reader& reader, T& field) {
    if (reader.rest().empty()) {
        return;
    }
    if constexpr (std::is_same_v<T, std::string>) {
        field = reader.counted();
    } else if constexpr (sizeof(T) == 8) {
        field = static_cast<T>(reader.int64());
    } else {
        field = static_cast<T>(reader.int32());
    }
}

/// Writes the verb and the fields.
template <class T>
void write(Writer& writer, T body) {
    writeVerb(writer, T::verb);
    body.fields([&](const auto&... field) { (writeField(writer, field), ...); });
}

/// Reads the fields, after readVerb().
template <class T>
T read(Reader& reader) {
    T body;
    body.fields([&](auto&... field) { (readField(reader, field), ...); });
    return body;
}

} // namespace orchard::wire::extension
