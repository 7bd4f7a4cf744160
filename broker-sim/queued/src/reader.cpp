#include "reader.hpp"

#include "wire/pcf_ids.hpp"

namespace orchard::queued {
namespace {

using Completion = Outcome::Completion;

constexpr BackOff retryPause{.first = 100, .most = 30'000};
constexpr std::size_t mostInOneTurn = 512;
constexpr std::int32_t discardReport = 0x08000000;

/// The engine's reasons, under the numbers that this interface has for them.
Reason translated(Reason reason) {
    switch (reason) {
    case Reason::TopicStringError:
        return Reason::TopicError;
    case Reason::SelectorSyntaxError:
        return Reason::FilterError;
    case Reason::SubNameError:
        return Reason::CommandSubNameError;
    case Reason::UnknownObjectName:
    case Reason::InvalidDestination:
        return Reason::QNameError;
    case Reason::UnknownRemoteQMgr:
        return Reason::CommandQMgrNameError;
    default:
        return reason;
    }
}

bool isExpendable(const Definition& settings, const Request& request) {
    return !request.entry.message->persistent && settings.is(Attr::PSNPMSG, "DISCARD");
}

/// Once for a command, however often it is tried.
void raiseIfUnauthorized(Events& events, const Request& request, const Refusal& refusal) {
    namespace pcf = wire::pcf;
    if (refusal.reason() == Reason::NotAuthorized && request.entry.failures == 0 && events.enabled().authority) {
        events.raise({eventQueue::queueManager,
                      pcf::command::queueManagerEvent,
                      static_cast<std::int32_t>(refusal.reason()),
                      {{pcf::id::reasonQualifier, pcf::qualifier::commandNotAuthorized},
                       {pcf::id::user, request.sender.user},
                       {pcf::id::queueName, request.queue.name()},
                       {pcf::id::errorText, std::string(refusal.what())}}});
    }
}

} // namespace

struct Reader::Feed final : Consumer::Feed {
    explicit Feed(Reader& itsReader) : reader(itsReader) {}
    bool serveOne() override { return reader.serveOne(); }
    Reader& reader;
};

Reader::Reader(QueueManager& manager, Registrations& registrations, const std::shared_ptr<Queue>& queue)
    : manager_(manager), registrations_(registrations), input_(queue, {.input = true, .isHandle = false}),
      work_(manager.env(), UnitOfWork::Size::Any), consumer_(*queue, work_),
      resuming_(manager.env().clock.alarms, [this] {
          served_ = 0;
          // A queue does not serve a consumer that has its only message.
          if (attempt_ && !mustYield()) {
              conclude(goOn(*attempt_));
          }
          consumer_.queue().wakeConsumers();
      }) {
    consumer_.setBackOff(retryPause);
    consumer_.setFeed(std::make_unique<Feed>(*this));
    consumer_.queue().wakeConsumers();
}

/// A backlog must neither hold up the clients nor outrun the disk.
bool Reader::mustYield() {
    const Environment& env = manager_.env();
    const bool isDiskBehind = manager_.journal().unsyncedBytes() > env.memory.total() / 32;
    const bool awaitsSlices = publishing_.mustYield() || work_.isFinishing();
    if (served_ < mostInOneTurn && !isDiskBehind && !awaitsSlices) {
        return false;
    }
    resuming_.setNoLaterThan(env.now() + (isDiskBehind ? 2 : awaitsSlices ? 1 : 0));
    return true;
}

bool Reader::serveOne() {
    const Queue& queue = consumer_.queue();
    if (attempt_ || queue.isDeleted() || !queue.settings().canGet || mustYield() || !takeNext()) {
        return false;
    }
    if (attempt_) {
        conclude(goOn(*attempt_));
    }
    return true;
}

bool Reader::takeNext() {
    const std::optional<Consumer::Position> position = consumer_.next(Consumer::Reads::Background);
    if (!position || !consumer_.seeker().pageIn(*position)) {
        return false;
    }
    ++served_;
    Queue& queue = consumer_.queue();
    std::optional<Content> content;
    try {
        content = queue.content(*position);
    } catch (const Refusal&) {
        return true; // The queue has logged the damage and set the message aside.
    }
    const Entry& entry = (*position)->second;
    attempt_.emplace(
        manager_, work_,
        Request{queue, entry, senderOf(entry), descriptorOf(entry, *content, manager_.env().now()), *content});
    consumer_.lend(*position);
    if (const std::optional<Refusal>& obstacle = attempt_->responder.obstacle()) {
        raiseIfUnauthorized(manager_.events(), attempt_->request, *obstacle);
    }
    return true;
}

void Reader::conclude(Disposition disposition) {
    if (disposition == Disposition::GoesOn) {
        resuming_.setNoLaterThan(manager_.env().now() + 1);
        return;
    }
    if (disposition == Disposition::Rests) {
        publishing_.noteResting(attempt_->request);
    }
    const bool hasPublishedOnce = attempt_->topicsBegun == 1;
    attempt_.reset();
    consumer_.markSeen(consumer_.lastIndex());
    if (disposition == Disposition::Rests) {
        work_.rollBack(Return::Failed, Return::Failed);
        return;
    }
    work_.commit();
    if (hasPublishedOnce) {
        publishing_.noteCommitted();
    }
    if (consumer_.queue().status().depth == 0) {
        publishing_.forgetResting();
    }
}

Reader::Disposition Reader::goOn(Attempt& attempt) {
    auto& [request, responder, order, topicsBegun] = attempt;
    try {
        if (!order) {
            order = readOrder(request);
            if (responder.isWanted(Completion::Ok) && responder.isStuck()) {
                warn(request, *responder.obstacle(), "it waits until it can be answered");
                return Disposition::Rests;
            }
        }
        if (order->verb == Verb::Publish && !publishing_.publish(work_, request, *order, topicsBegun)) {
            return Disposition::GoesOn;
        }
        return answer(request, responder, carryOut(request, *order));
    } catch (const Refusal& refusal) {
        work_.rollBack(Return::Seen, Return::Seen);
        topicsBegun = 0;
        raiseIfUnauthorized(manager_.events(), request, refusal);
        const Refusal cause(translated(refusal.reason()), refusal.what());
        // A sender who is not told of success does not wait for the outcome, and has kept no copy.
        const bool isOnlyCopy = order && order->verb == Verb::Publish && request.entry.message->persistent &&
                                !responder.isWanted(Completion::Ok);
        return isOnlyCopy ? failAndReport(request, responder, cause) : fail(request, responder, cause);
    }
}

Outcome Reader::carryOut(const Request& request, const Order& order) {
    switch (order.verb) {
    case Verb::Register:
        return registrations_.add(request, order);
    case Verb::Deregister:
        return registrations_.remove(request, order);
    case Verb::RequestUpdate:
        return registrations_.update(request, order);
    case Verb::Publish: // Its copies are staged by now.
        break;
    case Verb::DeletePublication:
        publishing_.deletePublications(request, order);
        break;
    }
    return {};
}

Reader::Disposition Reader::answer(const Request& request, Responder& responder, const Outcome& outcome) {
    if (responder.isWanted(outcome.completion)) {
        const bool isKept = responder.send(outcome);
        if (const std::optional<Refusal>& obstacle = responder.obstacle()) {
            warn(request, *obstacle, isKept ? "its reply went to the dead-letter queue" : "its reply was dropped");
        }
    }
    return Disposition::Done;
}

Reader::Disposition Reader::fail(const Request& request, Responder& responder, const Refusal& refusal) {
    const Definition& settings = manager_.objects().queueManager();
    const bool mayBeDropped = isExpendable(settings, request);
    // A command that must not be lost gives way only to a reply that reaches its sender.
    if (responder.isWanted(Completion::Error) && (mayBeDropped || !responder.obstacle())) {
        if (responder.isStuck()) {
            warn(request, refusal, "it waits until it can be answered");
            return Disposition::Rests;
        }
        const bool isSent = responder.send({Completion::Error, refusal.reason(), refusal.what()});
        if (!responder.obstacle()) {
            return Disposition::Done;
        }
        if (mayBeDropped) {
            warn(request, refusal, isSent ? "its reply went to the dead-letter queue" : "its reply was dropped");
            return Disposition::Done;
        }
        work_.unstageTo(0);
    }
    return retryOrSetAside(request, refusal);
}

/// The negative reply comes on top of the retries and the dead letter, and not in their place.
Reader::Disposition Reader::failAndReport(const Request& request, Responder& responder, const Refusal& refusal) {
    if (retryOrSetAside(request, refusal) == Disposition::Done) {
        return answer(request, responder, {Completion::Error, refusal.reason(), refusal.what()});
    }
    if (request.entry.failures == retriesFor(request)) {
        answer(request, responder,
               {Completion::Warning, refusal.reason(),
                fmt::format("{}; the publication stays on its queue and is tried again", refusal.what())});
        work_.commit();
    }
    return Disposition::Rests;
}

std::int64_t Reader::retriesFor(const Request& request) const {
    const Definition& settings = manager_.objects().queueManager();
    const bool isUnderSyncpoint = request.entry.message->persistent || settings.is(Attr::PSSYNCPT, "YES");
    // The count of failures must be able to pass it.
    return isUnderSyncpoint ? std::min<std::int64_t>(settings.number(Attr::PSRTYCNT), UINT16_MAX - 1) : 0;
}

Reader::Disposition Reader::retryOrSetAside(const Request& request, const Refusal& refusal) {
    if (request.entry.failures < retriesFor(request)) {
        return Disposition::Rests;
    }
    const bool wantsDiscarding = wire::has(request.descriptor.report, discardReport);
    if (!wantsDiscarding &&
        manager_.deadLetters().stage(work_, request.entry, {request.queue.name(), manager_.name()}, refusal.reason())) {
        warn(request, refusal, "it went to the dead-letter queue");
        return Disposition::Done;
    }
    if (wantsDiscarding || isExpendable(manager_.objects().queueManager(), request)) {
        warn(request, refusal, "it was dropped");
        return Disposition::Done;
    }
    warn(request, refusal, "no DEADQ takes it, so it stays and is tried again");
    return Disposition::Rests;
}

void Reader::warn(const Request& request, const Refusal& refusal, const std::string& consequence) {
    // At 1, 2, 4 and so on of each kind, so that a faulty application does not flood the log.
    const std::uint64_t count = ++warnings_[wire::describe(refusal.reason()) + consequence];
    if (std::has_single_bit(count)) {
        manager_.env().warn("a command of user {} on {}: {} ({}); {}; times so far: {}", request.sender.user,
                            request.queue.name(), refusal.what(), wire::describe(refusal.reason()), consequence, count);
    }
}

} // namespace orchard::queued
