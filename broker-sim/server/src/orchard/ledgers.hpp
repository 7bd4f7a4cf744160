#pragma once

#include "core/queue_manager.hpp"
#include "wire/resumption.hpp"

#include <set>

namespace orchard::server {

/// The ledgers of sessions that reconnect. Only those in use are in memory. The others wait on disk for their client's
/// return, until they expire.
class Ledgers {
public:
    /// One session's ledger, for as long as a conversation uses it.
    class Open {
    public:
        /// Starts to read the ledger. Throws core::Refusal if it is in use.
        Open(Ledgers& all, std::string key);
        Open(const Open&) = delete;
        Open& operator=(const Open&) = delete;
        ~Open();

        /// Null until it has been read. A session that had none gets a new one.
        wire::extension::Ledger* ledger() { return ledger_ ? &*ledger_ : nullptr; }
        /// Has the ledger written with the open batch, as it is by then.
        void saveLater();
        void erase();

    private:
        friend class Ledgers;

        void load(std::string_view stored);
        void save(bool isComplete);

        Ledgers& all_;
        const std::string key_;
        std::optional<wire::extension::Ledger> ledger_;
        std::shared_ptr<bool> alive_ = std::make_shared<bool>();
    };

    explicit Ledgers(core::QueueManager& manager);

    /// At an orderly stop, after the last call.
    void saveAsComplete();

private:
    /// The last state of a ledger that has been closed. An erased one has no value.
    struct Closed {
        core::BatchNumber batch;
        std::string value;
    };

    void read(std::string firstKey, std::size_t most, std::function<void(const std::vector<core::Record>&)> done);
    /// Keeps the value at hand until reads are sure to find it.
    void close(const std::string& key, std::string value);
    void forgetSynced();
    void sweep();
    void expire(const core::Record& record);

    core::Environment& env_;
    core::Journal& journal_;
    core::PageIns& pageIns_;
    std::map<std::string, Open*> open_;
    std::set<Open*> changed_;
    std::map<std::string, Closed> closed_;
    core::Alarm forgetting_{env_.clock.alarms, [this] { forgetSynced(); }};
    /// Where the next slice of the search for expired ledgers starts.
    std::string sweptTo_;
    core::Alarm sweeping_{env_.clock.alarms, [this] { sweep(); }};
};

} // namespace orchard::server
