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

/// Stored forms can be joined end to end. A ReleaseBody has none: what it does depends on the tables, and on its place
/// among the changes.
bool hasStoredForm(const core::Batch& batch);
void writeChange(wire::Writer& writer, const core::Change& change);
/// At least what a batch takes in the log, and what it adds to the memory of a NetChanges.
std::size_t weightOf(const core::Batch& batch);
/// The highest id of a body that it writes or names, or 0.
core::BodyId lastBodyOf(const core::Batch& batch);
/// These two throw wire::WireError.
core::Change readChange(wire::Reader& reader);
core::Batch decodeBatch(std::string_view bytes);

/// Tells from the latest batches whether bodies come to stay. The log saves work only for those that are soon erased.
class BacklogTrend {
public:
    void add(const core::Batch& batch, std::size_t weight);
    /// Whether writing a batch of that weight twice would cost more than a transaction of its own.
    bool isBulk(std::size_t weight) const { return isGrowing_ && weight >= 256 << 10; }

private:
    /// These three are of the period that has not yet been judged.
    std::size_t weight_ = 0;
    std::size_t written_ = 0;
    std::size_t erased_ = 0;
    bool isGrowing_ = false;
};

/// What a run of batches comes to: the last word on each key. An empty value stands for an erasure.
struct NetChanges {
    /// These two bound the memory that a log's changes take, and the pause that a checkpoint makes.
    static constexpr std::size_t mostWeight = 4 << 20;
    static constexpr std::size_t mostKeys = 8192;

    /// Whether the batch has a stored form, and stays within those bounds.
    bool canTake(const core::Batch& batch, std::size_t batchWeight) const {
        return size() + batch.size() <= mostKeys && weight() + batchWeight <= mostWeight && hasStoredForm(batch);
    }
    /// Takes only a batch that has a stored form.
    void add(const core::Batch& batch);
    core::Batch asBatch() const;
    std::size_t size() const { return records.size() + entries.size() + bodies.size(); }
    /// About the memory that add() has left it with.
    std::size_t weight() const;

    std::map<std::pair<std::string, std::string>, std::optional<std::string>> records;
    std::map<std::pair<core::QueueId, std::int64_t>, std::optional<core::StoredEntry>> entries;
    std::map<core::BodyId, core::SharedBytes> bodies;
    /// A body from before these batches is erased, so applying them frees space.
    bool freesSpace = false;
    /// Of bodies, envelopes, and the keys and values of records.
    std::size_t variableBytes = 0;
};

} // namespace orchard::store
