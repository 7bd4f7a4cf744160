#pragma once

#include "format.hpp"

namespace orchard::store {

/// The parts of large and of prepared transactions among a salvaged store's records. Their puts are entries yet to be
/// made.
class UnfinishedWork {
public:
    /// Drops the parts of work that was neither committed nor prepared.
    explicit UnfinishedWork(const Database& database);

    /// Whether there was any, committed or not.
    bool wasFound() const { return wasFound_; }
    void forEachPut(const std::function<void(const core::StoredEntry&)>& take);
    /// `keeps` may change a put, and returns false to drop it.
    void revisePuts(const std::function<bool(core::StoredEntry&)>& keeps);

private:
    void forEachPart(const std::function<void(core::Record)>& take);

    RecordReader reader_;
    RowWriter rows_;
    bool wasFound_;
};

} // namespace orchard::store
