#pragma once

#include "bodies.hpp"
#include "changes.hpp"
#include "entries.hpp"
#include "format.hpp"

namespace orchard::store {

/// Applies changes to the tables, within the caller's transaction, which must end with bodies().finish().
class Tables {
public:
    explicit Tables(const Database& database);

    void apply(const core::Batch& batch);
    void apply(const NetChanges& changes);
    BodyWriter& bodies() { return bodies_; }

private:
    std::int64_t lastSequenceOf(core::QueueId queue);

    const Database& database_;
    RowWriter rows_;
    BodyWriter bodies_;
    BodyIndex index_;
    Statement selectLastSequence_;
};

} // namespace orchard::store
