#include "renewer.hpp"

#include <api/quiet_thread.hpp>

namespace orchard::store::postgres {

Renewer::Renewer(Tenure& tenure, std::unique_ptr<Connection> connection, std::int64_t renewals)
    : tenure_(tenure), link_(tenure, Link::Job::Renewing, std::move(connection),
                             [this] {
                                 if (const auto deadline = *leaveBy_.lock(); deadline && uptime() > *deadline) {
                                     throw core::OwnershipLost("the lease was left to run out");
                                 }
                             }),
      renewals_(renewals), thread_(api::startQuietThread("orchard-lease", [this] { work(); })) {}

Renewer::~Renewer() {
    // Time for a slow disk to take the handover, but not for a dead link to hold up a stop.
    *leaveBy_.lock() = uptime() + std::min<std::chrono::milliseconds>(tenure_.silence(), std::chrono::seconds(10));
    leaving_.notify_all();
    thread_.join();
    tenure_.end(std::make_exception_ptr(core::OwnershipLost("the store is closed")));
}

void Renewer::work() try {
    for (bool isLeaving = false; !isLeaving;) {
        renew(tenure_.lease());
        auto leaveBy = leaveBy_.lock();
        isLeaving = leaving_.wait_for(leaveBy, tenure_.lease() / 5, [&] { return leaveBy->has_value(); });
    }
    renew({});
} catch (const std::exception&) {
    // The link has ended the tenure with it, and has let go of the advisory lock.
}

// A renewal is an ordinary commit, so a primary that has lost its synchronous replica confirms none. Each attempt has
// a count of its own, so a standby that sees one count twice knows that none was confirmed between.
void Renewer::renew(std::chrono::milliseconds lease) {
    link_.run([&](Connection& connection) {
        const auto sentAt = uptime();
        const Result renewed =
            connection.query("UPDATE lease SET renewals = $2, milliseconds = $3, confirmed = $4,"
                             " server_started = pg_postmaster_start_time() WHERE owner = $1 AND renewals < $2"
                             " RETURNING (extract(epoch FROM now()) * 1000)::bigint",
                             {tenure_.token(), ++renewals_, lease.count(), tenure_.confirmed()});
        if (renewed.size() == 0) {
            throw Interruption("the lease on " + tenure_.schema().description() + " has changed");
        }
        tenure_.noteRenewal(sentAt);
        tenure_.noteServerTime(sentAt, renewed.integer(0, 0));
    });
}

} // namespace orchard::store::postgres
