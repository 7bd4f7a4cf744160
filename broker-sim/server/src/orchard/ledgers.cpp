#include "orchard/ledgers.hpp"

namespace orchard::server {
namespace {

namespace extension = wire::extension;

constexpr core::Millis minute = 60'000;
constexpr core::Millis keptFor = 24 * 60 * minute;

struct StoredLedger {
    /// It has all of the session's calls. If not, and nobody has it open, the queue manager has crashed since.
    bool isComplete = false;
    extension::Ledger ledger;
    /// 0 while it is in use, and in one that format 1 has stored.
    core::Millis expiry = 0;

    std::string encode() const {
        std::string value;
        wire::Writer writer(value, wire::ByteOrder::Little);
        writer.int32(isComplete ? 1 : 0);
        write(writer, ledger);
        writer.int64(expiry);
        return value;
    }

    /// A ledger that cannot be read counts as none, so its client is told that outcomes are unknown.
    static std::optional<StoredLedger> decode(std::string_view value) try {
        wire::Reader reader(value, wire::ByteOrder::Little);
        const bool isComplete = reader.int32() != 0;
        extension::readVerb(reader);
        return StoredLedger{isComplete, extension::readLedger(reader), reader.rest().empty() ? 0 : reader.int64()};
    } catch (const wire::WireError&) {
        return std::nullopt;
    }
};

} // namespace

Ledgers::Open::Open(Ledgers& all, std::string key) : all_(all), key_(std::move(key)) {
    if (!all_.open_.emplace(key_, this).second) {
        throw core::Refusal(wire::Reason::ObjectInUse, "another conversation has resumed this session");
    }
    if (const auto closed = all_.closed_.extract(key_)) {
        load(closed.mapped().value);
        return;
    }
    all_.read(key_, 1, [this, alive = std::weak_ptr(alive_)](const std::vector<core::Record>& found) {
        if (!alive.expired()) {
            load(!found.empty() && found.front().key == key_ ? found.front().value : std::string());
        }
    });
}

Ledgers::Open::~Open() {
    if (ledger_) {
        save(true);
    }
    all_.changed_.erase(this);
    all_.open_.erase(key_);
}

void Ledgers::Open::load(std::string_view value) {
    if (std::optional<StoredLedger> stored = value.empty() ? std::nullopt : StoredLedger::decode(value)) {
        ledger_ = std::move(stored->ledger);
        ledger_->crashes += stored->isComplete ? 0 : 1;
    } else {
        ledger_ = extension::Ledger{.origin = static_cast<std::int64_t>(all_.env_.newNumber())};
    }
    save(false);
}

void Ledgers::Open::save(bool isComplete) {
    if (isComplete) {
        all_.changed_.erase(this);
        all_.close(key_, StoredLedger{true, *ledger_, all_.env_.now() + keptFor}.encode());
    } else {
        all_.journal_.write(core::record::ledger, key_, StoredLedger{false, *ledger_}.encode());
    }
}

void Ledgers::Open::saveLater() {
    if (ledger_ && all_.changed_.insert(this).second && all_.changed_.size() == 1) {
        all_.journal_.writeLast([&changed = all_.changed_] {
            for (Open* each : std::exchange(changed, {})) {
                each->save(false);
            }
        });
    }
}

void Ledgers::Open::erase() {
    ledger_.reset();
    all_.changed_.erase(this);
    all_.close(key_, {});
}

Ledgers::Ledgers(core::QueueManager& manager)
    : env_(manager.env()), journal_(manager.journal()), pageIns_(manager.messages().pageIns()) {
    // Clients that have waited out a long stop come back first.
    sweeping_.set(env_.now() + 10 * minute);
}

void Ledgers::saveAsComplete() {
    for (const auto& [key, open] : open_) {
        if (open->ledger_) {
            open->save(true);
        }
    }
}

void Ledgers::read(std::string firstKey, std::size_t most, std::function<void(const std::vector<core::Record>&)> done) {
    struct Result {
        std::vector<core::Record> records;
        std::string fault;
    };
    const auto result = std::make_shared<Result>();
    const auto onDisk = [result, firstKey = std::move(firstKey), most](core::Store& store) {
        try {
            result->records = store.readRecords(core::record::ledger.name, firstKey, most);
        } catch (const core::OwnershipLost&) {
            throw; // The next owner can read it, and tell the client the truth.
        } catch (const core::StoreError& error) {
            result->fault = error.what();
        }
    };
    pageIns_.request(core::StoreRead{onDisk, [this, result, done = std::move(done)] {
                                         if (!result->fault.empty()) {
                                             env_.warn("a session's ledger cannot be read: {}", result->fault);
                                         }
                                         done(result->records);
                                     }});
}

void Ledgers::close(const std::string& key, std::string value) {
    const core::BatchNumber batch =
        value.empty() ? journal_.erase(core::record::ledger, key) : journal_.write(core::record::ledger, key, value);
    closed_[key] = {batch, std::move(value)};
    forgetting_.setNoLaterThan(env_.now() + 100);
}

/// The disk's thread reports in order, so no read that missed a synced batch is still to be reported.
void Ledgers::forgetSynced() {
    std::erase_if(closed_, [this](const auto& item) { return journal_.isSynced(item.second.batch); });
    if (!closed_.empty()) {
        forgetting_.set(env_.now() + 100);
    }
}

void Ledgers::sweep() {
    static constexpr std::size_t inASlice = 128;
    read(sweptTo_, inASlice, [this](const std::vector<core::Record>& records) {
        for (const core::Record& record : records) {
            if (!open_.contains(record.key) && !closed_.contains(record.key)) {
                expire(record);
            }
        }
        const bool isAtEnd = records.size() < inASlice;
        sweptTo_ = isAtEnd ? std::string() : records.back().key;
        sweeping_.set(env_.now() + (isAtEnd ? 60 * minute : 10));
    });
}

void Ledgers::expire(const core::Record& record) {
    std::optional<StoredLedger> stored = StoredLedger::decode(record.value);
    if (stored && stored->expiry == 0) { // Nobody knows when its client was lost.
        stored->expiry = env_.now() + keptFor;
        close(record.key, stored->encode());
    } else if (!stored || stored->expiry <= env_.now()) {
        close(record.key, {});
    }
}

} // namespace orchard::server
