#pragma once

#include "connection.hpp"

namespace orchard::store::postgres {

/// A commit that is known to have been confirmed, and the token of the owner that made it.
struct Milestone {
    std::int64_t owner = 0;
    std::int64_t commit = 0;
};

/// The only row of the table `head`. Commits are numbered, and a takeover is one.
struct Head {
    std::int64_t owner = 0;
    std::int64_t commit = 0;
    /// The commit with which the owner took over.
    std::int64_t began = 0;
};

/// The tables of one queue manager.
class Schema {
public:
    /// The queue managers that the database has.
    static std::vector<std::string> list(Connection& connection);

    Schema(Address address, const std::string& queueManager);

    const Address& address() const { return address_; }
    /// Quoted, for SQL.
    const std::string& name() const { return name_; }
    /// For messages: the queue manager and its database.
    const std::string& description() const { return description_; }

    /// A configured session in which the tables need no qualifier.
    std::unique_ptr<Connection> connect(Patience patience) const;
    /// Throws core::StoreError if it has a newer format.
    bool exists(Connection& connection) const;
    /// Leaves the transaction open.
    void beginCreating(Connection& connection) const;

    /// Throws core::StoreError if the database has lost that commit.
    void requireReached(const Head& head, const Milestone& milestone) const;
    /// Ends the sessions that are stuck in a commit, a renewal or a takeover, and so hold up the next one.
    static void evictStuckWriters(Connection& connection);

private:
    Address address_;
    std::string name_;
    std::string description_;
};

} // namespace orchard::store::postgres
