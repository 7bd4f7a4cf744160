#pragma once

#include "tenure.hpp"

namespace orchard::store::postgres {

/// Watches the lease until it has run out, and then takes it.
class Candidate {
public:
    /// `seen` is kept up to date. A lease with the token `former` is this process's own, and no longer in use.
    Candidate(std::shared_ptr<Tenure> tenure, Milestone& seen, std::int64_t former, Interrupt interrupt)
        : tenure_(std::move(tenure)), seen_(seen), former_(former), interrupt_(std::move(interrupt)) {}

    /// Looks once. Gives the store, or why it cannot be had yet. Throws core::StoreError if waiting cannot help.
    std::variant<std::unique_ptr<core::Store>, Waiting> attempt();

private:
    struct Lease {
        std::int64_t owner = 0;
        std::int64_t renewals = 0;
        /// Zero once it is given up.
        std::chrono::milliseconds length{};
        /// The owner's session has ended, though the server has run all along.
        bool isDeserted = false;
        std::string holder;
    };

    void open();
    Lease look();
    bool hasRunOut(const Lease& lease);
    std::unique_ptr<core::Store> take(const Lease& lease);

    std::shared_ptr<Tenure> tenure_;
    Milestone& seen_;
    std::int64_t former_;
    Interrupt interrupt_;
    std::unique_ptr<Connection> connection_;
    std::vector<std::string> warnings_;
    bool hasConnected_ = false;
    int refusals_ = 0;
    bool wasBlocked_ = false;
    /// The owner and count of the latest renewal, and when it was first seen.
    std::pair<std::int64_t, std::int64_t> renewal_;
    std::chrono::nanoseconds renewalSeenAt_{};
};

} // namespace orchard::store::postgres
