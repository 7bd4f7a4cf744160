#pragma once

#include "core/consumer.hpp"
#include "queued/registrations.hpp"
#include "queued/responder.hpp"
#include "queued/retained_order.hpp"

namespace orchard::core::queued {

/// Carries out the commands on one queue. A command, its effects and its reply share a batch of the journal, so a
/// crash leaves all of them or none. One that must be tried again rests on the queue, while the others go past it.
class Reader {
public:
    Reader(QueueManager& manager, Registrations& registrations, std::shared_ptr<Queue> queue);
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader();

private:
    class Feed;
    enum class Fate { Done, Rests };

    bool serveOne();
    bool mustYield();
    Fate attempt(const Request& request);
    Outcome carryOut(const Request& request, const Order& order);
    Fate fail(const Request& request, Responder& responder, const Refusal& refusal);
    Fate retryOrSetAside(const Request& request, const Refusal& refusal);
    Fate failAndReport(const Request& request, Responder& responder, const Refusal& refusal);
    std::int64_t retriesFor(const Request& request) const;
    Fate answer(const Request& request, Responder& responder, const Outcome& outcome);
    void warn(const Request& request, const Refusal& refusal, const std::string& consequence);

    QueueManager& manager_;
    Registrations& registrations_;
    RetainedOrder retained_{manager_};
    UnitOfWork work_;
    Consumer consumer_;
    Alarm resuming_;
    /// Since the last time that it let the sockets have a turn.
    std::size_t served_ = 0;
    std::map<std::string, std::uint64_t> warnings_;
};

} // namespace orchard::core::queued
