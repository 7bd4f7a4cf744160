#include "calls/calls.hpp"

#include "wire/pcf.hpp"

namespace orchard::server {
namespace {

namespace getOption = wire::getOption;

constexpr auto inBackground = core::Consumer::Reads::Background;

/// Values of PROPCTL.
constexpr std::int32_t noProperties = 1, allProperties = 2, forceRfh2 = 3;

core::PropertyForm formFor(const Conversation& conversation, const core::Handle& handle, std::int32_t options) {
    using enum core::PropertyForm;
    if (has(options, getOption::noProperties)) {
        return Stripped;
    }
    if (conversation.terms().isOrchard) {
        return JmsRfh2;
    }
    const std::int32_t control = handle.defaults.propertyControl;
    if (has(options, getOption::propertiesAsRfh2) || control == allProperties || control == forceRfh2) {
        return Rfh2;
    }
    return control == noProperties ? Stripped : AsPut;
}

std::optional<core::Consumer::Position> find(core::Handle& handle, std::int32_t options) {
    core::Consumer& consumer = *handle.consumer;
    if (has(options, getOption::underCursor | getOption::browseUnderCursor)) {
        const auto found = handle.browsed ? consumer.browseAt(*handle.browsed) : std::nullopt;
        if (!found || ((*found)->second.isResting() && !has(options, getOption::browseUnderCursor))) {
            throw Refusal(Reason::NoMsgUnderCursor, "no message of {} is under the browse cursor", handle.name);
        }
        return found;
    }
    if (has(options, getOption::browseFirst)) {
        handle.browsed.reset();
    }
    // JMS's receiveBody() locks a message in order to take it, so it must be one that this consumer may take.
    const bool locks = has(options, getOption::lock);
    if (!has(options, getOption::browseFirst | getOption::browseNext) || (locks && !handle.browsed)) {
        return consumer.next(inBackground);
    }
    std::optional<core::Consumer::Position> found =
        consumer.browseFrom(handle.browsed ? *handle.browsed + 1 : 0, inBackground);
    while (locks && found && (*found)->second.isResting()) {
        found = consumer.browseFrom((*found)->first + 1);
    }
    return found;
}

/// A locked message is lent until the handle's next get. Says whether there was one.
bool unlock(core::Consumer& consumer) {
    const bool wasLocked = consumer.lentCount() > 0;
    consumer.recall(core::Return::Unseen);
    return wasLocked;
}

/// IBM's classes for Java ask for an RFH2 with every get and take it off again, but not in front of PCF with groups.
bool wouldKeepAddedRfh2(const core::Outgoing& message) try {
    if (message.head.empty()) {
        return false;
    }
    const wire::Chars<8> format = message.content.descriptor().format;
    if (format != wire::format::pcf && format != wire::format::admin && format != wire::format::event) {
        return false;
    }
    return std::ranges::any_of(wire::pcf::decode(message.content.data()).parameters, [](const auto& parameter) {
        return std::holds_alternative<wire::pcf::Group>(parameter.value);
    });
} catch (const wire::WireError&) {
    return false;
}

/// IBM's JMS client itself moves a message whose BackoutCount has reached BOTHRESH, or fails if it cannot. It must
/// leave alone one that the queue manager has kept: it was rolled back for another message, or has no backout queue.
void capBackoutCount(core::QueueManager& manager, const core::Queue& queue, wire::Descriptor& descriptor) {
    const std::int64_t threshold = descriptor.backoutCount > 1 ? manager.deadLetters().ruleFor(queue).threshold : 0;
    if (threshold > 0 && descriptor.backoutCount >= threshold) {
        descriptor.backoutCount = static_cast<std::int32_t>(std::max<std::int64_t>(threshold - 1, 1));
    }
}

/// An MQGET that has not been answered.
class PendingGet final : public core::Consumer::Feed {
public:
    PendingGet(Conversation& conversation, const Call& call, const wire::GetCall& body)
        : conversation_(conversation), call_(call.withoutBody()), body_(body),
          timeout_(conversation.engine().loop().alarms(), [this, &session = conversation.session()] {
              if (!session.hasEnded()) {
                  attempt(true);
              }
          }) {
        body_.data = {};
    }

    /// Answers unless there is no message and it may go on waiting. Says whether it did.
    bool attempt(bool isLast) {
        std::optional<Fetched> fetched;
        try {
            core::Handle& handle = conversation_.session().handle(call_.handle);
            fetched = fetch(conversation_, handle,
                            {.options = body_.options.options,
                             .matchOptions = body_.options.matchOptions,
                             .room = static_cast<std::size_t>(std::max(body_.length, 0)),
                             .canWait = !isLast});
            const bool isPending = !fetched && handle.consumer->isPending();
            if (std::exchange(isFirst_, false) && isPending) {
                throw SearchPending();
            }
            if (isPending && isLast) { // The wait goes on until the search has ended.
                waitUntil(conversation_.engine().loop().now() + 1);
            }
            if (isPending || (!fetched && !isLast)) {
                return false;
            }
            if (!fetched) {
                throw Refusal(Reason::NoMsgAvailable, "no message is available on " + handle.name);
            }
            body_.options.resolvedQueue = handle.queue->name();
            answerWith(*fetched);
        } catch (const Refusal& refusal) {
            body_.length = 0;
            conversation_.answer(
                call_, [&refusal](wire::CallHeader&) -> core::BatchNumber { throw refusal; },
                [this](wire::Writer& writer) { write(writer, body_); });
        }
        answered_ = true;
        timeout_.cancel();
        return true;
    }

    void waitUntil(core::Millis time) { timeout_.set(time); }
    State state() const override { return {.isWaiting = !answered_}; }
    bool serveOne() override { return !answered_ && !conversation_.isClosing() && attempt(false); }

private:
    void answerWith(const Fetched& fetched) {
        const std::int32_t version = body_.descriptor.version;
        body_.descriptor = fetched.message.descriptor;
        body_.descriptor.version = version;
        body_.length = static_cast<std::int32_t>(fetched.message.size());
        body_.options.returnedLength = static_cast<std::int32_t>(fetched.length);
        body_.options.token = wire::tokenOf(fetched.key);
        if (conversation_.socket().isLong(fetched.length)) {
            return answerInParts(fetched);
        }
        conversation_.answer(
            call_,
            [&](wire::CallHeader& result) {
                result.reason = fetched.reason;
                return fetched.batch;
            },
            [&](wire::Writer& writer) {
                write(writer, body_);
                writeData(writer, fetched.message, fetched.length);
            });
    }

    void answerInParts(const Fetched& fetched) {
        const wire::Framing& framing = conversation_.terms().framing;
        std::string structures;
        wire::Writer writer(structures, framing.order);
        write(writer, body_);
        const wire::CallHeader result{fetched.reason == Reason::None ? wire::Completion::Ok : wire::Completion::Warning,
                                      fetched.reason, call_.handle};
        conversation_.answer(LongSegment(framing, call_.header, result, structures, fetched.message, fetched.length),
                             fetched.batch);
    }

    Conversation& conversation_;
    Call call_;
    wire::GetCall body_;
    core::Alarm timeout_;
    bool isFirst_ = true;
    bool answered_ = false;
};

} // namespace

void select(core::Handle& handle, const wire::Selection& selection) {
    const auto ifMatched = [&selection](std::int32_t option, const wire::Id& id) {
        return has(selection.matchOptions, option) ? id : wire::Id();
    };
    const core::Filter& before = handle.consumer->filter();
    core::Filter filter{{},
                        ifMatched(wire::matchOption::messageId, selection.messageId),
                        ifMatched(wire::matchOption::correlationId, selection.correlationId),
                        ifMatched(wire::matchOption::groupId, selection.groupId)};
    if (has(selection.matchOptions, wire::matchOption::token) && !selection.token.isZero()) {
        filter.key = wire::keyInToken(selection.token);
    }
    // A new filter starts its search again from the front.
    if (std::tie(filter.messageId, filter.correlationId, filter.groupId, filter.key) !=
        std::tie(before.messageId, before.correlationId, before.groupId, before.key)) {
        filter.selector = before.selector;
        handle.consumer->setFilter(std::move(filter));
    }
}

core::Outgoing renderFor(const Conversation& conversation, core::Consumer& consumer, core::Consumer::Position position,
                         core::PropertyForm form) {
    core::Outgoing message = consumer.render(position, form);
    if (conversation.session().peer().revision >= 1) {
        if (const auto aside = consumer.queue().asideOf(position->second, message.content)) {
            message.head.insert(0, aside->headerFor(message.descriptor));
        }
    }
    return message;
}

std::optional<Fetched> fetch(Conversation& conversation, core::Handle& handle, const GetTerms& terms) try {
    const auto [options, matchOptions, room, canWait, isJms] = terms;
    requireServedGet(options, matchOptions);
    const bool browsing = has(options, getOption::browseFirst | getOption::browseNext | getOption::browseUnderCursor);
    conversation.checkQuiescing(options);
    const bool unlocks = has(options, getOption::unlock);
    conversation.session().requireGet(handle, browsing || unlocks, has(options, getOption::syncpoint));
    core::Consumer& consumer = *handle.consumer;
    const bool wasLocked = unlock(consumer);
    if (unlocks) {
        return Fetched{.message = {{}, core::Content(nullptr), {}, {}},
                       .reason = wasLocked ? Reason::None : Reason::NoMsgLocked};
    }
    const std::optional<core::Consumer::Position> position = find(handle, options);
    if (!position) {
        return std::nullopt;
    }
    const core::Message& stored = *(*position)->second.message;
    // A message under the cursor may have been locked, so it must not be left to others while this get waits.
    if (!has(options, getOption::underCursor | getOption::browseUnderCursor) &&
        !conversation.socket().mayDeliver(consumer, *position,
                                          canWait ? std::min<std::size_t>(stored.size, room) : 0)) {
        return std::nullopt;
    }
    // Checked first, because a reader that got TRUNCATED_MSG_FAILED would only ask again for the whole message.
    requireFitsChannel(conversation, has(options, getOption::acceptTruncated) ? std::min<std::size_t>(stored.size, room)
                                                                              : stored.size);
    Fetched fetched{renderFor(conversation, consumer, *position, formFor(conversation, handle, options)),
                    (*position)->first};
    if (!conversation.terms().isOrchard) {
        if (!isJms && handle.defaults.propertyControl != forceRfh2 && wouldKeepAddedRfh2(fetched.message)) {
            fetched.message = consumer.render(*position, core::PropertyForm::Stripped);
        }
        if (!conversation.env().isStandard) {
            capBackoutCount(conversation.manager(), *handle.queue, fetched.message.descriptor);
        }
    }
    fetched.length = std::min(fetched.message.size(), room);
    fetched.batch = stored.batch;
    if (fetched.length < fetched.message.size()) {
        if (!has(options, getOption::acceptTruncated)) {
            fetched.reason = Reason::TruncatedMsgFailed;
            return fetched;
        }
        fetched.reason = Reason::TruncatedMsgAccepted;
    }
    if (browsing) {
        handle.browsed = fetched.key;
        handle.queue->rareTotals().browses.add(stored.persistent, stored.size);
        conversation.env().counters.browses.add(stored.persistent, stored.size);
        if (has(options, getOption::lock) && !(*position)->second.isResting()) {
            consumer.lend(*position);
        }
    } else if (has(options, getOption::syncpoint) ||
               (has(options, getOption::syncpointIfPersistent) && stored.persistent)) {
        fetched.batch = consumer.takeIntoWork(*position);
    } else {
        fetched.freedGroup = stored.groupKey;
        fetched.batch = consumer.takeForGood(*position);
    }
    return fetched;
} catch (const Refusal& refusal) {
    conversation.session().noteRefused(core::Verb::Get, handle, refusal);
    throw;
}

void get(Conversation& conversation, Call& call) {
    const wire::GetCall body = wire::readGetCall(call.body);
    auto pending = std::make_unique<PendingGet>(conversation, call, body);
    core::Handle* handle = conversation.findReader(call.handle);
    if (handle == nullptr) {
        pending->attempt(true);
        return;
    }
    const wire::Descriptor& wanted = body.descriptor;
    select(*handle, {.matchOptions = body.options.matchOptions,
                     .messageId = wanted.messageId,
                     .correlationId = wanted.correlationId,
                     .groupId = wanted.groupId,
                     .token = body.options.token});
    const bool waits = has(body.options.options, getOption::wait) && body.options.waitMillis != 0;
    if (!pending->attempt(!waits)) {
        if (body.options.waitMillis > 0) {
            pending->waitUntil(conversation.engine().loop().now() + body.options.waitMillis + 1);
        }
        handle->consumer->setFeed(std::move(pending));
    }
}

} // namespace orchard::server
