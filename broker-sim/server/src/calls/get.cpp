#include "calls/calls.hpp"

namespace orchard::server {
namespace {

wire::Selection selectionIn(const wire::GetCall& call) {
    const wire::Descriptor& wanted = call.descriptor;
    return {.ccsid = wanted.ccsid,
            .encoding = wanted.encoding,
            .sequenceNumber = wanted.sequenceNumber,
            .offset = wanted.offset,
            .matchOptions = call.options.matchOptions,
            .messageId = wanted.messageId,
            .correlationId = wanted.correlationId,
            .groupId = wanted.groupId,
            .token = call.options.token};
}

/// GroupStatus, SegmentStatus and Segmentation.
std::string groupStatusOf(std::int32_t flags) {
    namespace flag = wire::messageFlag;
    return {has(flags, flag::lastInGroup) ? 'L'
            : has(flags, flag::inGroup)   ? 'G'
                                          : ' ',
            has(flags, flag::lastSegment) ? 'L'
            : has(flags, flag::segment)   ? 'S'
                                          : ' ',
            has(flags, flag::segmentationAllowed) ? 'A' : ' '};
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
                             .selection = selectionIn(body_),
                             .room = static_cast<std::size_t>(std::max(body_.length, 0)),
                             .canWait = !isLast});
            const bool isPending = !fetched && handle.consumer->seeker().isPending();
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
        body_.options.groupAndSegmentStatus = groupStatusOf(body_.descriptor.flags);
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

void get(Conversation& conversation, Call& call) {
    const wire::GetCall body = wire::readGetCall(call.body);
    auto pending = std::make_unique<PendingGet>(conversation, call, body);
    core::Handle* handle = conversation.findReader(call.handle);
    if (handle == nullptr) {
        pending->attempt(true);
        return;
    }
    const bool waits = has(body.options.options, wire::getOption::wait) && body.options.waitMillis != 0;
    if (!pending->attempt(!waits)) {
        if (body.options.waitMillis > 0) {
            pending->waitUntil(conversation.engine().loop().now() + body.options.waitMillis + 1);
        }
        handle->consumer->setFeed(std::move(pending));
    }
}

} // namespace orchard::server
