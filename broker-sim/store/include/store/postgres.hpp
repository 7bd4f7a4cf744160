#pragma once

#include <core/storage/store.hpp>

#include <chrono>
#include <stop_token>

/// A queue manager's store in PostgreSQL. Built without libpq, all that needs it throws a core::StoreError that says
/// so. No error and no line of the log holds a password.
namespace orchard::store {

/// Whether it begins with postgresql:// or postgres://.
bool isDatabaseUrl(std::string_view text);
/// The URL without its passwords and parameters. Throws core::StoreError if it is malformed.
std::string describeDatabase(const std::string& url);

/// The database has lost a commit that was confirmed.
class GoneBackInTime : public core::StoreError {
public:
    using StoreError::StoreError;
};

struct DatabaseOptions {
    std::string url;
    std::string queueManager;
    /// How long an owner may be silent before a standby takes over, and how long it tries to reach the database.
    std::chrono::milliseconds takeoverAfter{10000};
    /// Called from any thread. May be empty.
    std::function<void(const std::string&)> log;
};

/// Why a process stands by.
struct Waiting {
    std::string why;
    /// It cannot use the database, so it could not take over either.
    bool isFault = false;
};

/// A process's claim to a queue manager. It remembers the highest commit that it has seen, and so notices a database
/// that has gone back in time. Keep it for as long as the process lives.
class Standby {
public:
    /// Does no I/O. Throws core::StoreError if the URL is malformed.
    explicit Standby(DatabaseOptions options);
    ~Standby();

    /// Blocks until this process is the owner, and makes the store if there is none. Null if it was stopped first.
    /// `onWaiting` is called on this thread whenever the reason for waiting changes. Throws core::StoreError if waiting
    /// cannot help. Destroying the store hands over at once.
    std::unique_ptr<core::Store> takeOver(std::stop_token stop, const std::function<void(const Waiting&)>& onWaiting);

private:
    struct Memory;
    std::unique_ptr<Memory> memory_;
};

} // namespace orchard::store
