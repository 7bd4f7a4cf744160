#pragma once

#include <core/storage/store.hpp>
#include <wire/bytes.hpp>

#include <map>
#include <optional>

namespace orchard::store {

constexpr wire::ByteOrder storedOrder = wire::ByteOrder::Little;

template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};

void forEachChange(const core::Batch& batch, const auto& take) {
    for (const core::Change& change : batch) {
        std::visit(take, change);
    }
}

/// The stored form of a batch, or nothing if that would be longer than `limit`. Forms can be joined end to end.
/// A ReleaseBody has none: what it does depends on the tables, and on its place among the changes.
std::optional<std::string> encodeBatch(const core::Batch& batch, std::size_t limit);
/// These two throw wire::WireError.
core::Change readChange(wire::Reader& reader);
core::Batch decodeBatch(std::string_view bytes);

/// What a run of batches comes to: the last word on each key. An empty value stands for an erasure.
struct NetChanges {
    /// Takes only a batch that has a stored form.
    void add(const core::Batch& batch);
    core::Batch asBatch() const;
    std::size_t size() const { return records.size() + entries.size() + bodies.size(); }

    std::map<std::pair<std::string, std::string>, std::optional<std::string>> records;
    std::map<std::pair<core::QueueId, std::int64_t>, std::optional<core::StoredEntry>> entries;
    std::map<core::BodyId, core::SharedBytes> bodies;
    /// A body from before these batches is erased, so applying them frees space.
    bool freesSpace = false;
};

} // namespace orchard::store
