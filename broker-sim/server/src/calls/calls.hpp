#pragma once

#include "clients/conversation.hpp"

/// The calls of the MQ interface, as every client makes them. Functions that take a Call answer it.
namespace orchard::server {

/// Any call but MQCONN and MQDISC.
void carryOutCall(Conversation& conversation, Call& call);

void put(Conversation& conversation, Call& call);
void putOne(Conversation& conversation, Call& call);
/// Takes what follows the verb.
void putFrame(Conversation& conversation, Call& call);
void get(Conversation& conversation, Call& call);
void inquire(Conversation& conversation, Call& call);
void set(Conversation& conversation, Call& call);
void subscribe(Conversation& conversation, Call& call);

// An option that is unknown or not served could change which messages a program gets, so it is never ignored.
// These throw core::Refusal, which names the option.
void requireServedOpen(std::int32_t options);
void requireServedSubscribe(std::int32_t options);
void requireServedPut(std::int32_t options);
void requireServedGet(std::int32_t options, std::int32_t matchOptions);

// These three complete the call's body, and throw core::Refusal.
/// Sets the handle of `result`, and returns the batch that the reply waits for.
core::BatchNumber openWith(Conversation& conversation, wire::OpenCall& body, wire::CallHeader& result);

/// The same. `result` comes with the handle of a provided queue, if any, and gets that of the queue to read.
core::BatchNumber subscribeWith(Conversation& conversation, wire::SubscribeCall& body, wire::CallHeader& result);
core::Session::PutResult putOn(Conversation& conversation, core::Handle& handle, wire::PutCall& message,
                               core::Millis delay = 0);
/// Gives the outcome of a put that has thrown core::PutPending.
core::Session::PutResult finishPut(Conversation& conversation, wire::PutCall& message);

/// Calls `conclude(message, length, put)`, which is to run `put` and tell its outcome. If that takes several turns, it
/// returns false, and the socket waits until a copy of `conclude` has been called again. The segment is gone by then,
/// so the message has no data.
bool carryOutPut(Conversation& conversation, const wire::PutCall& message, auto put, const auto& conclude) try {
    conclude(message, message.data.size(), put);
    return true;
} catch (const core::PutPending&) {
    conversation.afterPut([&conversation, conclude, length = message.data.size(),
                           kept = wire::PutCall{message.descriptor, message.options, {}}]() mutable {
        conclude(kept, length, [&] { return finishPut(conversation, kept); });
    });
    return false;
}

/// The name of a JMS subscription without the factory's BROKERPUBQ at its end.
std::string withoutAnchor(std::string_view name, std::string_view anchor);

/// Runs the action of an MQPUT or MQCMIT that gets a reply, and tells the dialect how it ended.
/// `isDurable` is asked afterwards.
auto runCounted(Conversation& conversation, auto action, auto isDurable) try {
    const auto result = action();
    conversation.dialect().afterCountedCall(wire::Reason::None, isDurable());
    return result;
} catch (const core::Refusal& refusal) {
    conversation.dialect().afterCountedCall(refusal.reason(), isDurable());
    throw;
}

/// What a get has found.
struct Fetched {
    core::Outgoing message;
    core::EntryKey key = 0;
    /// Its message group, if it was removed outside a transaction, which frees the group for other consumers.
    std::int64_t freedGroup = 0;
    /// How much of the data the reader has room for.
    std::size_t length = 0;
    /// A warning. With TruncatedMsgFailed the message has stayed where it was.
    wire::Reason reason = wire::Reason::None;
    /// Must be on disk before the message is sent.
    core::BatchNumber batch = 0;
};

/// Narrows what the handle's consumer wants, beside its selector. Takes wire::getOption bits.
void select(core::Handle& handle, const wire::Selection& selection, std::int32_t options);

/// How a get is to be carried out.
struct GetTerms {
    /// wire::getOption bits.
    std::int32_t options = 0;
    const wire::Selection& selection;
    std::size_t room = SIZE_MAX;
    bool canWait = false;
    /// The reader is known to be a JMS subscriber.
    bool isJms = false;
};
/// Takes or browses one message, without waiting. MQGMO_UNLOCK gives one that is empty. It gives none while
/// Consumer::isPending(). Throws core::Refusal.
std::optional<Fetched> fetch(Conversation& conversation, core::Handle& handle, const GetTerms& terms);
/// A message as this client is to get it. Throws core::Refusal.
core::Outgoing renderFor(const Conversation& conversation, core::Consumer& consumer, core::Consumer::Position position,
                         core::PropertyForm form);
/// Throws core::Refusal if the message is longer than the socket has agreed to carry.
void requireFitsChannel(const Conversation& conversation, std::size_t length);

} // namespace orchard::server
