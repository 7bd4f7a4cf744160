#include "core/sessions/session.hpp"

#include "core/queues/large_work.hpp"

namespace orchard::core {
namespace {

using wire::has;
namespace putOption = wire::putOption;

/// Covers the retained publications that the subscription has just been given.
BatchNumber lastWriteFor(const Subscription& subscription) {
    return subscription.destination ? subscription.destination->lastWrite() : nothingToSync;
}

std::int32_t optionsOf(const SubscribeRequest& request) {
    namespace option = wire::subscribeOption;
    return (request.mayCreate ? option::create : 0) | (request.mayResume ? option::resume : 0) |
           (request.mayAlter ? option::alter : 0) | (request.wanted.is(Attr::DURABLE, "YES") ? option::durable : 0) |
           (request.wanted.is(Attr::DESTCLAS, "MANAGED") ? option::managed : 0);
}

} // namespace

Session::Session(SessionServices& services, Peer peer)
    : services_(services), env_(services.env), peer_(std::move(peer)), startedAt_(env_.wallNow()),
      putChecks_(env_, services.messages, services.objects, services.authorizer, peer_),
      work_(env_, UnitOfWork::Size::Any), immediate_(env_), handles_(env_.counters, services.handleMemory) {
    services_.authorizer.require(peer_.principal, Right::Connect, ObjectKind::QueueManager, env_.name);
    peer_.id = env_.newId("AMQC");
    services_.sessions.insert(this);
    ++env_.counters.connects;
    env_.counters.mostConnections = std::max<std::uint64_t>(env_.counters.mostConnections, services_.sessions.size());
}

Session::~Session() {
    end(Ending::Stopped);
    services_.sessions.erase(this);
    ++env_.counters.disconnects;
}

void Session::identify(wire::extension::Identify identity) {
    peer_.connectionKey = std::move(identity.connectionKey);
    peer_.clientId = std::move(identity.clientId);
}

Session::Opened Session::open(wire::ObjectName& object, std::int32_t options) try {
    handles_.requireRoom(1, services_.objects.settings().maxHandles);
    Handle& handle = handles_.add(services_.opener.open(peer_, work_, object, options));
    if (handle.consumer) {
        handle.consumer->setOwner(peer_, !has(handle.options, wire::openOption::input));
    }
    const bool isDefined = handle.createdQueue && !handle.queue->settings().temporary;
    return {handle, isDefined ? services_.journal.latest() : nothingToSync};
} catch (const Refusal& refusal) {
    const wire::ObjectDescriptor& named = object.descriptor;
    const ObjectKind kind = named.type == wire::object::queue   ? ObjectKind::LocalQueue
                            : named.type == wire::object::topic ? ObjectKind::Topic
                                                                : ObjectKind::QueueManager;
    reportRefusal(env_.counters, services_.events, peer_,
                  {Verb::Open, kind, named.name.view(), object.topic, options, named.queueManager.view()}, refusal);
    throw;
}

Session::Subscribed Session::subscribe(SubscribeRequest request) try {
    handles_.requireRoom(2, services_.objects.settings().maxHandles);
    Handle& own = handles_.add(services_.opener.subscribe(peer_, request));
    Subscription& subscription = *own.subscription;
    Handle* queue = nullptr;
    try {
        queue = subscription.settings().managed ? &handles_.add(services_.opener.openManagedQueue(work_, subscription))
                                                : nullptr;
    } catch (const Refusal&) {
        close(own, 0);
        throw;
    }
    if (queue != nullptr) {
        queue->consumer->setOwner(peer_, false);
    }
    ++env_.counters.subscribes;
    // Even a durable one that is only resumed waits, because another session may have made it a moment ago.
    return {own, queue, subscription.settings().durable ? services_.journal.latest() : lastWriteFor(subscription)};
} catch (const Refusal& refusal) {
    reportRefusal(env_.counters, services_.events, peer_,
                  {Verb::Subscribe, ObjectKind::Topic, request.wanted.text(Attr::TOPICOBJ),
                   request.wanted.text(Attr::TOPICSTR), optionsOf(request)},
                  refusal);
    throw;
}

BatchNumber Session::close(Handle& handle, std::int32_t options) try {
    // The last reader's close lowers the queue's watermark.
    const std::shared_ptr<Queue> read = handle.consumer ? handle.queue->shared_from_this() : nullptr;
    const bool isDeleted = services_.opener.close(peer_, handle, options);
    handles_.erase(handle);
    return isDeleted ? services_.journal.latest() : read ? read->lastWrite() : nothingToSync;
} catch (const Refusal& refusal) {
    noteRefused(Verb::Close, handle, refusal);
    throw;
}

void Session::requireRoomInWork(std::size_t uncommitted) const {
    if (uncommitted >= services_.objects.settings().maxUncommitted) {
        throw Refusal(Reason::SyncpointLimitReached,
                      "the unit of work has reached MAXUMSGS({}); commit or acknowledge sooner",
                      services_.objects.settings().maxUncommitted);
    }
}

Session::PutResult Session::put(Handle& handle, wire::Descriptor& descriptor, const wire::PutOptions& options,
                                std::string_view data, Millis delay) try {
    if (!has(handle.options, wire::openOption::output)) {
        throw Refusal(Reason::NotOpenForOutput, handle.name + " is not open for output");
    }
    services_.putting(handle);
    Reason warning = descriptor.priority > wire::priority::highest ? Reason::PriorityExceedsMaximum : Reason::None;
    const bool inSyncpoint = has(options.options, putOption::syncpoint);
    const GroupPlace::Manner manner{has(options.options, putOption::logicalOrder), inSyncpoint};
    putChecks_.complete(descriptor, handle, options.options);
    if (manner.isLogical) {
        handle.editOrder().put.number(descriptor, manner, env_);
    } else if (handle.order && warning == Reason::None) {
        warning = handle.order->put.unfinished();
    }
    putChecks_.requireAcceptable(handle, descriptor, data);
    const auto passInOrder = [&] {
        if (handle.order || descriptor.flags != 0) {
            handle.editOrder().put.pass(descriptor, data.size(), 0, manner, inSyncpoint ? work_.id() : 0);
        }
    };
    if (inSyncpoint) {
        requireRoomInWork(uncommittedPuts_);
    }
    if (isCommandQueue(handle)) {
        takeCommand(descriptor, data, inSyncpoint);
        return {warning};
    }
    UnitOfWork& work = inSyncpoint ? work_ : immediate_;
    const Put put{.descriptor = descriptor,
                  .data = data,
                  .options = options.options,
                  .level = options.publicationLevel,
                  .sender = &peer_,
                  .delay = delay,
                  .remote = handle.remote ? &*handle.remote : nullptr,
                  .longestLife = longestLifeOf(services_.objects, handle)};
    bool matched = true;
    if (handle.node != nullptr) {
        const std::optional<std::size_t> copies =
            publisher_.publish(work, inSyncpoint, *handle.node, handle.topic, put);
        ++handle.publications;
        handle.lastPublishedAt = env_.wallNow();
        if (!copies) {
            passInOrder();
            pendingWarning_ = warning;
            throw PutPending();
        }
        matched = *copies > 0;
    } else {
        putOnQueue(work, handle, put);
    }
    passInOrder();
    uncommittedPuts_ += inSyncpoint ? 1 : 0;
    work.keepStaged();
    return {!matched && has(options.options, putOption::warnIfUnmatched) ? Reason::NoSubsMatched : warning,
            inSyncpoint ? nothingToSync : commit(work, descriptor.persistence == wire::persistence::yes)};
} catch (const Refusal& refusal) {
    noteRefused(Verb::Put, handle, refusal);
    throw;
}

void Session::putOnQueue(UnitOfWork& work, const Handle& handle, const Put& put) {
    namespace flag = wire::messageFlag;
    const std::size_t each = segmentLengthFor(services_.objects, handle, put.descriptor, put.data.size());
    if (each == put.data.size()) {
        return services_.router.put(work, *handle.queue, put);
    }
    const bool endsMessage = !has(put.descriptor.flags, flag::segment) || has(put.descriptor.flags, flag::lastSegment);
    const std::int32_t firstOffset = has(put.descriptor.flags, flag::segment) ? put.descriptor.offset : 0;
    const std::size_t stagedBefore = work.stagedCount();
    wire::Descriptor descriptor = put.descriptor;
    Put segment{.descriptor = descriptor,
                .data = {},
                .sender = put.sender,
                .delay = put.delay,
                .remote = put.remote,
                .longestLife = put.longestLife};
    try {
        for (std::size_t at = 0; at < put.data.size(); at += each) {
            segment.data = put.data.substr(at, each);
            const bool isLast = endsMessage && at + each >= put.data.size();
            descriptor.flags =
                (put.descriptor.flags & ~flag::lastSegment) | (isLast ? flag::anySegment : flag::segment);
            descriptor.offset = firstOffset + static_cast<std::int32_t>(at);
            descriptor.originalLength = static_cast<std::int32_t>(segment.data.size());
            services_.router.put(work, *handle.queue, segment);
        }
    } catch (const Refusal&) {
        work.unstageTo(stagedBefore);
        throw;
    }
}

bool Session::putWhole(Handle& handle, wire::Frame frame, const wire::FrameSummary& summary, std::int32_t options) {
    services_.putting(handle);
    if (!has(handle.options, wire::openOption::output) ||
        !putChecks_.completeIfPlain(frame, summary, handle, options)) {
        return false;
    }
    if (handle.node == nullptr) {
        return services_.frameRouter.put(*handle.queue, frame, summary);
    }
    const std::size_t copies = services_.frameRouter.publish(*handle.node, handle.topic, frame, summary);
    if (copies == 0) {
        return false;
    }
    publisher_.noteCopies(copies);
    handle.publications += summary.count;
    handle.lastPublishedAt = env_.wallNow();
    return true;
}

Session::PutResult Session::finishPut() {
    const std::shared_ptr<Fanout> fanout = publisher_.fanout();
    const Put& put = fanout->put();
    try {
        const BatchNumber batch = fanout->finish(
            [&](UnitOfWork& work) { return commit(work, put.descriptor.persistence == wire::persistence::yes); });
        uncommittedPuts_ += has(put.options, putOption::syncpoint) ? 1 : 0;
        const bool warns = fanout->matched() == 0 && has(put.options, putOption::warnIfUnmatched);
        return {warns ? Reason::NoSubsMatched : pendingWarning_, batch};
    } catch (const Refusal& refusal) {
        reportRefusal(env_.counters, services_.events, peer_,
                      {Verb::Put, ObjectKind::Topic, {}, fanout->topic(), wire::openOption::output}, refusal);
        throw;
    }
}

void Session::takeCommand(const wire::Descriptor& descriptor, std::string_view data, bool inSyncpoint) {
    if (!inSyncpoint) {
        services_.commands.push_back({peer_.principal, descriptor, std::string(data)});
        return;
    }
    if (isInBranch()) {
        throw Refusal(Reason::EnvironmentError, "a command cannot be part of an XA transaction");
    }
    // The commit brings them all into memory at once.
    if (commandBytes_ + data.size() > env_.memory.longestMessage()) {
        throw Refusal(Reason::StorageNotAvailable,
                      "the commands of a unit of work have at most {} bytes; commit sooner",
                      env_.memory.longestMessage());
    }
    commands_.push_back(services_.messages.add(services_.messages.compose(descriptor, {}, data)));
    commandBytes_ += data.size();
    ++uncommittedPuts_;
}

void Session::requireGet(const Handle& handle, bool browsing, bool inSyncpoint) const {
    if (!handle.consumer || !has(handle.options, browsing ? wire::openOption::browse : wire::openOption::input)) {
        throw Refusal(browsing ? Reason::NotOpenForBrowse : Reason::NotOpenForInput,
                      fmt::format("{} is not open for {}", handle.name, browsing ? "browsing" : "input"));
    }
    if (aliasForbids(services_.objects, handle, Attr::GET)) {
        throw Refusal(Reason::GetInhibited, "queue {} has GET(DISABLED)", handle.name);
    }
    if (inSyncpoint) {
        requireRoomInWork(work_.takenCount());
        if (work_.singleCount() >= SingleGets::most) {
            throw Refusal(Reason::SyncpointLimitReached,
                          "the session has {} unacknowledged messages; acknowledge sooner", work_.singleCount());
        }
        // What it has taken cannot be paged out.
        if (work_.takenCount() > LargeWork::partSize && !env_.memory.hasRoomBehind(work_.takenCount())) {
            throw Refusal(
                Reason::StorageNotAvailable,
                "the unit of work has taken {} messages, and the queue manager's memory holds no more; commit "
                "or acknowledge sooner, or raise serve --memory",
                work_.takenCount());
        }
    }
}

Session::Requested Session::requestPublications(Handle& handle) {
    if (!handle.subscription || !handle.subscription->settings().onRequestOnly) {
        throw Refusal(Reason::OptionsError, "only a subscription for publications on request can ask for them");
    }
    const RetainedPublications::Sent sent = services_.retained.send(*handle.subscription);
    if (sent.isNone()) {
        throw Refusal(Reason::NoRetainedMsg, "no retained publication matches '{}'",
                      handle.subscription->settings().topic.view());
    }
    return {sent.count, sent.goesOn ? services_.journal.latest() : lastWriteFor(*handle.subscription)};
}

BatchNumber Session::commit(UnitOfWork& work, bool isRecorded) {
    return work.commit(isRecorded && recordOutcome && work.stagedCount() > 0 ? recordOutcome() : nothingToSync);
}

BatchNumber Session::settle(ConsumerId consumer, Consumer* reader, EntryKey key, bool hasFailed) {
    std::optional<Taken> taken = work_.singles().extract(consumer, key);
    if (!taken) {
        throw Refusal(Reason::NoMsgAvailable, "the session does not hold it any more");
    }
    if (reader != nullptr && reader->id() == consumer) {
        reader->noteSettled();
    }
    ++(hasFailed ? env_.counters.rollbacks : env_.counters.commits);
    return hasFailed ? giveBack(std::move(*taken), Return::Failed) : acknowledge(*taken->queue, std::move(taken->held));
}

void Session::requireLocalWork() const {
    if (isInBranch()) {
        throw Refusal(Reason::EnvironmentError, "the session is in an XA transaction, which only its manager can end");
    }
}

Branches::Outcome Session::startBranch(const wire::xa::Xid& xid, std::int32_t flags) {
    if (!isInBranch() && hasUncommittedWork()) {
        return {wire::xa::Code::Outside};
    }
    return services_.branches.start(peer_, work_, xid, flags);
}

Branches::Outcome Session::endBranch(const wire::xa::Xid& xid, std::int32_t flags) {
    const std::uint64_t work = work_.id();
    const Branches::Outcome outcome = services_.branches.end(peer_, work_, xid, flags);
    if (work_.id() != work) {
        branchWork_ = work;
        forgetPuts();
    }
    return outcome;
}

Branches::Outcome Session::rollBackBranch(const wire::xa::Xid& xid) {
    const Branches::Outcome outcome = services_.branches.rollBack(peer_, xid);
    if (outcome.code == wire::xa::Code::Ok) {
        handles_.rewind(branchWork_);
    }
    return outcome;
}

BatchNumber Session::commit() {
    requireLocalWork();
    ++env_.counters.commits;
    for (const MessageRef& command : commands_) {
        const Content content = services_.messages.content(*command);
        services_.commands.push_back({peer_.principal, content.descriptor(), std::string(content.data())});
    }
    forgetPuts();
    return commit(work_, true);
}

void Session::forgetPuts() {
    commands_.clear();
    commandBytes_ = uncommittedPuts_ = 0;
}

BatchNumber Session::rollBack() {
    requireLocalWork();
    ++env_.counters.rollbacks;
    forgetPuts();
    handles_.rewind(work_.id());
    const BatchNumber batch = work_.fail();
    return std::max(batch, handles_.recallAll(Return::Unseen));
}

void Session::noteRefused(Verb verb, const Handle& handle, const Refusal& refusal) {
    reportRefusal(env_.counters, services_.events, peer_,
                  {verb, handle.kind, handle.name, handle.topic, handle.options}, refusal);
}

} // namespace orchard::core
