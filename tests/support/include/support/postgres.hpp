#pragma once

#include "support/process.hpp"
#include "support/reserved_port.hpp"
#include "support/temporary_folder.hpp"

#include <cstdint>
#include <optional>

namespace orchard::test {

/// A PostgreSQL server of the test's own, in a temporary folder and on a free loopback port. It ends with the test,
/// even a killed one. Its superuser `orchard` needs no password; other users do. Failures throw std::runtime_error.
class Postgres {
public:
    enum class Replication { Synchronous, Asynchronous };

    /// Whether the server's programs are installed.
    static bool isAvailable();

    /// Returns once it accepts clients. Each setting is a line of postgresql.conf.
    explicit Postgres(const std::vector<std::string>& settings = {});
    /// A replica, which is streaming when this returns. It listens on `port`, if one is given.
    Postgres(Postgres& primary, Replication replication, std::uint16_t port = 0);
    ~Postgres();

    std::uint16_t port() const { return port_.number(); }
    std::string url() const { return urlOf({port()}); }
    /// For several servers, or proxies to them.
    static std::string urlOf(const std::vector<std::uint16_t>& ports);
    /// What psql prints: a line for each row, with `|` between columns, and no newline at the end.
    std::string sql(const std::string& statements) const;
    /// A script that makes the schema again, for restore().
    std::string dump(const std::string& schema) const;
    void restore(const std::string& scriptFile) const;
    /// Changes a setting of the running server, and returns once new sessions have it.
    void set(const std::string& name, const std::string& value) const;
    std::string log() const { return process_->err(); }

    /// An orderly stop.
    void stop();
    /// As in a crash: no checkpoint, and nothing more goes to a replica.
    void kill();
    /// Starts it again, on the same port and data.
    void start();
    /// Makes a replica a primary, which waits for no replica until it is given one.
    void promote();

private:
    Command asOwner(const std::string& program, const Arguments& arguments) const;
    void makeData(const std::string& program, const Arguments& arguments) const;
    void configure(const std::vector<std::string>& settings) const;

    TemporaryFolder folder_;
    ReservedPort port_;
    std::optional<Process> process_;
};

} // namespace orchard::test
