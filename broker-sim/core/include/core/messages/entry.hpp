#pragma once

#include "core/messages/message.hpp"
#include "wire/set_aside.hpp"

#include <map>

namespace orchard::core {

/// The numbers are stored.
enum class PublicationProperties : std::int32_t { AsProperties, None, AsRfh2, AsCommand, AsRfh1, AsRfh1Command };

/// A queue on another queue manager.
struct Remote {
    std::string queue;
    std::string manager;
};

/// What one queue's copy of a message has for itself alone. An empty or zero part leaves the message's own value.
struct Envelope {
    wire::Id messageId;
    wire::Id correlationId;
    std::string userData;
    std::string applicationIdentity;
    std::string accountingToken;
    PublicationProperties properties = PublicationProperties::AsProperties;
    bool retained = false;
    /// For an interceptor, the level to publish at next.
    std::int32_t nextLevel = 0;
    /// On a transmission queue, where it is going.
    std::optional<Remote> remote;
    /// Where a publication has been among queue managers. Only the network reads it.
    std::string provenance;
    /// A retained publication that was for this queue manager only.
    bool staysLocal = false;
    /// These three are for the commands. The lengths are of the parts of the topic that its subscriber does not see.
    bool informsIfRetained = false;
    std::uint16_t streamLength = 0;
    std::uint16_t pointLength = 0;
    /// The reports that are due when it is consumed or expires, as wire::report bits.
    std::int32_t reports = 0;
    /// Who put it, if it has reports or is a command. On a retained publication, the command that made it, if any.
    std::string sender;
    /// On a backout or dead-letter queue.
    std::shared_ptr<const wire::SetAside> aside;

    bool isCommand() const {
        return properties == PublicationProperties::AsCommand || properties == PublicationProperties::AsRfh1Command;
    }
    std::string encode() const;
    static Envelope decode(std::string_view bytes);
};

/// Orders a queue: a rank from the priority in the top byte, then the sequence number.
using EntryKey = std::uint64_t;

/// A queue's reference to a message.
struct Entry {
    MessageRef message;
    std::unique_ptr<Envelope> envelope;
    /// It is not delivered before this time.
    Millis deliverAt = 0;
    /// Deliveries that may have been seen, and those of them that are known to have failed.
    std::uint16_t backouts = 0;
    std::uint16_t failures = 0;
    std::uint8_t priority = 0;
    /// Was with a consumer that died, so it is delivered alone.
    bool suspect : 1 = false;
    /// Waits for `deliverAt`, among its queue's postponed entries.
    bool isPostponed : 1 = false;
    /// Has a row on disk that will not outlast this run, so that it can be paged out.
    bool isSpilled : 1 = false;
    /// Is about to be paged out, and has not been touched since its row was written.
    bool isLeaving : 1 = false;
    /// The most messages in a unit of work that has this one, because its batches keep failing. 0 for no limit.
    std::uint16_t batchLimit = 0;

    static Entry of(const StoredEntry& stored, MessageRef message);
    StoredEntry stored(QueueId queue, EntryKey key) const;
    Entry copy() const;
    /// Of the MsgId that its reader gets.
    std::int64_t messageKey() const;
    /// An envelope changes the CorrelId, but a selector still sees the publisher's JMSCorrelationID. Either may be 0.
    std::array<std::int64_t, 2> correlationKeys() const;
    /// Its envelope, which is made if it has none.
    Envelope& editEnvelope();
    bool asksFor(std::int32_t report) const { return envelope && wire::has(envelope->reports, report); }
    /// Whether it waits for redelivery. Unlike a delayed message, it can be browsed and holds back its message group.
    bool isResting() const { return isPostponed && backouts > 0; }
};

using Entries = std::map<EntryKey, Entry>;

constexpr int rankShift = 56;
constexpr std::size_t rankCount = wire::priority::highest + 1;
constexpr std::size_t rankOf(EntryKey key) {
    return key >> rankShift;
}
constexpr EntryKey firstKeyOf(std::size_t rank) {
    return EntryKey{rank} << rankShift;
}
constexpr EntryKey beyondAllKeys = firstKeyOf(rankCount);
constexpr EntryKey keyAt(std::size_t rank, std::int64_t sequence) {
    return firstKeyOf(rank) | static_cast<EntryKey>(sequence);
}
constexpr std::int64_t sequenceOf(EntryKey key) {
    return static_cast<std::int64_t>(key & ((EntryKey{1} << rankShift) - 1));
}

/// A hash that every wanted entry has, so that an index can find them. An empty probe wants all.
struct Probe {
    enum class Field : std::uint8_t { MessageId, Correlation, Group };

    Field field = Field::MessageId;
    std::int64_t key = 0;

    explicit operator bool() const { return key != 0; }
};

/// The entry with the lowest sequence number, whatever its priority.
Entries::iterator oldestOf(Entries& entries);

} // namespace orchard::core
