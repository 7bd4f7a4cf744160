#pragma once

#include "link.hpp"

namespace orchard::store::postgres {

/// Commits each batch exactly once, in one round trip, and only while this process is the owner.
class Committer {
public:
    Committer(Tenure& tenure, core::BodyId lastBody)
        : tenure_(tenure), link_(tenure, Link::Job::Committing), lastBody_(lastBody) {}

    void commit(const core::Batch& batch);
    /// The highest id that was ever written or named. Looking for one that is left could pass millions of dead rows.
    core::BodyId lastBody() const { return lastBody_; }

private:
    bool hasTakenEffect(Connection& connection, std::int64_t number) const;

    Tenure& tenure_;
    Link link_;
    core::BodyId lastBody_;
};

} // namespace orchard::store::postgres
