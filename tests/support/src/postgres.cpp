#include "support/postgres.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include <unistd.h>

namespace orchard::test {
namespace {

/// Debian keeps the server's programs off PATH, in a folder for each version.
std::string postgresProgram(const std::string& name) {
    for (int version = 40; version >= 14; --version) {
        const std::string folder = fmt::format("/usr/lib/postgresql/{}/bin/", version);
        if (std::filesystem::exists(folder + "postgres")) {
            return folder + name;
        }
    }
    return name;
}

std::string outputOf(const Command& command) {
    Outcome outcome = run(command);
    if (outcome.exitCode != 0) {
        throw std::runtime_error{"a PostgreSQL program failed: " + outcome.describe()};
    }
    if (outcome.out.ends_with('\n')) {
        outcome.out.pop_back();
    }
    return outcome.out;
}

void awaitAnswer(const Postgres& server, const std::string& query, const std::string& answer) {
    if (!waitUntil([&] { return server.sql(query) == answer; })) {
        throw std::runtime_error{query + " never gave " + answer};
    }
}

/// The ids of `nobody`.
constexpr unsigned unprivileged = 65534;

} // namespace

bool Postgres::isAvailable() {
    return run({{postgresProgram("postgres"), "--version"}}).exitCode == 0;
}

Postgres::Postgres(const std::vector<std::string>& settings) {
    makeData("initdb", {"--username=orchard", "--auth=trust", "--locale=C", "--encoding=UTF8"});
    folder_.write("data/pg_hba.conf", "host all,replication orchard 127.0.0.1/32 trust\n"
                                      "host all all 127.0.0.1/32 scram-sha-256\n");
    configure({"listen_addresses = '127.0.0.1'", "unix_socket_directories = ''", "dynamic_shared_memory_type = mmap",
               "wal_keep_size = 256MB", "wal_retrieve_retry_interval = 100ms",
               // Or a start after a crash would sync a thousand files, one by one.
               "recovery_init_sync_method = syncfs"});
    configure(settings);
    start();
}

Postgres::Postgres(Postgres& primary, Replication replication, std::uint16_t port) : port_{port} {
    const std::string name = "replica_" + folder_.path().substr(folder_.path().size() - 6);
    makeData("pg_basebackup", {"--dbname=" + primary.url(), "--checkpoint=fast", "--no-manifest"});
    std::filesystem::resize_file(folder_.path("data/postgresql.auto.conf"), 0);
    folder_.write("data/standby.signal", "");
    configure({fmt::format("primary_conninfo = 'host=127.0.0.1 port={} user=orchard application_name={}'",
                           primary.port(), name)});
    start();
    const bool isSynchronous = replication == Replication::Synchronous;
    if (isSynchronous) {
        primary.set("synchronous_standby_names", name);
    }
    awaitAnswer(primary, "SELECT state, sync_state FROM pg_stat_replication WHERE application_name = '" + name + "'",
                isSynchronous ? "streaming|sync" : "streaming|async");
}

Postgres::~Postgres() {
    kill();
}

std::string Postgres::urlOf(const std::vector<std::uint16_t>& ports) {
    return fmt::format("postgresql://orchard@127.0.0.1:{}/postgres", fmt::join(ports, ",127.0.0.1:"));
}

std::string Postgres::sql(const std::string& statements) const {
    return outputOf({{postgresProgram("psql"), "-XAtqw", "--dbname=" + url(), "--command=" + statements}});
}

std::string Postgres::dump(const std::string& schema) const {
    return outputOf({{postgresProgram("pg_dump"), "--dbname=" + url(), "--no-owner", "--schema=\"" + schema + '"'}}) +
           '\n';
}

void Postgres::restore(const std::string& scriptFile) const {
    outputOf({{postgresProgram("psql"), "-Xqw", "--dbname=" + url(), "--set=ON_ERROR_STOP=1", "--file=" + scriptFile}});
}

void Postgres::set(const std::string& name, const std::string& value) const {
    sql(fmt::format("ALTER SYSTEM SET {} = '{}'", name, value));
    sql("SELECT pg_reload_conf()");
    awaitAnswer(*this, "SHOW " + name, value);
}

void Postgres::stop() {
    process_->stop(SIGINT);
}

// SIGKILL would leave its shared memory behind, and its sessions running for a while.
void Postgres::kill() {
    process_->stop(SIGQUIT);
}

void Postgres::start() {
    process_.emplace(asOwner("postgres", {"-p", std::to_string(port())}));
    if (!process_->waitForErr("database system is ready to accept")) {
        throw std::runtime_error{"PostgreSQL does not start: " + log()};
    }
}

void Postgres::promote() {
    sql("SELECT pg_promote(false)");
    awaitAnswer(*this, "SELECT pg_is_in_recovery()", "f");
}

/// PostgreSQL refuses to run as root. A change of user clears the signal that an orphan gets, so it is set again.
Command Postgres::asOwner(const std::string& program, const Arguments& arguments) const {
    Command command{.folder = folder_.path(), .orphanSignal = SIGQUIT};
    if (::geteuid() == 0) {
        command.arguments = {"setpriv", fmt::format("--reuid={}", unprivileged),
                             fmt::format("--regid={}", unprivileged), "--clear-groups", "--pdeathsig=QUIT"};
    }
    command.arguments.insert(command.arguments.end(), {postgresProgram(program), "-D", folder_.path("data")});
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    return command;
}

void Postgres::makeData(const std::string& program, const Arguments& arguments) const {
    if (::geteuid() == 0 && ::chown(folder_.path().c_str(), unprivileged, unprivileged) != 0) {
        throw std::system_error{errno, std::generic_category(), "cannot give away " + folder_.path()};
    }
    Command command = asOwner(program, arguments);
    command.arguments.emplace_back("--no-sync");
    outputOf(command);
}

void Postgres::configure(const std::vector<std::string>& settings) const {
    std::ofstream file{folder_.path("data/postgresql.conf"), std::ios::app};
    for (const std::string& setting : settings) {
        file << setting << '\n';
    }
}

} // namespace orchard::test
