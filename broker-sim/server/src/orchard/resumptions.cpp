#include "orchard/resumptions.hpp"

#include "clients/conversation.hpp"

namespace orchard::server {
namespace {

namespace extension = wire::extension;

constexpr std::size_t shortestToken = 16, longestToken = 64;

} // namespace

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
        open_.emplace(all_.ledgers_, std::to_string(resume.session) + " " + token_);
    }
    all_.claims_.emplace(token_, this);
}

Resumptions::Claim::~Claim() {
    const auto [first, last] = all_.claims_.equal_range(token_);
    all_.claims_.erase(std::find_if(first, last, [this](const auto& item) { return item.second == this; }));
}

const extension::Ledger* Resumptions::Claim::ledger() {
    static const extension::Ledger none;
    return open_ ? open_->ledger() : &none;
}

void Resumptions::Claim::count(wire::Reason failure, bool durable) {
    if (open_) {
        open_->ledger()->count(failure);
    }
    if (durable) {
        saveLater();
    }
}

core::BatchNumber Resumptions::Claim::saveLater() {
    if (open_) {
        open_->saveLater();
    }
    return all_.journal_.latest();
}

core::BatchNumber Resumptions::Claim::forgetLedger() {
    if (!open_) {
        return core::nothingToSync;
    }
    open_->erase();
    open_.reset();
    return all_.journal_.latest();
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

void Resumptions::markTimeline() {
    if (!claims_.empty()) {
        timeline_.mark();
    }
}

} // namespace orchard::server
