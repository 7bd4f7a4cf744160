#pragma once

#include "link.hpp"

#include <thread>

namespace orchard::store::postgres {

/// Renews the lease on a thread of its own, and gives it up when it is destroyed.
class Renewer {
public:
    /// The connection holds the owner's advisory lock. `renewals` is the count that the takeover left.
    Renewer(Tenure& tenure, std::unique_ptr<Connection> connection, std::int64_t renewals);
    ~Renewer();

private:
    void work();
    void renew(std::chrono::milliseconds lease);

    Tenure& tenure_;
    /// By uptime(), once this is being destroyed.
    api::Guarded<std::optional<std::chrono::nanoseconds>> leaveBy_;
    std::condition_variable leaving_;
    Link link_;
    std::int64_t renewals_;
    std::thread thread_;
};

} // namespace orchard::store::postgres
