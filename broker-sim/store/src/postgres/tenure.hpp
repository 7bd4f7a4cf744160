#pragma once

#include "schema.hpp"

#include <api/guarded.hpp>
#include <store/postgres.hpp>

#include <atomic>
#include <condition_variable>

namespace orchard::store::postgres {

/// The time since this machine started, which goes on while it is suspended.
std::chrono::nanoseconds uptime();

/// One spell of ownership, from a takeover to its end. Safe from any thread.
///
/// No standby takes over within lease() of seeing a renewal. So the owner is sure of itself for that long after it sent
/// one that was confirmed. After that it is in doubt, and after `takeoverAfter` it gives up.
class Tenure {
public:
    Tenure(Schema schema, DatabaseOptions options, std::int64_t token);

    const Schema& schema() const { return schema_; }
    /// Random, so that not even a database that has gone back in time gives it to another.
    std::int64_t token() const { return token_; }
    std::chrono::milliseconds takeoverAfter() const { return options_.takeoverAfter; }
    std::chrono::milliseconds lease() const;
    /// How long a silent link is believed. It leaves time to make another.
    std::chrono::milliseconds silence() const;
    void log(const std::string& line) const;

    std::int64_t confirmed() const { return confirmed_; }
    void confirm(std::int64_t commit) { confirmed_ = commit; }
    void noteRenewal(std::chrono::nanoseconds sentAt);
    /// The server's clock, in milliseconds, as a statement that was sent then has read it.
    void noteServerTime(std::chrono::nanoseconds sentAt, std::int64_t time) {
        serverLead_ = std::chrono::milliseconds(time) - sentAt;
    }
    std::int64_t serverTime() const { return (uptime() + serverLead_.load()) / std::chrono::milliseconds(1); }

    /// Rises when a link that writes has failed. The others may then lead to a server that is no longer the primary.
    std::atomic<int> breaks{0};

    /// Only the first cause counts.
    void end(std::exception_ptr cause);
    bool hasEnded() const { return hasEnded_; }
    /// These two throw the cause of the end. The second first waits for any doubt to pass.
    void requireUnended();
    void requireSure();

private:
    bool isSure() const;

    Schema schema_;
    DatabaseOptions options_;
    std::int64_t token_;
    std::atomic<std::int64_t> confirmed_{0};
    std::atomic<std::chrono::nanoseconds> renewedAt_{};
    std::atomic<std::chrono::nanoseconds> serverLead_{};
    std::atomic<bool> hasEnded_{false};
    api::Guarded<std::exception_ptr> cause_;
    std::condition_variable changed_;
};

} // namespace orchard::store::postgres
