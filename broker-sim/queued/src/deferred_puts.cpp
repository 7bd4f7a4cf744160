#include "queued/deferred_puts.hpp"

namespace orchard::queued {
namespace {

using namespace core;
using wire::has;

constexpr std::size_t mostBytesInSession = 256 << 10;

std::string encode(const Principal& sender, const Remote& destination, const Content& content) {
    std::string bytes;
    wire::Writer writer(bytes, wire::ByteOrder::Little);
    writer.counted(sender.user);
    writer.int32(sender.isUnrestricted || sender.isSystem ? 1 : 0);
    writer.counted(destination.queue);
    writer.counted(destination.manager);
    writer.bytes(*content.bytes());
    return bytes;
}

BatchNumber put(QueueManager& manager, const Record& record, bool isStored) {
    wire::Reader reader(record.value, wire::ByteOrder::Little);
    const Principal sender{.user = std::string(reader.counted()), .isUnrestricted = reader.int32() != 0};
    const Remote destination{std::string(reader.counted()), std::string(reader.counted())};
    const Content content(std::make_shared<std::string>(reader.rest()));
    const wire::Descriptor descriptor = content.descriptor();
    UnitOfWork work(manager.env());
    try {
        manager.directPuts().stage(work, sender, destination, {descriptor, content.data()});
    } catch (const Refusal& refusal) {
        const bool isKept =
            manager.deadLetters().stage(work, descriptor, content.data(), destination, refusal.reason());
        manager.env().warn("a deferred command of user {} cannot be put: {}{}", sender.user, refusal.what(),
                           isKept     ? "; it went to the dead-letter queue"
                           : isStored ? "; it is tried again at the next start"
                                      : "; it was dropped");
        if (!isKept) {
            return nothingToSync;
        }
    }
    const BatchNumber erased = isStored ? manager.journal().erase(record::deferredPut, record.key) : nothingToSync;
    return std::max(erased, work.commit(erased));
}

} // namespace

BatchNumber DeferredPuts::add(const Session& session, const Handle& handle, wire::Descriptor& descriptor,
                              std::int32_t options, std::string_view data) {
    if (!has(handle.options, wire::openOption::output)) {
        throw Refusal(Reason::NotOpenForOutput, handle.name + " is not open for output");
    }
    if (!handle.queue || !(handle.remote || handle.queue->status().takesCommands) ||
        has(options, wire::putOption::syncpoint)) {
        throw Refusal(Reason::FunctionNotSupported,
                      "only a publish/subscribe command outside a unit of work can be deferred");
    }
    std::size_t bytes = data.size();
    for (const Waiting& each : waiting_) {
        bytes += each.record.value.size();
    }
    if (bytes > mostBytesInSession) {
        throw Refusal(Reason::StorageNotAvailable, "a session's deferred commands have at most {} bytes",
                      mostBytesInSession);
    }

    // Of the application's descriptor, only what a command and its reply need is kept.
    wire::Descriptor whole = ownDescriptor(manager_.env(), "");
    const bool isPersistent =
        descriptor.persistence == wire::persistence::yes ||
        (descriptor.persistence != wire::persistence::no && handle.defaults.persistence == wire::persistence::yes);
    std::tie(whole.report, whole.type, whole.encoding, whole.ccsid, whole.format, whole.replyToQueue) =
        std::tie(descriptor.report, descriptor.type, descriptor.encoding, descriptor.ccsid, descriptor.format,
                 descriptor.replyToQueue);
    if (!descriptor.replyToQueueManager.view().empty()) {
        whole.replyToQueueManager = descriptor.replyToQueueManager;
    }
    whole.version = descriptor.version;
    whole.persistence = isPersistent ? wire::persistence::yes : wire::persistence::no;
    whole.correlationId =
        has(options, wire::putOption::newCorrelationId) ? manager_.env().newId() : descriptor.correlationId;
    whole.user = session.peer().principal.user;
    descriptor = whole;

    Record record{std::string(record::deferredPut.name), wire::toHex(whole.messageId.view()),
                  encode(session.peer().principal, handle.remote.value_or(Remote{handle.name, manager_.name()}),
                         Content(whole, {}, data))};
    waiting_.push_back({whole.messageId, record, isPersistent});
    return isPersistent ? manager_.journal().add(std::move(record)) : nothingToSync;
}

DeferredPuts::Waiting DeferredPuts::take(const wire::Id& messageId) {
    const auto found = std::ranges::find(waiting_, messageId, &Waiting::messageId);
    if (found == waiting_.end()) {
        throw Refusal(Reason::NoMsgAvailable, "the session has deferred no message with that id");
    }
    Waiting taken = std::move(*found);
    waiting_.erase(found);
    return taken;
}

BatchNumber DeferredPuts::release(const wire::Id& messageId) {
    const Waiting taken = take(messageId);
    return put(manager_, taken.record, taken.isStored);
}

BatchNumber DeferredPuts::cancel(const wire::Id& messageId) {
    const Waiting taken = take(messageId);
    return taken.isStored ? manager_.journal().erase(record::deferredPut, taken.record.key) : nothingToSync;
}

BatchNumber DeferredPuts::releaseAll() {
    BatchNumber batch = nothingToSync;
    for (const Waiting& each : std::exchange(waiting_, {})) {
        batch = std::max(batch, put(manager_, each.record, each.isStored));
    }
    return batch;
}

void DeferredPuts::releaseRecovered(QueueManager& manager) {
    for (const Record& record : manager.journal().takeRecovered(record::deferredPut)) {
        put(manager, record, true);
    }
}

} // namespace orchard::queued
