#pragma once

#include "core/queues/consumer.hpp"
#include "publishing.hpp"
#include "registrations.hpp"
#include "responder.hpp"

namespace orchard::queued {

/// Carries out the commands on one queue. A command, its effects and its reply share a batch of the journal, so a
/// crash leaves all of them or none. One that must be tried again stays on the queue, and later ones pass it.
class Reader {
public:
    Reader(QueueManager& manager, Registrations& registrations, const std::shared_ptr<Queue>& queue);
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

private:
    struct Feed;
    enum class Disposition { Done, Rests, GoesOn };
    /// The command that is being carried out. It is lent to the reader, which leaves its entry at the same address.
    struct Attempt {
        Attempt(QueueManager& manager, UnitOfWork& work, Request itsRequest)
            : request(std::move(itsRequest)), responder(manager, work, request) {}

        Request request;
        Responder responder;
        std::optional<Order> order;
        std::size_t topicsBegun = 0;
    };

    bool serveOne();
    bool mustYield();
    /// False if there is no command to take. It makes no Attempt for one that is damaged.
    bool takeNext();
    Disposition goOn(Attempt& attempt);
    void conclude(Disposition disposition);
    Outcome carryOut(const Request& request, const Order& order);
    Disposition fail(const Request& request, Responder& responder, const Refusal& refusal);
    Disposition retryOrSetAside(const Request& request, const Refusal& refusal);
    Disposition failAndReport(const Request& request, Responder& responder, const Refusal& refusal);
    std::int64_t retriesFor(const Request& request) const;
    Disposition answer(const Request& request, Responder& responder, const Outcome& outcome);
    void warn(const Request& request, const Refusal& refusal, const std::string& consequence);

    QueueManager& manager_;
    Registrations& registrations_;
    /// Applications look at IPPROCS to learn whether the interface is running.
    OpenQueue input_;
    UnitOfWork work_;
    Publishing publishing_{manager_};
    Consumer consumer_;
    std::optional<Attempt> attempt_;
    Alarm resuming_;
    /// Since the last time that it let the sockets have a turn.
    std::size_t served_ = 0;
    std::map<std::string, std::uint64_t> warnings_;
};

} // namespace orchard::queued
