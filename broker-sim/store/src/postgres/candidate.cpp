#include "candidate.hpp"

#include "commit_log.hpp"
#include "postgres_store.hpp"
#include "rows.hpp"
#include "settings.hpp"

#include <fmt/core.h>

#include <unistd.h>

namespace orchard::store::postgres {
namespace {

std::string describeThisProcess() {
    std::array<char, 256> host{};
    ::gethostname(host.data(), host.size() - 1);
    return fmt::format("process {} on {}", ::getpid(), host.data());
}

} // namespace

std::variant<std::unique_ptr<core::Store>, Waiting> Candidate::attempt() try {
    if (!connection_) {
        open();
    }
    const Lease lease = look();
    const bool wasBlocked = std::exchange(wasBlocked_, false);
    // A newer Orchard may have changed the format since this process connected.
    if (hasRunOut(lease) && tenure_->schema().exists(*connection_)) {
        if (wasBlocked) {
            Schema::evictStuckWriters(*connection_);
        }
        if (auto store = take(lease)) {
            return store;
        }
    }
    return Waiting{tenure_->schema().description() + " is owned by " + lease.holder};
} catch (const Blocked&) {
    connection_.reset();
    wasBlocked_ = true;
    return Waiting{tenure_->schema().description() + " is locked by another session"};
} catch (const Interruption& trouble) {
    connection_.reset();
    // At the very start, a wrong password or database is a mistake to report, and not an outage to sit out.
    constexpr int enoughRefusals = 3;
    if (!hasConnected_ && seen_.commit == 0) {
        refusals_ = tenure_->schema().address().isHopeless(interrupt_) ? refusals_ + 1 : 0;
        if (refusals_ == enoughRefusals) {
            throw core::StoreError(trouble.what());
        }
    }
    return Waiting{.why = trouble.what(), .isFault = true};
}

void Candidate::open() {
    const Schema& schema = tenure_->schema();
    connection_ = schema.connect({tenure_->silence(), interrupt_});
    hasConnected_ = true;
    warnings_ = requireDurability(*connection_, schema.address().description());
    if (!schema.exists(*connection_)) {
        schema.requireReached({}, seen_);
        schema.beginCreating(*connection_);
        connection_->query("COMMIT");
    }
    connection_->query("SELECT pg_advisory_lock_shared($1::bigint)", {tenure_->token()});
}

Candidate::Lease Candidate::look() {
    const Result row = connection_->query(R"(
        SELECT lease.owner, renewals, milliseconds, holder, confirmed, head.owner, number, began,
               server_started = pg_postmaster_start_time() AND pg_try_advisory_xact_lock(lease.owner)
        FROM lease, (SELECT * FROM head ORDER BY number DESC LIMIT 1) AS head)");
    if (row.size() != 1) {
        throw core::StoreError(tenure_->schema().description() + " has lost its row of lease or head" + remedy);
    }
    const Head head{row.integer(0, 5), row.integer(0, 6), row.integer(0, 7)};
    tenure_->schema().requireReached(head, seen_);
    // The latest commit may be visible and yet unconfirmed, but its owner sent it only once the one before was.
    if (const std::int64_t confirmed = std::max(row.integer(0, 4), head.commit - 1); confirmed >= head.began) {
        seen_ = {head.owner, std::max(confirmed, seen_.commit)};
    }
    return {row.integer(0, 0), row.integer(0, 1), std::chrono::milliseconds(row.integer(0, 2)), row.isTrue(0, 8),
            std::string(row.bytes(0, 3))};
}

// Only this machine's clock is used, and only for intervals.
bool Candidate::hasRunOut(const Lease& lease) {
    const auto now = uptime();
    if (const std::pair renewal(lease.owner, lease.renewals); std::exchange(renewal_, renewal) != renewal) {
        renewalSeenAt_ = now;
    }
    return lease.length.count() == 0 || lease.owner == tenure_->token() || lease.owner == former_ ||
           now - renewalSeenAt_ >= (lease.isDeserted ? lease.length : std::max(lease.length, tenure_->takeoverAfter()));
}

/// Null if the lease has changed meanwhile. Once this is confirmed, so is whatever the last owner left in doubt.
std::unique_ptr<core::Store> Candidate::take(const Lease& lease) {
    const auto sentAt = uptime();
    const Result taken = connection_->query(
        R"(
        WITH taken AS (
            UPDATE lease SET owner = $1, renewals = renewals + 1, milliseconds = $4, holder = $5,
                             server_started = pg_postmaster_start_time()
            WHERE owner = $2 AND renewals = $3 RETURNING renewals)
        UPDATE head SET owner = $1, number = number + 1, began = number + 1 FROM taken
        RETURNING number, renewals, last_body, (extract(epoch FROM now()) * 1000)::bigint)",
        {tenure_->token(), lease.owner, lease.renewals, tenure_->lease().count(), describeThisProcess()});
    if (taken.size() == 0) {
        return nullptr;
    }
    tenure_->confirm(taken.integer(0, 0));
    connection_->send("BEGIN ISOLATION LEVEL REPEATABLE READ"); // A successor's checkpoint must not pass for damage.
    NetChanges logged = readLog(*connection_, tenure_->schema().description());
    connection_->query("COMMIT");
    tenure_->noteRenewal(sentAt);
    tenure_->noteServerTime(sentAt, taken.integer(0, 3));
    for (const std::string& warning : warnings_) {
        tenure_->log(warning);
    }
    return std::make_unique<PostgresStore>(tenure_, std::move(connection_), taken.integer(0, 1), taken.integer(0, 2),
                                           std::move(logged));
}

} // namespace orchard::store::postgres
