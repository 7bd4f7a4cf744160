#include "core/session.hpp"

#include "core/limits.hpp"
#include "core/queue_manager.hpp"
#include "core/routes.hpp"
#include "wire/rfh2.hpp"

namespace orchard::core {

using wire::has;
namespace putOption = wire::putOption;

namespace {

void requireModestProperties(const wire::Descriptor& descriptor, std::string_view data, std::size_t maxLength) try {
    constexpr std::size_t tooShortToCount = limits::properties * std::string_view("<a/>").size();
    if (data.size() <= std::min(maxLength, tooShortToCount)) {
        return;
    }
    wire::MessageParts parts = wire::takeApart(descriptor, data);
    const std::size_t length = parts.hasRfh2 ? data.size() - parts.body.size() : 0;
    if (length > maxLength) {
        throw Refusal(Reason::PropertiesTooBig, "the queue manager has MAXPROPL(" + std::to_string(maxLength) +
                                                    "), and the message's RFH2 has " + std::to_string(length) +
                                                    " bytes");
    }
    std::size_t count = 0;
    while (const std::optional<std::string_view> folder = parts.folders.next()) {
        for (wire::FolderReader reader(*folder); reader.next();) {
            if (++count > limits::properties) {
                throw Refusal(Reason::PropertiesTooBig, "a message has at most " + std::to_string(limits::properties) +
                                                            " properties and JMS headers");
            }
        }
    }
} catch (const wire::WireError&) {
    return; // A malformed header is the sender's affair, and gives no properties.
}

} // namespace

Session::Session(QueueManager& manager, Peer peer)
    : manager_(manager), peer_(std::move(peer)), id_(manager.context().newId("AMQC")),
      startedAt_(manager.context().wallNow()), work_(manager), immediate_(manager) {
    manager_.authorize(peer_.principal, Right::Connect, ObjectKind::QueueManager, manager_.name());
    context_.user = peer_.principal.user;
    context_.application = peer_.application;
    context_.applicationType = peer_.applicationType;
    context_.replyToQueueManager = manager_.name();
    manager_.sessions_.insert(this);
    Counters& counters = manager_.context().counters;
    ++counters.connects;
    counters.mostConnections = std::max<std::uint64_t>(counters.mostConnections, manager_.sessions_.size());
}

Session::~Session() {
    end(Ending::Stopped);
    manager_.sessions_.erase(this);
    ++manager_.context().counters.disconnects;
}

void Session::identify(wire::extension::Identify identity) {
    peer_.connectionKey = std::move(identity.connectionKey);
    peer_.clientId = std::move(identity.clientId);
    peer_.revision = identity.revision;
}

std::string Session::describe() const {
    return "'" + peer_.application + "' (user " + peer_.principal.user + ", process " +
           std::to_string(peer_.processId) + ", at " + peer_.address + ")";
}

Handle& Session::handle(std::int32_t number) {
    const auto found = handles_.find(number);
    if (found == handles_.end()) {
        throw Refusal(Reason::HobjError, "handle " + std::to_string(number) + " is not open");
    }
    return found->second;
}

void Session::complete(wire::Descriptor& descriptor, const Handle& handle, std::int32_t options) {
    Context& context = manager_.context();
    if (descriptor.persistence == wire::persistence::asDefined ||
        descriptor.persistence == wire::persistence::asParent) {
        descriptor.persistence = handle.defaults.persistence;
    }
    if (descriptor.priority == wire::priority::asDefined) {
        descriptor.priority = handle.defaultPriority;
    }
    if (descriptor.persistence != wire::persistence::no && descriptor.persistence != wire::persistence::yes) {
        throw Refusal(Reason::PersistenceError,
                      "persistence " + std::to_string(descriptor.persistence) + " is unknown");
    }
    if (descriptor.priority < 0) {
        throw Refusal(Reason::PriorityError, "priority " + std::to_string(descriptor.priority) + " is below 0");
    }
    if (descriptor.expiry <= 0 && descriptor.expiry != wire::unlimited) {
        throw Refusal(Reason::ExpiryError, "expiry " + std::to_string(descriptor.expiry) + " is not above 0");
    }
    if (descriptor.type == wire::messageType::request && descriptor.replyToQueue.view().empty()) {
        throw Refusal(Reason::MissingReplyToQ, "a message of the type request needs a reply queue");
    }
    if (handle.node != nullptr && has(options, putOption::suppressReplyTo)) {
        descriptor.replyToQueue = {};
    }
    descriptor.priority = std::min(descriptor.priority, wire::priority::highest);
    descriptor.backoutCount = 0;
    if (has(options, putOption::newMessageId) || descriptor.messageId.isZero()) {
        descriptor.messageId = context.newId();
    }
    if (has(options, putOption::newCorrelationId)) {
        descriptor.correlationId = context.newId();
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
            manager_.authorizeTopic(peer_.principal, right, handle.topic);
        } else {
            manager_.authorize(peer_.principal, right, handle.kind, handle.name);
        }
    } else {
        descriptor.user = context_.user;
        descriptor.accountingToken = {};
        descriptor.applicationIdentity = {};
    }
    if (!has(options, putOption::setAllContext | putOption::passAllContext)) {
        if (contextTime_ != context.wallNow()) {
            contextTime_ = context.wallNow();
            context_.setPutTime(contextTime_);
        }
        descriptor.applicationType = context_.applicationType;
        descriptor.application = context_.application;
        descriptor.putDate = context_.putDate;
        descriptor.putTime = context_.putTime;
    }
}

void Session::requirePut(const Handle& handle, const wire::Descriptor& descriptor, std::size_t size) const {
    requireFitsManager(manager_, size);
    if (aliasForbids(handle, "PUT")) {
        throw Refusal(Reason::PutInhibited, "queue " + handle.name + " has PUT(DISABLED)");
    }
    // JMS sends persistently unless told otherwise, also to temporary queues.
    if (handle.queue && handle.queue->settings().temporary && descriptor.persistence == wire::persistence::yes &&
        descriptor.format.view() != wire::format::rfh2 && peer_.connectionKey.empty()) {
        throw Refusal(Reason::PersistentNotAllowed, "queue " + handle.name + " is temporary");
    }
    if ((descriptor.persistence == wire::persistence::yes || manager_.context().messages.isFull(size)) &&
        manager_.context().store.isNearlyFull() && !isCommandQueue(handle)) {
        throw Refusal(Reason::QSpaceNotAvailable,
                      "the disk of the data folder is nearly full; consume messages or free space");
    }
}

bool Session::isCommandQueue(const Handle& handle) {
    return handle.queue && handle.queue->name() == QueueManager::commandQueue;
}

bool Session::aliasForbids(const Handle& handle, std::string_view attribute) const {
    const Definition* alias = handle.kind == ObjectKind::AliasQueue || handle.kind == ObjectKind::RemoteQueue
                                  ? manager_.objects().find(handle.kind, handle.name)
                                  : nullptr;
    return alias != nullptr && !alias->is(attribute, "ENABLED");
}

void Session::requireRoomInWork(std::size_t uncommitted) const {
    if (uncommitted >= manager_.settings().maxUncommitted) {
        throw Refusal(Reason::SyncpointLimitReached, "the unit of work has reached MAXUMSGS(" +
                                                         std::to_string(manager_.settings().maxUncommitted) +
                                                         "); commit or acknowledge sooner");
    }
}

Reason Session::put(Handle& handle, wire::Descriptor& descriptor, const wire::PutOptions& options,
                    std::string_view data, Millis delay) try {
    if (!has(handle.options, wire::openOption::output)) {
        throw Refusal(Reason::NotOpenForOutput, handle.name + " is not open for output");
    }
    const Reason warning =
        descriptor.priority > wire::priority::highest ? Reason::PriorityExceedsMaximum : Reason::None;
    complete(descriptor, handle, options.options);
    requirePut(handle, descriptor, data.size());
    requireModestProperties(descriptor, data, manager_.settings().maxPropertyLength);
    const bool inSyncpoint = has(options.options, putOption::syncpoint);
    if (inSyncpoint) {
        requireRoomInWork(uncommittedPuts_);
    }
    if (isCommandQueue(handle)) {
        takeCommand(descriptor, data, inSyncpoint);
        return warning;
    }
    UnitOfWork& work = inSyncpoint ? work_ : immediate_;
    const Put put{descriptor,
                  data,
                  options.options,
                  options.publicationLevel,
                  this,
                  delay,
                  handle.remote ? &*handle.remote : nullptr};
    bool matched = true;
    if (handle.node != nullptr) {
        matched = manager_.router().publish(work, *handle.node, handle.topic, put) > 0;
        ++handle.publications;
        handle.lastPublishedAt = manager_.context().wallNow();
    } else {
        manager_.router().put(work, *handle.queue, put);
    }
    if (inSyncpoint) {
        ++uncommittedPuts_;
    } else {
        work.commit(recordsOutcomes_ && descriptor.persistence == wire::persistence::yes);
    }
    return !matched && has(options.options, putOption::warnIfUnmatched) ? Reason::NoSubsMatched : warning;
} catch (const Refusal& refusal) {
    noteRefused(Verb::Put, handle, refusal);
    throw;
}

void Session::takeCommand(const wire::Descriptor& descriptor, std::string_view data, bool inSyncpoint) {
    if (!inSyncpoint) {
        manager_.commands_.push_back({peer_.principal, descriptor, std::string(data)});
        return;
    }
    // The commit brings them all into memory at once.
    Context& context = manager_.context();
    if (commandBytes_ + data.size() > context.memory.longestMessage()) {
        throw Refusal(Reason::StorageNotAvailable, "the commands of a unit of work have at most " +
                                                       std::to_string(context.memory.longestMessage()) +
                                                       " bytes; commit sooner");
    }
    commands_.push_back(context.messages.add(context.messages.compose(descriptor, {}, data)));
    commandBytes_ += data.size();
    ++uncommittedPuts_;
}

void Session::dropCommands() {
    commands_.clear();
    commandBytes_ = 0;
}

void Session::requireGet(const Handle& handle, bool browsing, bool inSyncpoint) const {
    if (!handle.consumer || !has(handle.options, browsing ? wire::openOption::browse : wire::openOption::input)) {
        throw Refusal(browsing ? Reason::NotOpenForBrowse : Reason::NotOpenForInput,
                      handle.name + " is not open for " + (browsing ? "browsing" : "input"));
    }
    if (aliasForbids(handle, "GET")) {
        throw Refusal(Reason::GetInhibited, "queue " + handle.name + " has GET(DISABLED)");
    }
    if (inSyncpoint) {
        requireRoomInWork(work_.takenCount());
    }
}

std::size_t Session::requestPublications(Handle& handle) {
    if (!handle.subscription || !handle.subscription->settings().onRequestOnly) {
        throw Refusal(Reason::OptionsError, "only a subscription for publications on request can ask for them");
    }
    const std::size_t count = manager_.router().sendRetained(*handle.subscription);
    if (count == 0) {
        throw Refusal(Reason::NoRetainedMsg,
                      "no retained publication matches '" + handle.subscription->settings().topic + "'");
    }
    return count;
}

void Session::commit() {
    ++manager_.context().counters.commits;
    for (const MessageRef& command : commands_) {
        const Content content = manager_.context().messages.content(*command);
        manager_.commands_.push_back({peer_.principal, content.descriptor(), std::string(content.data())});
    }
    dropCommands();
    uncommittedPuts_ = 0;
    work_.commit(recordsOutcomes_);
}

void Session::recallAll(Return how) {
    for (auto& [number, handle] : handles_) {
        if (handle.consumer) {
            handle.consumer->recall(how);
        }
    }
}

void Session::rollBack() {
    ++manager_.context().counters.rollbacks;
    uncommittedPuts_ = 0;
    dropCommands();
    work_.fail();
    recallAll(Return::Unseen);
}

void Session::end(Ending ending) {
    dropCommands();
    if (ending == Ending::Lost) {
        // A crash is laid to the message that was in hand, if only one can have been.
        std::size_t lent = 0;
        for (const auto& [number, handle] : handles_) {
            lent += handle.consumer ? handle.consumer->lentCount() : 0;
        }
        work_.rollBack(Return::Suspect, lent == 0 ? Return::Failed : Return::Suspect);
        recallAll(lent == 1 ? Return::Failed : Return::Suspect);
    } else if (ending == Ending::Orderly) {
        // An exception that unwinds a consumer closes it in order, and must count against the message in hand too.
        work_.rollBack(Return::Seen, Return::Failed);
        recallAll(Return::Unseen);
    } else {
        work_.rollBack(Return::Seen, Return::Seen);
        recallAll(Return::Seen);
    }
    while (!handles_.empty()) {
        close(handles_.rbegin()->second, 0);
    }
}

} // namespace orchard::core
