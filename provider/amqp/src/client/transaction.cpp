#include "client/transaction.hpp"

#include "mapping/codec.hpp"

namespace orchard::amqp {
namespace {

constexpr std::uint64_t numberOf(Descriptor descriptor) {
    return static_cast<std::uint64_t>(descriptor);
}

Link::Terms coordinatorTerms() {
    return {.attempt = "cannot begin a transaction", .describe = [](pn_terminus_t* target) {
                pn_terminus_set_type(target, PN_COORDINATOR);
                describeNode(target, "", {"amqp:local-transactions"});
            }};
}

std::string request(Descriptor kind, const std::function<void(Writer&)>& writeFields) {
    std::string bytes;
    Writer writer{bytes};
    writer.describe(Descriptor::Value);
    writer.describe(kind);
    writer.beginList();
    writeFields(writer);
    writer.end();
    return bytes;
}

/// Gives the delivery a transactional state, and returns the place for that state's fields. In this order, because
/// Proton after 0.40 clears the fields when the state changes, and a program may be run with a newer one than it was
/// built for.
pn_data_t* enlist(pn_delivery_t* delivery) {
    pn_delivery_update(delivery, numberOf(Descriptor::TransactionalState));
    pn_data_t* fields = pn_disposition_data(pn_delivery_local(delivery));
    pn_data_clear(fields);
    return fields;
}

} // namespace

Transaction::Transaction(Channel& channel, std::function<void()> onLoss)
    : Link{channel, coordinatorTerms()}, onLoss_{std::move(onLoss)} {}

void Transaction::declare() {
    declareRefusal_.reset();
    declaring_ = transfer(request(Descriptor::Declare, [](Writer& writer) { writer.null(); }));
}

void Transaction::begin(Lock& lock) {
    if (isOpen()) {
        return;
    }
    openNow(lock);
    if (declaring_ == nullptr && !isOpen()) {
        declare();
    }
    channel().awaitAnswer(lock, [this] { return declaring_ == nullptr; });
    if (declareRefusal_) {
        fail(declareRefusal_->reason, terms().attempt + ": " + declareRefusal_->text);
    }
    if (!isOpen()) {
        std::rethrow_exception(fault());
    }
}

void Transaction::addSend(pn_delivery_t* delivery) {
    pn_data_fill(enlist(delivery), "[z]", id_.size(), id_.data());
    hasWork_ = true;
}

void Transaction::addReceipt(pn_delivery_t* delivery) {
    pn_data_fill(enlist(delivery), "[zDL[]]", id_.size(), id_.data(), numberOf(Descriptor::Accepted));
    pn_delivery_settle(delivery);
    hasWork_ = true;
}

void Transaction::discharge(Lock& lock, bool commit) {
    if (!std::exchange(hasWork_, false)) {
        return;
    }
    discharged_ = false;
    dischargeRefusal_.reset();
    discharging_ = transfer(request(Descriptor::Discharge, [&](Writer& writer) {
        writer.binary(id_);
        writer.value(!commit, {});
    }));
    id_.clear();
    declare(); // Now, so that the next transaction costs no round trip of its own.
    channel().wait(lock, [this] { return discharging_ == nullptr; });
    if (discharging_ != nullptr) {
        transport().abortConnection("it did not answer within CONNECTTIMEOUT of a close");
    }
    if (dischargeRefusal_) {
        fail(Reason::BackedOut, "the broker rolled the transaction back: " + dischargeRefusal_->text);
    }
    if (!discharged_) {
        throw Interrupted{};
    }
}

void Transaction::updated(pn_delivery_t* delivery) {
    const std::uint64_t state = pn_delivery_remote_state(delivery);
    if ((delivery != declaring_ && delivery != discharging_) || (state == 0 && !pn_delivery_settled(delivery))) {
        return;
    }
    pn_disposition_t* answer = pn_delivery_remote(delivery);
    if (delivery == discharging_) {
        discharging_ = nullptr;
        discharged_ = state == PN_ACCEPTED;
        if (state == PN_REJECTED) {
            dischargeRefusal_.emplace(pn_disposition_condition(answer));
        }
    } else {
        declaring_ = nullptr;
        pn_bytes_t id{};
        if (state == numberOf(Descriptor::Declared)) {
            pn_data_scan(pn_disposition_data(answer), "[z]", &id);
        }
        id_ = viewOf(id);
        if (!isOpen()) {
            declareRefusal_.emplace(pn_disposition_condition(answer));
        }
    }
    pn_delivery_settle(delivery);
    channel().makeActivity();
}

void Transaction::ended() {
    id_.clear();
    declaring_ = discharging_ = nullptr;
    if (std::exchange(hasWork_, false)) {
        onLoss_();
    }
}

} // namespace orchard::amqp
