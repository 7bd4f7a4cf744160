#pragma once

#include "connection.hpp"

#include <map>
#include <unordered_map>

namespace orchard::store::postgres {

/// What a batch comes to, as a few statements over arrays. It refers to the batch.
class NetBatch {
public:
    explicit NetBatch(const core::Batch& batch);

    /// No stored body has an id above `lastStoredBody`.
    void send(Connection& connection, core::BodyId lastStoredBody) const;

private:
    struct EntryChange {
        /// The place in the batch of the first change to this entry.
        std::int64_t firstPlace = 0;
        const core::StoredEntry* written = nullptr;
    };

    void setEntry(core::QueueId queue, std::int64_t sequence, std::int64_t place, const core::StoredEntry* written);
    void eraseBodies(Connection& connection, core::BodyId lastStoredBody) const;
    void writeBodies(Connection& connection) const;
    void releaseBodies(Connection& connection) const;
    void eraseEntries(Connection& connection) const;
    void writeEntries(Connection& connection) const;
    void replaceRecords(Connection& connection) const;

    /// In these three, null stands for an erasure.
    std::map<core::BodyId, const std::string*> bodies_;
    std::map<std::pair<core::QueueId, std::int64_t>, EntryChange> entries_;
    std::map<std::pair<std::string_view, std::string_view>, const core::Record*> records_;
    /// The last place at which a body is released while none of the batch's own entries names it.
    std::map<core::BodyId, std::int64_t> releases_;
    /// How many of the batch's own entries name each body so far. It is kept only if the batch releases any.
    std::optional<std::unordered_map<core::BodyId, int>> named_;
};

} // namespace orchard::store::postgres
