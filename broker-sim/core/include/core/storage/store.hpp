#pragma once

#include <cstdint>
#include <functional>
#include <memory>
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
struct EraseEntry {
    QueueId queue;
    std::int64_t sequence;
};
/// Many erasures in a fraction of the memory.
struct EraseMany {
    std::vector<EraseEntry> entries;
    std::vector<BodyId> bodies;
};
struct EraseRecord {
    std::string kind;
    std::string key;
};
} // namespace change

/// A StoredEntry or Record replaces the one with the same key. Erasing what is absent does nothing.
using Change = std::variant<change::WriteBody, change::EraseBody, StoredEntry, change::EraseEntry, change::EraseMany,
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

/// Durable state. Its calls block, so the server makes them on a thread of its own. Any thread may also call readBody()
/// and isNearlyFull().
class Store {
public:
    virtual ~Store() = default;

    /// Called once, first. Gives every record, then every entry by queue and sequence, and then erases the bodies
    /// that no entry names.
    virtual void recover(const std::function<void(Record)>& onRecord,
                         const std::function<void(StoredEntry)>& onEntry) = 0;

    /// Applies the changes in order, all or none, and returns once they are synced.
    /// After a StoreError the outcome is unknown, so the caller must stop without answering anybody.
    virtual void commit(const Batch& batch) = 0;

    /// A short step of housekeeping for an idle writer, such as giving space back. True if there is more to do.
    virtual bool tidy() = 0;

    /// Reads a committed body. Throws DamagedBody.
    virtual SharedBytes readBody(BodyId id) = 0;

    /// True while only the reserve that erasing needs is left, so that new messages must be refused. Cheap.
    virtual bool isNearlyFull() const = 0;
};

} // namespace orchard::core
