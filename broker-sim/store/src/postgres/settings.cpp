#include "settings.hpp"

namespace orchard::store::postgres {

// A queue's tables go from empty to huge and back between two analyses, so the planner is left no choice but the index.
// The join leaves out the settings that this version of the server lacks.
void configureSession(Connection& connection) {
    connection.query(R"(
        SELECT set_config(name, value, false) FROM pg_settings JOIN (VALUES
            ('statement_timeout', '0'), ('transaction_timeout', '0'), ('idle_session_timeout', '0'),
            ('idle_in_transaction_session_timeout', '0'), ('lock_timeout', '500'), ('client_min_messages', 'warning'),
            ('default_transaction_isolation', 'read committed'), ('tcp_keepalives_idle', '10'),
            ('tcp_keepalives_interval', '5'), ('tcp_keepalives_count', '4'),
            ('plan_cache_mode', 'force_generic_plan'), ('jit', 'off'), ('max_parallel_workers_per_gather', '0'),
            ('enable_seqscan', 'off'), ('enable_bitmapscan', 'off'), ('enable_sort', 'off'),
            ('enable_indexscan', 'on'), ('enable_tidscan', 'on'), ('enable_incremental_sort', 'on'),
            ('enable_memoize', 'off')) AS wanted(name, value) USING (name))");
}

std::vector<std::string> requireDurability(Connection& connection, const std::string& database) {
    const Result found = connection.query(
        "SELECT current_setting('transaction_read_only'), current_setting('fsync'),"
        " current_setting('synchronous_commit'), current_setting('full_page_writes'), current_setting('autovacuum')");
    const auto isOff = [&](int column) { return found.bytes(0, column) == "off"; };
    if (!isOff(0)) {
        throw Interruption(database + " is read-only");
    }
    if (isOff(1)) {
        throw core::StoreError(database + " has fsync = off, so it confirms commits that its disk lacks; turn it on");
    }
    if (isOff(2)) {
        throw core::StoreError(database + " has synchronous_commit = off, so it confirms commits that its disk lacks; "
                                          "turn it on, as with ALTER ROLE CURRENT_USER SET synchronous_commit = on");
    }
    std::vector<std::string> warnings;
    // Once the session has a value of its own, a reload of the server's settings cannot lower it.
    const std::string level(found.bytes(0, 2));
    const std::string safeLevel = level == "remote_apply" ? level : "on";
    connection.query("SELECT set_config('synchronous_commit', $1, false)", {safeLevel});
    if (level != safeLevel) {
        warnings.push_back(database + " has synchronous_commit = " + level +
                           "; this queue manager uses on, to wait for the disk of any synchronous replica");
    }
    if (isOff(3)) {
        warnings.push_back(database + " has full_page_writes = off, which is safe only on a file system such as ZFS");
    }
    if (isOff(4)) {
        warnings.push_back(database + " has autovacuum = off, so consumed messages keep their space until a VACUUM");
    }
    return warnings;
}

} // namespace orchard::store::postgres
