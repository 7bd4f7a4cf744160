#include "core/queues/queue_settings.hpp"

#include "core/messages/put.hpp"

namespace orchard::core {
namespace {

std::shared_ptr<const wire::SetAside> asideIn(const Definition& queue) {
    wire::Reader reader(queue.state.rare->setAside, wire::ByteOrder::Little);
    return reader.rest().empty() ? nullptr : std::make_shared<wire::SetAside>(wire::SetAside::read(reader));
}

} // namespace

QueueSettings QueueSettings::of(const Definition& queue) {
    return {.maxDepth = static_cast<std::size_t>(queue.number(Attr::MAXDEPTH)),
            .maxLength = static_cast<std::size_t>(queue.number(Attr::MAXMSGL)),
            .canPut = queue.is(Attr::PUT, "ENABLED"),
            .canGet = queue.is(Attr::GET, "ENABLED"),
            .byPriority = queue.is(Attr::MSGDLVSQ, "PRIORITY"),
            .temporary = queue.is(Attr::DEFTYPE, "TEMPDYN"),
            .persistentByDefault = queue.is(Attr::DEFPSIST, "YES"),
            .storesAll = queue.is(Attr::NPMCLASS, "HIGH") && !queue.is(Attr::DEFTYPE, "TEMPDYN"),
            .streams = !queue.text(Attr::STREAMQ).empty(),
            .triggers = queue.is(Attr::TRIGGER, "YES") && !queue.is(Attr::TRIGTYPE, "NONE"),
            .defaultPriority = static_cast<std::int32_t>(queue.number(Attr::DEFPRTY)),
            .backoutThreshold = queue.number(Attr::BOTHRESH),
            .longestLife = longestLifeOf(queue),
            .aside = asideIn(queue)};
}

} // namespace orchard::core
