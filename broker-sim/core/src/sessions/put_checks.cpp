#include "core/sessions/put_checks.hpp"

#include "core/base/limits.hpp"
#include "core/messages/put.hpp"
#include "wire/rfh2.hpp"

namespace orchard::core {
namespace {

using wire::has;
namespace putOption = wire::putOption;

constexpr std::size_t tooShortToCount = limits::properties * std::string_view("<a/>").size();

void requireModestProperties(const wire::Descriptor& descriptor, std::string_view data, std::size_t maxLength) try {
    if (data.size() <= std::min(maxLength, tooShortToCount)) {
        return;
    }
    wire::MessageParts parts = wire::takeApart(descriptor, data);
    const std::size_t length = parts.hasRfh2 ? data.size() - parts.body.size() : 0;
    if (length > maxLength) {
        throw Refusal(Reason::PropertiesTooBig,
                      "the queue manager has MAXPROPL({}), and the message's RFH2 has {} bytes", maxLength, length);
    }
    std::size_t count = 0;
    while (const std::optional<std::string_view> folder = parts.folders.next()) {
        for (wire::FolderReader reader(*folder); reader.next();) {
            if (++count > limits::properties) {
                throw Refusal(Reason::PropertiesTooBig, "a message has at most {} properties and JMS headers",
                              limits::properties);
            }
        }
    }
} catch (const wire::WireError&) {
    return; // A malformed header gives no properties.
}

const Definition* aliasOf(const Objects& objects, const Handle& handle) {
    return handle.kind == ObjectKind::AliasQueue || handle.kind == ObjectKind::RemoteQueue
               ? objects.find(handle.kind, handle.name)
               : nullptr;
}

} // namespace

PutChecks::PutChecks(Environment& env, const MessagePool& messages, const Objects& objects,
                     const Authorizer& authorizer, const Peer& peer)
    : env_(env), messages_(messages), objects_(objects), authorizer_(authorizer), peer_(peer) {
    context_.user = peer_.principal.user;
    context_.application = peer_.application;
    context_.applicationType = peer_.applicationType;
    context_.replyToQueueManager = env_.name;
}

void PutChecks::complete(wire::Descriptor& descriptor, const Handle& handle, std::int32_t options) {
    if (descriptor.persistence == wire::persistence::asDefined ||
        descriptor.persistence == wire::persistence::asParent) {
        descriptor.persistence = handle.defaults.persistence;
    }
    if (descriptor.priority == wire::priority::asDefined) {
        descriptor.priority = handle.defaultPriority;
    }
    if (descriptor.persistence != wire::persistence::no && descriptor.persistence != wire::persistence::yes) {
        throw Refusal(Reason::PersistenceError, "persistence {} is unknown", descriptor.persistence);
    }
    if (descriptor.priority < 0) {
        throw Refusal(Reason::PriorityError, "priority {} is below 0", descriptor.priority);
    }
    if (descriptor.expiry <= 0 && descriptor.expiry != wire::unlimited) {
        throw Refusal(Reason::ExpiryError, "expiry {} is not above 0", descriptor.expiry);
    }
    if (descriptor.type == wire::messageType::request && descriptor.replyToQueue.view().empty()) {
        throw Refusal(Reason::MissingReplyToQ, "a message of the type request needs a reply queue");
    }
    if (has(descriptor.report, wire::report::anyKind) && descriptor.replyToQueue.view().empty()) {
        throw Refusal(Reason::MissingReplyToQ, "a message that asks for reports needs a reply queue");
    }
    if (handle.node != nullptr && has(options, putOption::suppressReplyTo)) {
        if (has(descriptor.report, wire::report::anyKind)) {
            throw Refusal(Reason::MissingReplyToQ, "a publication that asks for reports must show its reply queue");
        }
        descriptor.replyToQueue = {};
    }
    if (descriptor.flags != 0) {
        completeGroupFields(descriptor);
    }
    descriptor.priority = std::min(descriptor.priority, wire::priority::highest);
    descriptor.backoutCount = 0;
    if (has(options, putOption::newMessageId) || descriptor.messageId.isZero()) {
        descriptor.messageId = env_.newId();
    }
    if (has(options, putOption::newCorrelationId)) {
        descriptor.correlationId = env_.newId();
    }
    static constexpr wire::Chars<48> blank; // as nearly always, and quicker to see than by trimming
    if (descriptor.replyToQueueManager == blank || descriptor.replyToQueueManager.view().empty()) {
        descriptor.replyToQueueManager = context_.replyToQueueManager;
    }
    if (has(options,
            putOption::setIdentity | putOption::setAllContext | putOption::passIdentity | putOption::passAllContext)) {
        // Context that is "passed" comes from the client too, so it needs the same authority as setting it.
        const Right right =
            has(options, putOption::setAllContext | putOption::passAllContext) ? Right::SetContext : Right::SetIdentity;
        if (handle.node != nullptr) {
            authorizer_.requireTopic(peer_.principal, right, handle.topic);
        } else {
            authorizer_.require(peer_.principal, right, handle.kind, handle.name);
        }
    } else {
        descriptor.user = context_.user;
        descriptor.accountingToken = {};
        descriptor.applicationIdentity = {};
    }
    if (!has(options, putOption::setAllContext | putOption::passAllContext)) {
        if (contextTime_ != env_.wallNow()) {
            contextTime_ = env_.wallNow();
            context_.setPutTime(contextTime_);
        }
        descriptor.applicationType = context_.applicationType;
        descriptor.application = context_.application;
        descriptor.putDate = context_.putDate;
        descriptor.putTime = context_.putTime;
    }
    if (has(options, putOption::noContext)) {
        descriptor.user = {};
        descriptor.applicationType = 0;
        descriptor.application = {};
        descriptor.putDate = descriptor.putTime = {};
        descriptor.applicationOrigin = {};
    }
}

void PutChecks::completeGroupFields(wire::Descriptor& descriptor) {
    namespace flag = wire::messageFlag;
    descriptor.flags |= (has(descriptor.flags, flag::lastInGroup) ? flag::inGroup : 0) |
                        (has(descriptor.flags, flag::lastSegment) ? flag::segment : 0);
    if (descriptor.groupId.isZero() &&
        has(descriptor.flags, flag::inGroup | flag::segment | flag::segmentationAllowed)) {
        descriptor.groupId = env_.newId();
    }
}

void PutChecks::requireAcceptable(const Handle& handle, const wire::Descriptor& descriptor,
                                  std::string_view data) const {
    objects_.settings().requireFits(segmentLengthFor(objects_, handle, descriptor, data.size()));
    if (has(descriptor.flags, wire::messageFlag::segment)) {
        if (descriptor.offset < 0 || std::cmp_greater(data.size(), INT32_MAX - descriptor.offset)) {
            throw Refusal(Reason::OffsetError, "a segment cannot have the offset {}", descriptor.offset);
        }
        if (data.empty() && !has(descriptor.flags, wire::messageFlag::lastSegment)) {
            throw Refusal(Reason::SegmentLengthZero, "only the last segment may be empty");
        }
    }
    if (aliasForbids(objects_, handle, Attr::PUT)) {
        throw Refusal(Reason::PutInhibited, "queue {} has PUT(DISABLED)", handle.name);
    }
    // JMS sends persistently unless told otherwise, also to temporary queues.
    if (handle.queue && handle.queue->settings().temporary && descriptor.persistence == wire::persistence::yes &&
        descriptor.format.view() != wire::format::rfh2 && !peer_.isOrchardClient()) {
        throw Refusal(Reason::PersistentNotAllowed, "queue {} is temporary", handle.name);
    }
    if (!messages_.hasRoomFor(data.size(), descriptor.persistence == wire::persistence::yes) &&
        !isCommandQueue(handle)) {
        throw Refusal(Reason::QSpaceNotAvailable,
                      "the disk of the data folder is nearly full; consume messages or free space");
    }
    requireModestProperties(descriptor, data, objects_.settings().maxPropertyLength);
}

bool PutChecks::completeIfPlain(wire::Frame& frame, const wire::FrameSummary& summary, const Handle& handle,
                                std::int32_t options) try {
    constexpr std::int32_t plainOptions =
        putOption::asyncResponse | putOption::noSyncpoint | putOption::failIfQuiescing;
    wire::Descriptor& descriptor = frame.descriptor;
    if ((options & ~plainOptions) != 0 || descriptor.expiry != wire::unlimited || !descriptor.groupId.isZero() ||
        descriptor.priority > wire::priority::highest || frame.header.find("<mqext>") != std::string_view::npos ||
        descriptor.flags != 0 || has(descriptor.report, wire::report::anyKind) || handle.remote ||
        isCommandQueue(handle) || longestLifeOf(objects_, handle) != 0) {
        return false;
    }
    complete(descriptor, handle, options);
    const ManagerSettings& limits = objects_.settings();
    return descriptor.persistence == wire::persistence::no && summary.largest <= limits.maxLength &&
           summary.longestHeader <= std::min(limits.maxPropertyLength, tooShortToCount) &&
           !aliasForbids(objects_, handle, Attr::PUT) && messages_.hasRoomFor(summary.bytes, false);
} catch (const Refusal&) {
    return false;
}

bool isCommandQueue(const Handle& handle) {
    return handle.queue && handle.queue->name() == commandQueueName;
}

bool aliasForbids(const Objects& objects, const Handle& handle, Attr attribute) {
    const Definition* alias = aliasOf(objects, handle);
    return alias != nullptr && !alias->is(attribute, "ENABLED");
}

Millis longestLifeOf(const Objects& objects, const Handle& handle) {
    const Definition* alias = aliasOf(objects, handle);
    return alias != nullptr ? longestLifeOf(*alias) : 0;
}

std::size_t segmentLengthFor(const Objects& objects, const Handle& handle, const wire::Descriptor& descriptor,
                             std::size_t length) {
    // As in MQ, so that no cut falls inside a number.
    constexpr std::size_t step = 16;
    if (!has(descriptor.flags, wire::messageFlag::segmentationAllowed) || !handle.queue || isCommandQueue(handle)) {
        return length;
    }
    const std::size_t longest = std::min(handle.queue->settings().maxLength, objects.settings().maxLength);
    const std::size_t each = longest / step * step;
    return length > longest && length <= each * limits::segments ? each : length;
}

} // namespace orchard::core
