#pragma once

#include "client/transaction.hpp"

#include <deque>
#include <list>

namespace orchard::amqp {

class Outbox;

/// A link on which messages leave.
class SenderLink final : public Link {
public:
    SenderLink(Channel& channel, Terms terms, Outbox& outbox) : Link{channel, std::move(terms)}, outbox_{outbox} {}
    ~SenderLink() override;

    bool hasCredit() const { return isAttached() && pn_link_credit(get()) > 0; }
    using Link::transfer;

private:
    void flowed() override;
    void updated(pn_delivery_t* delivery) override;
    void ended() override;

    Outbox& outbox_;
};

/// A session's sends, from their start until the broker has answered. Under the transport's lock.
class Outbox {
public:
    /// Who gets the result: the waiting caller, takeOutcome(), or the failure sink.
    enum class Report { Caller, Outcome, FailureOnly };

    /// `transaction` is null unless sends are part of it.
    Outbox(Channel& channel, Transaction* transaction, api::FailureSink sendFailed);

    /// Whether a send that is cut off can be made again, because the broker would detect the duplicate.
    bool repeatsSends() const;
    bool hasRoom() const;
    /// Needs room, the link's credit, and an open transaction if there is one. For Report::Caller it waits, and
    /// throws.
    void send(Lock& lock, SenderLink& link, std::string bytes, bool repeatable, Report report);

    std::optional<std::exception_ptr> takeOutcome();
    /// Waits for every answer, and gives up the sends that get none within SENDTIMEOUT or the time limit of a close.
    void awaitAnswers(Lock& lock);
    /// The first failed send since the last call, for which the transaction must roll back; null if none.
    std::exception_ptr takeFailedSend() { return std::exchange(failedSend_, nullptr); }
    /// Why sends that nobody waited for were lost with the connection, since this was last asked.
    std::exception_ptr takeLoss() { return std::exchange(loss_, nullptr); }

    void stateChanged();

private:
    friend class SenderLink;
    struct Send;
    using Sends = std::list<std::shared_ptr<Send>>;

    struct Send {
        SenderLink* link = nullptr;
        Report report = Report::Caller;
        std::size_t size = 0;
        /// Kept only if it can be repeated.
        std::string bytes;
        /// Null while it waits to be repeated.
        pn_delivery_t* delivery = nullptr;
        Sends::iterator place;
        std::optional<std::exception_ptr> outcome;
    };

    void transmit(Send& send, std::string_view bytes);
    void repeat();
    void answered(pn_delivery_t* delivery);
    void linkEnded(const SenderLink& link, const std::exception_ptr& fault);
    void finish(Send& send, const std::exception_ptr& failure);
    void finishInDoubt(Send& send, const std::string& why, std::exception_ptr cause = {});

    Channel& channel_;
    Transport& transport_;
    Transaction* const transaction_;
    const api::FailureSink sendFailed_;
    /// In the order of sending.
    Sends unanswered_;
    std::size_t unansweredBytes_ = 0;
    /// How many of them wait to be sent again.
    std::size_t toRepeat_ = 0;
    /// The broker that they were sent to.
    std::string broker_;
    std::deque<std::shared_ptr<Send>> outcomes_;
    std::exception_ptr failedSend_;
    std::exception_ptr loss_;
};

} // namespace orchard::amqp
