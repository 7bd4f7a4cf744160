#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace orchard::core {

/// Positive, and below 2^48.
using BodyId = std::int64_t;
using QueueId = std::int64_t;
using SharedBytes = std::shared_ptr<const std::string>;

/// A queue's reference to a body, with all that is needed to order and route it without reading the body.
struct StoredEntry {
    QueueId queue = 0;
    std::int64_t sequence = 0;
    BodyId body = 0;
    std::int64_t size = 0;
    std::int64_t priority = 0;
    std::int64_t expiresAt = 0;
    std::int64_t deliverAt = 0;
    std::int64_t groupKey = 0;
    std::int64_t correlationKey = 0;
    std::int64_t backouts = 0;
    std::int64_t failures = 0;
    /// Opaque bytes, usually none.
    std::string envelope;
    /// These two are 0 in an entry that format 1 has stored. The rank is its place among the priorities, from 1.
    std::int64_t rank = 0;
    std::int64_t messageKey = 0;
};

/// Everything that is not a message: definitions, watermarks, request outcomes. All three parts are opaque bytes.
struct Record {
    std::string kind;
    std::string key;
    std::string value;
};

namespace change {
struct WriteBody {
    BodyId id;
    SharedBytes bytes;
};
struct EraseBody {
    BodyId id;
};
/// Erases the body unless an entry names it at this point of the batch.
struct ReleaseBody {
    BodyId id;
};
struct EraseEntry {
    QueueId queue;
    std::int64_t sequence;
};
struct EraseRecord {
    std::string kind;
    std::string key;
};
} // namespace change

/// A StoredEntry or Record replaces the one with the same key. Erasing what is absent does nothing.
using Change = std::variant<change::WriteBody, change::EraseBody, change::ReleaseBody, StoredEntry, change::EraseEntry,
                            Record, change::EraseRecord>;
using Batch = std::vector<Change>;

/// The store cannot go on. The text names the file and the cause.
class StoreError : public std::runtime_error {
public:
    using runtime_error::runtime_error;
};

/// One body is missing or fails its checksum; the rest of the store is usable.
class DamagedBody : public StoreError {
public:
    using StoreError::StoreError;
};

/// Another process may own the store by now. The caller must answer nobody, and may stand by again.
class OwnershipLost : public StoreError {
public:
    using StoreError::StoreError;
};

/// The entries of one queue from one sequence number to another, both included.
struct EntryRange {
    QueueId queue = 0;
    std::int64_t first = 0;
    std::int64_t last = std::numeric_limits<std::int64_t>::max();
};

struct StoredEntries {
    /// The intact ones, by sequence number.
    std::vector<StoredEntry> entries;
    /// Empty unless some could not be read. It names the file, the cause and the remedy.
    std::string damage;
};

struct LooseBodies {
    std::vector<BodyId> ids;
    /// The highest id that was looked at, or 0 if none was left.
    BodyId reached = 0;
};

/// Durable state. Its calls block, so the server makes them on a thread of its own. Any thread may also call the
/// methods that begin with `read`, and room(). They see every commit that has returned.
class Store {
public:
    virtual ~Store() = default;

    /// These three are for starting, and take no longer for a long backlog. The records come by kind and key.
    virtual void recover(const std::function<void(Record)>& onRecord) = 0;
    /// In ascending order.
    virtual std::vector<QueueId> queuesWithEntries() = 0;
    /// At least the highest id that a body has or an entry names. A new store gives 0.
    virtual BodyId lastBody() = 0;

    /// Applies the changes in order, all or none, and returns once they are synced.
    /// After a StoreError the outcome is unknown, so the caller must stop without answering anybody.
    virtual void commit(const Batch& batch) = 0;

    /// A short step of housekeeping for an idle writer, such as giving space back. True if there is more to do.
    virtual bool tidy() = 0;

    /// Reads a committed body. Throws DamagedBody.
    virtual SharedBytes readBody(BodyId id) = 0;
    /// Null for each that is missing or damaged. A store across a network saves round trips with it.
    virtual std::vector<SharedBytes> readBodies(const std::vector<BodyId>& ids) {
        std::vector<SharedBytes> bodies;
        for (const BodyId id : ids) {
            try {
                bodies.push_back(readBody(id));
            } catch (const DamagedBody&) {
                bodies.emplace_back();
            }
        }
        return bodies;
    }
    /// The first `most` of the range.
    virtual StoredEntries readEntries(const EntryRange& range, std::size_t most) = 0;
    /// The first `most` of that kind whose keys are `firstKey` or sort after it, in that order.
    virtual std::vector<Record> readRecords(std::string_view kind, std::string_view firstKey, std::size_t most) = 0;
    /// Looks at the next `count` bodies after that id for those that no entry names. It may miss the bodies of the
    /// latest commits, and list some that they name.
    virtual LooseBodies readLooseBodies(BodyId after, std::size_t count) = 0;

    /// For a store that others can take over: call it before anything is sent to a client. Any thread may, and it is
    /// cheap while the lease is being renewed. Once a renewal is a second overdue, it waits for the outcome, because a
    /// standby may be taking over. Throws OwnershipLost, or the StoreError that the renewal met.
    virtual void checkOwnership() const {}

    /// For such a store too: the milliseconds of a clock that all its owners share. Cheap.
    virtual std::optional<std::int64_t> sharedTime() const { return std::nullopt; }

    /// The free bytes beyond the reserve that erasing needs. Cheap.
    virtual std::int64_t room() const = 0;
    /// While it is, new messages must be refused.
    bool isNearlyFull() const { return room() < 0; }
};

} // namespace orchard::core
