#include "core/routing/streaming.hpp"

#include "core/messages/outgoing.hpp"

#include <bit>

namespace orchard::core {

Streaming::Streaming(QueueServices& services, Router& router, DirectPuts& directPuts)
    : env_(services.env), messages_(services.messages), directPuts_(directPuts),
      following_(router.arriving.connect(std::bind_front(&Streaming::duplicate, this))) {}

void Streaming::duplicate(UnitOfWork& work, const Queue& queue, const Entry& entry, const Put& put) {
    namespace report = wire::report;
    if (!queue.settings().streams) {
        return;
    }
    if (put.isDuplicate) {
        throw Refusal(Reason::QTypeError, "queue {} has a STREAMQ of its own, and duplicates are not passed on",
                      queue.name());
    }
    const std::string target(queue.definition().text(Attr::STREAMQ));
    Outgoing message = render(entry, messages_.content(*entry.message), PropertyForm::AsPut, env_.now());
    message.descriptor.expiry = wire::unlimited;
    message.descriptor.report &= ~(report::activity | report::anyKind * (1 | report::withData | report::withFullData));
    try {
        // Whoever set STREAMQ needed the authority to put there.
        directPuts_.stage(work, {.isSystem = true}, {target, {}},
                          {.descriptor = message.descriptor,
                           .data = message.head.append(message.rest),
                           .delay = put.delay,
                           .isDuplicate = true});
    } catch (const Refusal& refusal) {
        const std::string text =
            fmt::format("STREAMQ({}) of queue {} gets no duplicate: {}", target, queue.name(), refusal.what());
        if (queue.definition().is(Attr::STRMQOS, "MUSTDUP")) {
            throw Refusal(refusal.reason(), text);
        }
        if (std::has_single_bit(++missed_)) {
            env_.warn("{}; missed so far: {}", text, missed_);
        }
    }
}

} // namespace orchard::core
