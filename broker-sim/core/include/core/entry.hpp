#pragma once

#include "core/message.hpp"
#include "wire/set_aside.hpp"

#include <map>

namespace orchard::core {

/// The numbers are stored.
enum class PublicationProperties : std::int32_t { AsProperties, None, AsRfh2, AsCommand, AsRfh1 };

/// A queue on another queue manager.
struct Remote {
    std::string queue;
    std::string manager;
};

/// How one subscription's copy differs from the publication. Empty or zero parts leave it as it is.
struct Stamp {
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
    /// The network's account of a publication that leaves for another queue manager, or was retained from one.
    std::string journey;
    /// A retained publication that was for this queue manager only.
    bool staysLocal = false;
    /// These three are for AsCommand. The lengths are of the parts of the topic that its subscriber does not see.
    bool informsIfRetained = false;
    std::uint16_t streamLength = 0;
    std::uint16_t pointLength = 0;
    /// On a queue that takes commands, who put it. On a retained publication, the command that made it, if any.
    std::string sender;
    /// On a backout or dead-letter queue.
    std::shared_ptr<const wire::SetAside> aside;

    std::string encode() const;
    static Stamp decode(std::string_view bytes);
};

/// A queue's reference to a message.
struct Entry {
    MessageRef message;
    std::unique_ptr<Stamp> stamp;
    /// Wall-clock time before which it is not delivered.
    Millis deliverAt = 0;
    /// Deliveries that may have been seen, and those of them that are known to have failed.
    std::uint16_t backouts = 0;
    std::uint16_t failures = 0;
    std::uint8_t priority = 0;
    /// Was with a consumer that died, so it is delivered alone.
    bool suspect : 1 = false;
    /// Waits for `deliverAt`, among its queue's postponed entries.
    bool isPostponed : 1 = false;
    /// Keeps failing along with others, so a unit of work that has it is kept to this many. 0 for no limit.
    std::uint16_t batchLimit = 0;

    Entry copy() const;
    /// Its stamp, which is made if it has none.
    Stamp& editStamp();
    /// A wait for redelivery holds back the group and can be browsed. A delivery delay does neither.
    bool isResting() const { return isPostponed && backouts > 0; }
};

/// Orders a queue: a rank from the priority in the top byte, then the sequence number.
using EntryKey = std::uint64_t;
using Entries = std::map<EntryKey, Entry>;

constexpr int rankShift = 56;
constexpr std::int64_t sequenceOf(EntryKey key) {
    return static_cast<std::int64_t>(key & ((EntryKey{1} << rankShift) - 1));
}

/// The entry with the lowest sequence number, whatever its priority.
Entries::iterator oldestOf(Entries& entries);

/// How a reader wants a message's properties.
enum class PropertyForm {
    AsPut,    ///< in an RFH2 only if it had one, or its subscription asks for one
    Rfh2,     ///< in an RFH2, the topic of a publication included
    JmsRfh2,  ///< the same, but an unstamped message that has an RFH2 is passed on untouched
    Stripped, ///< none
};

/// A message as one reader gets it. Its data is `head` followed by `rest`.
struct Outgoing {
    wire::Descriptor descriptor;
    Content content;
    std::string head;
    std::string_view rest;

    std::size_t size() const { return head.size() + rest.size(); }
};

wire::Descriptor descriptorOf(const Entry& entry, const Content& content, Millis now);
Outgoing render(const Entry& entry, Content content, PropertyForm form, Millis now);

} // namespace orchard::core
