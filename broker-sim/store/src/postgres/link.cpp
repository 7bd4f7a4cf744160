#include "link.hpp"

#include "settings.hpp"

#include <thread>

namespace orchard::store::postgres {

Link::Link(Tenure& tenure, Job job, std::unique_ptr<Connection> connection, Interrupt interrupt)
    : tenure_(tenure), job_(job), interrupt_(std::move(interrupt)), connection_(std::move(connection)) {
    if (connection_) {
        connection_->setPatience(patience(tenure_.silence()));
    }
}

Patience Link::patience(std::chrono::milliseconds silence) const {
    return {silence, [this] {
                interrupt_();
                tenure_.requireUnended();
            }};
}

void Link::run(const std::function<void(Connection&)>& work) try {
    tenure_.requireUnended();
    if (job_ == Job::Reading && breaksAtOpening_ != tenure_.breaks) {
        connection_.reset();
    }
    persist(work);
} catch (const DamagedPage&) {
    connection_.reset();
    if (job_ != Job::Reading) {
        tenure_.end(std::current_exception());
    }
    throw;
} catch (...) {
    connection_.reset();
    tenure_.end(std::current_exception());
    throw;
}

void Link::persist(const std::function<void(Connection&)>& work) {
    constexpr int fewestAttempts = 3;
    constexpr std::chrono::milliseconds betweenAttempts{50};
    const auto start = uptime();
    bool wasBlocked = false;
    for (int attempt = 1;; ++attempt) {
        try {
            if (!connection_) {
                // Work that is only slow gets more time.
                open(tenure_.silence() * (job_ == Job::Renewing ? 1 : std::min(attempt, fewestAttempts)));
            }
            if (std::exchange(wasBlocked, false)) {
                Schema::evictStuckWriters(*connection_);
            }
            work(*connection_);
            if (attempt > 1) {
                connection_->setPatience(patience(tenure_.silence()));
                if (job_ == Job::Renewing) {
                    tenure_.log("the link to " + tenure_.schema().description() + " works again");
                }
            }
            return;
        } catch (const Interruption& trouble) {
            connection_.reset();
            wasBlocked = job_ != Job::Reading && dynamic_cast<const Blocked*>(&trouble) != nullptr;
            tenure_.breaks += job_ != Job::Reading ? 1 : 0;
            if (attempt == 1) {
                tenure_.log(std::string(trouble.what()) + "; connecting again");
            } else if (attempt >= fewestAttempts && uptime() - start > tenure_.takeoverAfter()) {
                throw core::OwnershipLost(trouble.what()); // A standby may have better luck.
            } else {
                std::this_thread::sleep_for(betweenAttempts);
            }
            interrupt_();
            tenure_.requireUnended();
        }
    }
}

void Link::open(std::chrono::milliseconds silence) {
    const Schema& schema = tenure_.schema();
    breaksAtOpening_ = tenure_.breaks;
    const Milestone confirmed{tenure_.token(), tenure_.confirmed()};
    connection_ = schema.connect(patience(silence));
    requireDurability(*connection_, schema.address().description());
    Head head;
    if (schema.exists(*connection_)) {
        if (job_ == Job::Renewing) {
            connection_->send("SELECT pg_advisory_lock_shared($1::bigint)", {tenure_.token()});
        }
        const Result row = connection_->query("SELECT owner, number, began FROM head ORDER BY number DESC LIMIT 1");
        head = {row.integer(0, 0), row.integer(0, 1), row.integer(0, 2)};
    }
    schema.requireReached(head, confirmed);
    if (head.owner != tenure_.token()) {
        throw core::OwnershipLost("another process has taken over " + schema.description());
    }
}

} // namespace orchard::store::postgres
