// The part of Router that puts away messages which cannot be delivered.

#include "core/queue_manager.hpp"
#include "core/router.hpp"
#include "wire/rfh2.hpp"

namespace orchard::core {

bool Router::stageDeadLetter(UnitOfWork& work, const Entry& entry, const Remote& destination, Reason reason) {
    Context& context = manager_.context();
    if (manager_.objects().queueManager().text("DEADQ").empty()) {
        return false;
    }
    std::optional<Content> content;
    try {
        content = context.messages.content(*entry.message);
    } catch (const DamagedBody&) {
        return false; // it stays where it is, and its next reader is told
    }
    const Outgoing original = render(entry, *content, PropertyForm::AsPut, context.now);
    return stageDeadLetter(work, original.descriptor, original.head + std::string(original.rest), destination, reason);
}

bool Router::stageDeadLetter(UnitOfWork& work, wire::Descriptor descriptor, std::string_view original,
                             const Remote& destination, Reason reason) {
    const Context& context = manager_.context();
    const std::shared_ptr<Queue> queue = manager_.objects().localQueue(manager_.objects().queueManager().text("DEADQ"));
    if (!queue || (queue->name() == destination.queue && destination.manager == manager_.name()) ||
        queue->obstacle(original.size()) != Reason::None) {
        return false;
    }
    // A dead letter that was moved back and has failed again gets a new header in place of its old one.
    if (descriptor.format.view() == wire::format::deadLetter) {
        try {
            wire::Reader reader(original, wire::orderOfEncoding(descriptor.encoding));
            const auto old = reader.read<wire::DeadLetterHeader>();
            std::tie(descriptor.encoding, descriptor.ccsid, descriptor.format) =
                std::tie(old.encoding, old.ccsid, old.format);
            original = reader.rest();
        } catch (const wire::WireError&) {
            // It only claims to have one.
        }
    }
    wire::Descriptor clock;
    clock.setPutTime(context.now);
    std::string data;
    wire::Writer(data, wire::ByteOrder::Big)
        .write(wire::DeadLetterHeader{.reason = static_cast<std::int32_t>(reason),
                                      .queue = destination.queue,
                                      .queueManager = destination.manager,
                                      .encoding = descriptor.encoding,
                                      .ccsid = descriptor.ccsid,
                                      .format = descriptor.format,
                                      .applicationType = queueManagerApplication,
                                      .application = manager_.name(),
                                      .putDate = clock.putDate,
                                      .putTime = clock.putTime});
    data.append(original);
    descriptor.format = wire::format::deadLetter;
    descriptor.encoding = wire::bigEndianEncoding;
    descriptor.ccsid = wire::utf8;
    work.stage({queue, makeEntry({descriptor, data}, Content(descriptor, {}, data))});
    ++manager_.context().counters.deadLetters;
    return true;
}

bool Router::setAside(const Queue& queue, const Entry& entry) {
    UnitOfWork work(manager_);
    const std::shared_ptr<Queue> target = manager_.objects().localQueue(queue.definition().text("BOQNAME"));
    std::string where = "the dead-letter queue";
    const std::string text =
        "a message on queue " + queue.name() + " has failed " + std::to_string(entry.failures) + " times";
    if (target && target.get() != &queue && target->obstacle(entry.message->size) == Reason::None) {
        Entry moved = entry.copy();
        moved.backouts = moved.failures = 0;
        work.stage({target, std::move(moved)});
        where = target->name();
    } else if (!stageDeadLetter(work, entry, {queue.name(), manager_.name()}, Reason::BackoutThresholdReached)) {
        if (entry.failures == queue.settings().backoutThreshold) {
            manager_.context().log(Severity::Warning, text + " and stays: neither BOQNAME nor DEADQ can take it");
        }
        return false;
    }
    work.commit();
    manager_.context().log(Severity::Warning, text + " and is moved to " + where);
    return true;
}

} // namespace orchard::core
