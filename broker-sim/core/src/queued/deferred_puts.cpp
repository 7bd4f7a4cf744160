#include "core/deferred_puts.hpp"

#include "core/queue_manager.hpp"
#include "core/routes.hpp"

namespace orchard::core {
namespace {

using wire::has;

constexpr const char* recordKind = "deferred put";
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

void put(QueueManager& manager, const Record& record, bool isStored) {
    wire::Reader reader(record.value, wire::ByteOrder::Little);
    const Principal sender{.user = std::string(reader.counted()), .isUnrestricted = reader.int32() != 0};
    const Remote destination{std::string(reader.counted()), std::string(reader.counted())};
    const Content content(std::make_shared<std::string>(reader.rest()));
    const wire::Descriptor descriptor = content.descriptor();
    UnitOfWork work(manager);
    try {
        stageArrival(manager, work, sender, destination, {descriptor, content.data()});
    } catch (const Refusal& refusal) {
        const bool isKept =
            manager.deadLetters().stage(work, descriptor, content.data(), destination, refusal.reason());
        manager.context().log(Severity::Warning, "a deferred command of user " + sender.user +
                                                     " cannot be put: " + refusal.what() +
                                                     (isKept     ? "; it went to the dead-letter queue"
                                                      : isStored ? "; it is tried again at the next start"
                                                                 : "; it was dropped"));
        if (!isKept) {
            return;
        }
    }
    if (isStored) {
        manager.context().journal.add(change::EraseRecord{recordKind, record.key});
    }
    work.commit();
}

} // namespace

void DeferredPuts::add(const Session& session, const Handle& handle, wire::Descriptor& descriptor, std::int32_t options,
                       std::string_view data) {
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
        throw Refusal(Reason::StorageNotAvailable,
                      "a session's deferred commands have at most " + std::to_string(mostBytesInSession) + " bytes");
    }

    // Of the application's descriptor, only what a command and its reply need is kept.
    wire::Descriptor whole = manager_.ownDescriptor("");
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
        has(options, wire::putOption::newCorrelationId) ? manager_.context().newId() : descriptor.correlationId;
    whole.user = session.peer().principal.user;
    descriptor = whole;

    Record record{recordKind, wire::toHex(whole.messageId.view()),
                  encode(session.peer().principal, handle.remote.value_or(Remote{handle.name, manager_.name()}),
                         Content(whole, {}, data))};
    if (isPersistent) {
        manager_.context().journal.add(record);
    }
    waiting_.push_back({whole.messageId, std::move(record), isPersistent});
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

void DeferredPuts::release(const wire::Id& messageId) {
    const Waiting taken = take(messageId);
    put(manager_, taken.record, taken.isStored);
}

void DeferredPuts::cancel(const wire::Id& messageId) {
    if (const Waiting taken = take(messageId); taken.isStored) {
        manager_.context().journal.add(change::EraseRecord{recordKind, taken.record.key});
    }
}

void DeferredPuts::releaseAll() {
    for (const Waiting& each : std::exchange(waiting_, {})) {
        put(manager_, each.record, each.isStored);
    }
}

void DeferredPuts::releaseRecovered(QueueManager& manager) {
    for (const Record& record : manager.takeRecovered(recordKind)) {
        put(manager, record, true);
    }
}

} // namespace orchard::core
