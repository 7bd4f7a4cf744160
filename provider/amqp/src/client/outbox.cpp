#include "client/outbox.hpp"

#include "mapping/codec.hpp"

namespace orchard::amqp {
namespace {

/// Well within the 20,000 ids that Artemis remembers for each address.
constexpr std::size_t mostUnanswered = 1024;
constexpr std::size_t mostUnansweredBytes = 4 << 20;

/// The outcome of a transfer, which inside a transaction is wrapped. 0 while there is none.
std::uint64_t outcomeOf(pn_delivery_t* delivery) {
    std::uint64_t state = pn_delivery_remote_state(delivery);
    if (state == static_cast<std::uint64_t>(Descriptor::TransactionalState)) {
        pn_data_scan(pn_disposition_data(pn_delivery_remote(delivery)), "[.DL.]", &state);
    }
    return state == PN_RECEIVED ? 0 : state;
}

} // namespace

SenderLink::~SenderLink() {
    outbox_.linkEnded(*this, failure(Reason::HobjError, "its producer was closed"));
}

void SenderLink::flowed() {
    outbox_.repeat();
    channel().makeActivity();
}

void SenderLink::updated(pn_delivery_t* delivery) {
    outbox_.answered(delivery);
}

void SenderLink::ended() {
    outbox_.linkEnded(*this, fault());
}

Outbox::Outbox(Channel& channel, Transaction* transaction, api::FailureSink sendFailed)
    : channel_{channel}, transport_{channel.transport()}, transaction_{transaction},
      sendFailed_{std::move(sendFailed)} {}

bool Outbox::repeatsSends() const {
    return transaction_ == nullptr && transport_.reconnects() && transport_.broker().isArtemis;
}

bool Outbox::hasRoom() const {
    return toRepeat_ == 0 && unanswered_.size() < mostUnanswered && unansweredBytes_ < mostUnansweredBytes;
}

void Outbox::transmit(Send& send, std::string_view bytes) {
    send.delivery = send.link->transfer(bytes);
    pn_delivery_set_context(send.delivery, &send);
    if (transaction_ != nullptr) {
        transaction_->addSend(send.delivery);
    }
}

void Outbox::send(Lock& lock, SenderLink& link, std::string bytes, bool repeatable, Report report) {
    const auto send = std::make_shared<Send>(Send{.link = &link, .report = report, .size = bytes.size()});
    if (unanswered_.empty()) {
        broker_ = transport_.broker().identity;
    }
    send->place = unanswered_.insert(unanswered_.end(), send);
    unansweredBytes_ += send->size;
    transmit(*send, bytes);
    send->bytes = repeatable ? std::move(bytes) : std::string{};
    transport_.flush();
    if (report == Report::Outcome) {
        outcomes_.push_back(send);
    } else if (report == Report::Caller) {
        if (!channel_.wait(lock, [&] { return send->outcome.has_value(); }, transport_.sendDeadline())) {
            finishInDoubt(*send, "SENDTIMEOUT or a close ended the wait");
        }
        if (*send->outcome) {
            std::rethrow_exception(*send->outcome);
        }
    }
}

void Outbox::answered(pn_delivery_t* delivery) {
    auto* send = static_cast<Send*>(pn_delivery_get_context(delivery));
    const std::uint64_t outcome = outcomeOf(delivery);
    if (send == nullptr || (outcome == 0 && !pn_delivery_settled(delivery))) {
        return;
    }
    if (outcome == PN_ACCEPTED) {
        return finish(*send, nullptr);
    }
    const Condition refusal{pn_disposition_condition(pn_delivery_remote(delivery))};
    finish(*send, failure(outcome == PN_REJECTED ? refusal.reason : Reason::ResourceProblem,
                          send->link->terms().attempt + ": " + refusal.text));
}

/// The send may be destroyed by this.
void Outbox::finish(Send& send, const std::exception_ptr& failure) {
    if (send.delivery != nullptr) {
        pn_delivery_set_context(send.delivery, nullptr);
        pn_delivery_settle(send.delivery);
    } else {
        --toRepeat_;
    }
    unansweredBytes_ -= send.size;
    send.bytes = std::string{};
    send.outcome = failure;
    if (failure && send.report == Report::FailureOnly) {
        if (transaction_ != nullptr) {
            failedSend_ = failedSend_ ? failedSend_ : failure;
        } else if (transport_.hasEnded()) {
            loss_ = failure;
        } else {
            sendFailed_(failure);
        }
    }
    unanswered_.erase(send.place);
    channel_.makeActivity();
}

void Outbox::finishInDoubt(Send& send, const std::string& why, std::exception_ptr cause) {
    const std::string text =
        fmt::format("{}: it is unknown whether the message arrived, because {}", send.link->terms().attempt, why);
    const std::exception_ptr doubt = failure(Reason::CallInterrupted, text, std::move(cause));
    if (transaction_ != nullptr && !failedSend_) {
        failedSend_ = doubt;
    }
    finish(send, doubt);
}

void Outbox::linkEnded(const SenderLink& link, const std::exception_ptr& fault) {
    for (const std::shared_ptr<Send>& send : Sends{unanswered_}) {
        if (send->link != &link) {
            continue;
        }
        if (fault) {
            finishInDoubt(*send, "its link was ended", fault);
        } else if (std::exchange(send->delivery, nullptr) != nullptr) {
            ++toRepeat_;
        }
    }
    repeat();
}

void Outbox::stateChanged() {
    for (const std::shared_ptr<Send>& send : Sends{unanswered_}) {
        if (transport_.hasEnded() && !transport_.reconnects()) {
            finish(*send, transport_.failure());
        } else if (transport_.hasEnded()) {
            finishInDoubt(*send, "the connection was not restored", transport_.failure());
        } else if (transaction_ != nullptr) {
            finish(*send, nullptr); // The commit tells that it was rolled back.
        } else if (send->bytes.empty() || (transport_.isUp() && transport_.broker().identity != broker_)) {
            finishInDoubt(*send, "the connection was lost, and did not return to a broker that would know a copy");
        }
    }
    repeat();
}

void Outbox::repeat() {
    for (auto next = unanswered_.begin(); toRepeat_ > 0 && transport_.isUp() && next != unanswered_.end(); ++next) {
        if (Send& send = **next; send.delivery == nullptr) {
            if (send.bytes.empty() || !send.link->hasCredit() || transport_.broker().identity != broker_) {
                return;
            }
            --toRepeat_;
            transmit(send, send.bytes);
        }
    }
}

std::optional<std::exception_ptr> Outbox::takeOutcome() {
    const std::optional<std::exception_ptr> outcome = outcomes_.empty() ? std::nullopt : outcomes_.front()->outcome;
    if (outcome) {
        outcomes_.pop_front();
    }
    return outcome;
}

void Outbox::awaitAnswers(Lock& lock) {
    channel_.wait(lock, [this] { return unanswered_.empty(); }, transport_.sendDeadline());
    while (!unanswered_.empty()) {
        finishInDoubt(*unanswered_.front(), "SENDTIMEOUT or a close ended the wait");
    }
}

} // namespace orchard::amqp
