#include "orchard/resumptions.hpp"

#include "clients/conversation.hpp"

namespace orchard::server {
namespace {

namespace extension = wire::extension;

constexpr core::Millis keptFor = core::Millis{24} * 60 * 60 * 1000;
constexpr std::size_t mostExpiredInTurn = 1000;
constexpr std::size_t shortestToken = 16, longestToken = 64;

std::string encodeLedger(const extension::Ledger& ledger) {
    std::string bytes;
    wire::Writer writer(bytes, wire::ByteOrder::Little);
    write(writer, ledger);
    bytes.shrink_to_fit();
    return bytes;
}

std::unique_ptr<extension::Ledger> decodeLedger(std::string_view bytes) {
    wire::Reader reader(bytes, wire::ByteOrder::Little);
    extension::readVerb(reader);
    return std::make_unique<extension::Ledger>(extension::readLedger(reader));
}

} // namespace

std::size_t Resumptions::Kept::waitingCost() const {
    return core::treeNodeCost<std::pair<std::string, Kept>> + core::heapCost(key->size() + 1) +
           core::heapCost(encoded.size() + 1) + core::heapCost(3 * sizeof(void*));
}

Resumptions::Claim::Claim(Resumptions& all, Conversation& conversation, const extension::Resume& resume)
    : all_(all), conversation_(conversation),
      token_(wire::toHex(resume.token) + " " + conversation.session().peer().principal.user), attempt_(resume.attempt) {
    if (resume.token.size() < shortestToken || resume.token.size() > longestToken) {
        throw core::Refusal(wire::Reason::OptionsError, "a token has 16 to 64 bytes");
    }
    if (!all_.timeline_.includes(resume.known)) {
        const std::string text =
            fmt::format("queue manager {} has gone back in time, as after a restore from a backup: messages that it "
                        "confirmed may be missing, and acknowledged ones may come again",
                        all_.env_.name);
        all_.env_.warn("{} is told that {}", conversation.session().describe(), text);
        throw core::Refusal(wire::Reason::ReconnectIncompatible, text + "; make a new connection to go on");
    }
    all_.takeOver(*this);
    if (resume.session != 0) {
        kept_ = &all_.claimLedger(std::to_string(resume.session) + " " + token_);
    }
    all_.claims_.emplace(token_, this);
}

Resumptions::Claim::~Claim() {
    const auto [first, last] = all_.claims_.equal_range(token_);
    all_.claims_.erase(std::find_if(first, last, [this](const auto& item) { return item.second == this; }));
    if (kept_ != nullptr) {
        all_.keepWaiting(*kept_);
    }
}

const extension::Ledger& Resumptions::Claim::ledger() const {
    static const extension::Ledger none;
    return kept_ != nullptr ? *kept_->ledger : none;
}

void Resumptions::Claim::count(wire::Reason failure, bool durable) {
    if (kept_ != nullptr) {
        kept_->ledger->count(failure);
    }
    if (durable) {
        saveLater();
    }
}

core::BatchNumber Resumptions::Claim::saveLater() {
    if (kept_ != nullptr && all_.changed_.insert(kept_).second && all_.changed_.size() == 1) {
        all_.journal_.writeLast([&all = all_] { all.saveChanged(); });
    }
    return all_.journal_.latest();
}

core::BatchNumber Resumptions::Claim::forgetLedger() {
    if (kept_ == nullptr) {
        return core::nothingToSync;
    }
    all_.erase(*std::exchange(kept_, nullptr));
    return all_.journal_.latest();
}

Resumptions::Resumptions(core::QueueManager& manager)
    : env_(manager.env()), journal_(manager.journal()), timeline_(manager) {
    for (const core::Record& record : manager.journal().takeRecovered(core::record::ledger)) {
        wire::Reader reader(record.value, wire::ByteOrder::Little);
        const bool complete = reader.int32() != 0;
        auto& [key, kept] = *ledgers_.try_emplace(record.key).first;
        kept.key = &key;
        kept.ledger = decodeLedger(reader.rest());
        kept.ledger->crashes += complete ? 0 : 1;
        keepWaiting(kept);
    }
}

void Resumptions::takeOver(const Claim& claim) {
    std::vector<Conversation*> earlier;
    for (auto [held, end] = claims_.equal_range(claim.token_); held != end; ++held) {
        if (held->second->attempt_ > claim.attempt_) {
            throw core::Refusal(wire::Reason::ConnectionBroken, "the client has connected again since");
        }
        if (held->second->attempt_ < claim.attempt_) {
            earlier.push_back(&held->second->conversation_);
        }
    }
    for (Conversation* conversation : earlier) {
        conversation->socket().protocol().close({wire::StatusCode::ClosedByUser, "the client has connected again"});
        // At once, so that what it holds is free. The client has not crashed, so no backout is counted against a
        // message.
        conversation->disconnect(core::Ending::Stopped);
    }
}

Resumptions::Kept& Resumptions::claimLedger(const std::string& key) {
    const auto [found, isNew] = ledgers_.try_emplace(key);
    Kept& kept = found->second;
    if (isNew) {
        kept.key = &found->first;
        kept.ledger = std::make_unique<extension::Ledger>();
        kept.ledger->origin = static_cast<std::int64_t>(env_.newNumber());
    } else if (!kept.ledger) {
        endWait(kept);
        kept.ledger = decodeLedger(std::exchange(kept.encoded, {}));
    } else {
        throw core::Refusal(wire::Reason::ObjectInUse, "another conversation has resumed this session");
    }
    save(kept, false);
    return kept;
}

void Resumptions::save(const Kept& kept, bool complete) {
    std::string value;
    wire::Writer writer(value, wire::ByteOrder::Little);
    writer.int32(complete ? 1 : 0);
    value += kept.ledger ? encodeLedger(*kept.ledger) : kept.encoded;
    journal_.write(core::record::ledger, *kept.key, std::move(value));
}

void Resumptions::saveChanged() {
    for (const Kept* kept : changed_) {
        save(*kept, false);
    }
    changed_.clear();
}

void Resumptions::markTimeline() {
    if (!claims_.empty()) {
        timeline_.mark();
    }
}

void Resumptions::saveAsComplete() {
    for (const auto& [key, kept] : ledgers_) {
        save(kept, true);
    }
    changed_.clear();
}

void Resumptions::keepWaiting(Kept& kept) {
    kept.encoded = encodeLedger(*kept.ledger);
    kept.ledger.reset();
    memory_.resize(waitingBytes_ += kept.waitingCost());
    kept.place = waiting_.insert(waiting_.end(), &kept);
    kept.expiry = env_.now() + keptFor;
    expire();
}

void Resumptions::endWait(Kept& kept) {
    waiting_.erase(kept.place);
    memory_.resize(waitingBytes_ -= kept.waitingCost());
}

void Resumptions::erase(Kept& kept) {
    if (!kept.ledger) {
        endWait(kept);
    }
    changed_.erase(&kept);
    journal_.erase(core::record::ledger, *kept.key);
    ledgers_.erase(ledgers_.find(*kept.key));
}

void Resumptions::expire() {
    while (waitingBytes_ > env_.memory.total() / 16) {
        erase(*waiting_.front());
    }
    for (std::size_t left = mostExpiredInTurn; left > 0 && !waiting_.empty() && waiting_.front()->expiry <= env_.now();
         --left) {
        erase(*waiting_.front());
    }
    if (!waiting_.empty()) {
        expiring_.set(std::max(waiting_.front()->expiry, env_.now() + 1));
    }
}

} // namespace orchard::server
