#include "calls/calls.hpp"

#include "wire/folder.hpp"
#include "wire/multicast.hpp"
#include "wire/rfh2.hpp"

namespace orchard::server {
namespace {

void count(AsyncPuts& puts, const wire::PutCall& message, Reason warning, const Refusal* refusal) {
    const auto countUp = [](std::int32_t& counter) { counter += counter < INT32_MAX ? 1 : 0; };
    wire::PutStatus& status = puts.status;
    countUp(refusal != nullptr ? status.failures : warning != Reason::None ? status.warnings : status.successes);
    if (refusal != nullptr && status.failures == 1) {
        status.completion = static_cast<std::int32_t>(wire::Completion::Failed);
        status.reason = static_cast<std::int32_t>(refusal->reason());
    } else if (warning != Reason::None && status.reason == 0) {
        status.completion = static_cast<std::int32_t>(wire::Completion::Warning);
        status.reason = static_cast<std::int32_t>(warning);
    }
    if (refusal != nullptr && has(message.options.options, wire::putOption::syncpoint) && !puts.transactionFailure) {
        puts.transactionFailure = *refusal;
    }
}

/// IBM's JMS client gives a publication's JMSXGroupID only in the RFH2, and groups are kept in order by the descriptor.
void copyGroupToDescriptor(wire::PutCall& message) try {
    wire::MessageParts parts = wire::takeApart(message.descriptor, message.data);
    while (const std::optional<std::string_view> folder = parts.folders.next()) {
        if (!folder->starts_with("<jms>") || folder->find("<Gid>") == std::string_view::npos) {
            continue;
        }
        for (wire::FolderReader reader(*folder); const std::optional<wire::Element> element = reader.next();) {
            if (element->name == "Gid") {
                message.descriptor.groupId = wire::Id::from(element->text());
                message.descriptor.flags |= wire::messageFlag::inGroup;
            }
        }
    }
} catch (const wire::WireError&) {
    return; // A malformed header names no message group.
}

/// Concludes a put that gets no reply. Whatever the client asks next is answered only once this is on disk.
struct AsyncOutcome {
    Conversation& conversation;

    void operator()(const wire::PutCall& message, std::size_t length, auto put) const try {
        const auto [warning, batch] = put();
        conversation.holdRepliesUntil(batch);
        count(conversation.asyncPuts(), message, warning, nullptr);
        conversation.dialect().afterAsyncPut({1, length}, nullptr);
    } catch (const Refusal& refusal) {
        count(conversation.asyncPuts(), message, Reason::None, &refusal);
        const bool inTransaction = has(message.options.options, wire::putOption::syncpoint);
        conversation.dialect().afterAsyncPut({1, length}, inTransaction ? nullptr : &refusal);
    }
};

/// Concludes an MQPUT or MQPUT1.
struct PutAnswer {
    Conversation& conversation;
    Call call;
    /// Of an MQPUT1. It goes in front of the reply.
    std::optional<wire::ObjectName> object;

    void operator()(const wire::PutCall& message, std::size_t length, auto put) const {
        if (has(message.options.options, wire::putOption::asyncResponse)) {
            return AsyncOutcome{conversation}(message, length, put);
        }
        const auto isDurable = [&message] {
            return message.descriptor.persistence != wire::persistence::no &&
                   !has(message.options.options, wire::putOption::syncpoint);
        };
        const auto action = [&](wire::CallHeader& result) {
            const auto [warning, batch] = runCounted(conversation, put, isDurable);
            result.reason = warning;
            return batch; // The reply waits until this is on disk.
        };
        conversation.answer(call, action, [&](wire::Writer& writer) {
            if (object) {
                write(writer, *object);
            }
            writePutHead(writer, message.descriptor, message.options, length);
        });
    }
};

void noteResolved(const Conversation& conversation, wire::PutOptions& options, const core::Queue* queue) {
    if (!has(options.options, wire::putOption::asyncResponse)) {
        options.knownDestinations = 1;
        options.resolvedQueue = queue != nullptr ? queue->name() : std::string();
        options.resolvedQueueManager = conversation.manager().name();
    }
}

/// False, and nothing has changed, if the messages must be put one by one. That also tells why each one fails.
bool putWhole(Conversation& conversation, std::int32_t handle, const wire::Frame& frame,
              const wire::FrameSummary& summary, std::int32_t options) try {
    conversation.checkQuiescing(options);
    requireFitsChannel(conversation, summary.largest);
    return !conversation.isTraced() &&
           conversation.session().putWhole(conversation.session().handle(handle), frame, summary, options);
} catch (const Refusal&) {
    return false;
}

void putOneByOne(Conversation& conversation, std::int32_t handle, const wire::PutOptions& options, wire::Frame frame) {
    std::string data;
    for (bool isDone = true; isDone && !frame.items.empty() && !conversation.session().mustYield();) {
        const wire::FrameItem item = wire::FrameItem::take(frame.items);
        frame.unpack(item, data);
        wire::PutCall message{frame.descriptor, options, data};
        message.descriptor.messageId = item.messageId;
        isDone = carryOutPut(
            conversation, message, [&] { return putOn(conversation, conversation.session().handle(handle), message); },
            AsyncOutcome{conversation});
    }
    conversation.throttleIfFarAhead();
    if (!frame.items.empty()) {
        conversation.afterPut([&conversation, handle, options, descriptor = frame.descriptor,
                               header = std::string(frame.header), items = std::string(frame.items)] {
            putOneByOne(conversation, handle, options, {descriptor, header, items});
        });
    }
}

} // namespace

void requireFitsChannel(const Conversation& conversation, std::size_t length) {
    const ChannelTerms& terms = conversation.terms();
    if (length > terms.maxMessage) {
        throw Refusal(Reason::MsgTooBigForChannel,
                      "channel {} carries messages of up to {} bytes (MAXMSGL, as far as serve "
                      "--memory allows), and this one has {}",
                      terms.channel, terms.maxMessage, length);
    }
}

core::Session::PutResult putOn(Conversation& conversation, core::Handle& handle, wire::PutCall& message,
                               core::Millis delay) {
    requireServedPut(message.options.options &
                     ~(conversation.terms().isOrchard ? wire::extension::multicastCopyOption : 0));
    conversation.checkQuiescing(message.options.options);
    requireFitsChannel(conversation, message.data.size());
    if (handle.node != nullptr && !conversation.terms().isOrchard && message.descriptor.groupId.isZero()) {
        copyGroupToDescriptor(message);
    }
    const auto result = conversation.traced(
        [&] { return conversation.session().put(handle, message.descriptor, message.options, message.data, delay); },
        [&] {
            Activity activity = Activity::on(wire::pcf::Operation::Put, handle);
            activity.length = message.data.size();
            activity.messageId = message.descriptor.messageId;
            return activity;
        });
    noteResolved(conversation, message.options, handle.queue ? &*handle.queue : nullptr);
    return result;
}

core::Session::PutResult finishPut(Conversation& conversation, wire::PutCall& message) {
    const auto result = conversation.session().finishPut();
    noteResolved(conversation, message.options, nullptr);
    return result;
}

void put(Conversation& conversation, Call& call) {
    wire::PutCall message = wire::readPutCall(call.body);
    carryOutPut(
        conversation, message, [&] { return putOn(conversation, conversation.session().handle(call.handle), message); },
        PutAnswer{conversation, call.withoutBody(), {}});
}

void putFrame(Conversation& conversation, Call& call) {
    const wire::PutOptions options{.options = wire::extension::read<wire::extension::PutFrame>(call.body).options |
                                              wire::putOption::asyncResponse};
    const wire::Frame frame = wire::readFrame(call.body);
    const wire::FrameSummary summary = wire::summarize(frame);
    if (putWhole(conversation, call.handle, frame, summary, options.options)) {
        std::int32_t& successes = conversation.asyncPuts().status.successes;
        successes += std::min(static_cast<std::int32_t>(summary.count), INT32_MAX - successes);
        return conversation.dialect().afterAsyncPut({summary.count, summary.bytes}, nullptr);
    }
    putOneByOne(conversation, call.handle, options, frame);
}

void putOne(Conversation& conversation, Call& call) {
    PutAnswer answer{conversation, call.withoutBody(), wire::readObjectName(call.body)};
    wire::PutCall message = wire::readPutCall(call.body);
    const auto openPutAndClose = [&] {
        if (has(message.options.options, wire::putOption::logicalOrder)) {
            throw Refusal(Reason::OptionsError, "MQPUT1 has no logical order");
        }
        core::Session& session = conversation.session();
        const bool isAlternate = has(message.options.options, wire::putOption::alternateUser);
        const auto [handle, opened] = session.open(
            *answer.object, wire::openOption::output | (isAlternate ? wire::openOption::alternateUser : 0));
        conversation.holdRepliesUntil(opened);
        try {
            const auto result = putOn(conversation, handle, message);
            session.close(handle, 0);
            return result;
        } catch (...) {
            session.close(handle, 0);
            throw;
        }
    };
    carryOutPut(conversation, message, openPutAndClose, answer);
}

} // namespace orchard::server
