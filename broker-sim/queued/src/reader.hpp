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
    enum class Disposition { Done, Rests };

    bool serveOne();
    bool mustYield();
    Disposition attempt(const Request& request);
    Outcome carryOut(const Request& request, const Order& order);
    Disposition fail(const Request& request, Responder& responder, const Refusal& refusal);
    Disposition retryOrSetAside(const Request& request, const Refusal& refusal);
    Disposition failAndReport(const Request& request, Responder& responder, const Refusal& refusal);
    std::int64_t retriesFor(const Request& request) const;
    Disposition answer(const Request& request, Responder& responder, const Outcome& outcome);
    void warn(const Request& request, const Refusal& refusal, const std::string& consequence);

    QueueManager& manager_;
    Registrations& registrations_;
    Publishing publishing_{manager_};
    /// Applications look at IPPROCS to learn whether the interface is running.
    OpenQueue input_;
    UnitOfWork work_;
    Consumer consumer_;
    Alarm resuming_;
    /// Since the last time that it let the sockets have a turn.
    std::size_t served_ = 0;
    std::map<std::string, std::uint64_t> warnings_;
};

} // namespace orchard::queued
