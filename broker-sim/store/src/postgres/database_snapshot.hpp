#pragma once

#include "changes.hpp"
#include "schema.hpp"

namespace orchard::store::postgres {

/// For the commands, which have no lease to lose, and whose statements may take long.
inline const Patience commandPatience{std::chrono::minutes(5)};

/// A queue manager's tables as they were at one moment, read a few rows at a time, with its log laid over them.
class DatabaseSnapshot {
public:
    using Take = std::function<void(core::Change)>;
    using OnDamage = std::function<void(const std::string&)>;

    /// `queueManager` may be empty if the database has only one. For Use::Writing it must have no owner, and none can
    /// take over while this lives.
    DatabaseSnapshot(const std::string& url, std::string queueManager, Address::Use use);

    const std::string& queueManager() const { return queueManager_; }
    const std::string& description() const { return schema_.description(); }
    std::int64_t countEntriesAndBodies();

    void forEachRecord(const Take& take, const OnDamage& onDamage);
    void forEachBody(const Take& take, const OnDamage& onDamage);
    void forEachEntry(const std::function<void(core::StoredEntry, bool hasBody)>& take, const OnDamage& onDamage);

private:
    DatabaseSnapshot(const Address& address, std::string queueManager, Address::Use use);
    void keepOwnersOut();
    bool hasBody(core::BodyId id, const std::function<bool()>& isInTable) const;

    std::string queueManager_;
    Schema schema_;
    std::unique_ptr<Connection> connection_;
    NetChanges logged_;
};

} // namespace orchard::store::postgres
