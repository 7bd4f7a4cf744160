#include "calls/calls.hpp"

namespace orchard::server {
namespace {

using wire::CallHeader;
using wire::SegmentType;

void open(Conversation& conversation, Call& call) {
    wire::OpenCall body = wire::readOpenCall(call.body);
    conversation.answer(
        call, [&](CallHeader& result) { return openWith(conversation, body, result); },
        [&](wire::Writer& writer) { write(writer, body); });
}

void close(Conversation& conversation, Call& call) {
    const std::int32_t options = call.body.int32();
    conversation.answer(call, [&](CallHeader& result) {
        core::Session& session = conversation.session();
        result.handle = -1;
        core::Handle& handle = session.handle(call.handle);
        if (const core::LogicalOrder* order = handle.order.get()) {
            result.reason = order->put.unfinished() != Reason::None ? order->put.unfinished() : order->got.unfinished();
        }
        return session.close(handle, options);
    });
}

core::BatchNumber rollBack(Conversation& conversation) {
    conversation.dialect().beforeBackout();
    const core::BatchNumber batch = conversation.session().rollBack();
    conversation.asyncPuts().transactionFailure.reset();
    return batch;
}

void commit(Conversation& conversation, const Call& call) {
    const auto action = [&] {
        if (const std::optional<Refusal> transactionFailure = conversation.asyncPuts().transactionFailure) {
            conversation.holdRepliesUntil(rollBack(conversation));
            throw Refusal(Reason::BackedOut, "the transaction was rolled back, because a send in it failed with {}: {}",
                          describe(transactionFailure->reason()), transactionFailure->what());
        }
        return conversation.session().commit();
    };
    conversation.answer(call, [&](CallHeader&) { return runCounted(conversation, action, [] { return true; }); });
}

void reportAsyncPuts(Conversation& conversation, Call& call) {
    const std::int32_t type = call.body.int32();
    const std::int32_t version = call.body.read<wire::PutStatus>().version;
    // The other types ask about the client's own reconnection.
    wire::PutStatus status = type == 0 ? std::exchange(conversation.asyncPuts().status, {}) : wire::PutStatus();
    status.version = version;
    conversation.confirm(call, [&](wire::Writer& writer) {
        writer.int32(type);
        writer.write(status);
    });
}

void requestPublications(Conversation& conversation, Call& call) {
    const std::int32_t action = call.body.int32();
    auto request = call.body.read<wire::PublicationRequest>();
    conversation.answer(
        call,
        [&](CallHeader&) {
            core::Session& session = conversation.session();
            const auto [publications, batch] = session.requestPublications(session.handle(call.handle));
            request.publications = static_cast<std::int32_t>(publications);
            return batch;
        },
        [&](wire::Writer& writer) {
            writer.int32(action);
            writer.write(request);
        });
}

} // namespace

core::BatchNumber openWith(Conversation& conversation, wire::OpenCall& body, CallHeader& result) {
    requireServedOpen(body.options);
    if (has(body.options, wire::openOption::input | wire::openOption::browse | wire::openOption::output)) {
        conversation.checkQuiescing(body.options);
    }
    const auto open = [&] {
        const core::Session::Opened opened = conversation.session().open(body.object, body.options);
        result.handle = opened.handle.number;
        return opened;
    };
    auto [handle, batch] = conversation.traced(open, [&] {
        return Activity{.operation = wire::pcf::Operation::Open,
                        .handle = result.handle,
                        .object = body.object.descriptor.name.str(),
                        .topic = body.object.topic};
    });
    if (handle.node != nullptr && has(body.options, wire::openOption::output)) {
        batch = conversation.engine().grants().admitPublisher(conversation, handle);
    }
    body.defaults = handle.defaults;
    return batch;
}

void carryOutCall(Conversation& conversation, Call& call) {
    switch (call.header.type) {
    case SegmentType::Open:
        return open(conversation, call);
    case SegmentType::Close:
        return close(conversation, call);
    case SegmentType::Get:
        return get(conversation, call);
    case SegmentType::Put:
        return put(conversation, call);
    case SegmentType::Put1:
        return putOne(conversation, call);
    case SegmentType::Set:
        ++conversation.env().counters.sets;
        return set(conversation, call);
    case SegmentType::Inquire:
        ++conversation.env().counters.inquiries;
        return inquire(conversation, call);
    case SegmentType::Commit:
        return commit(conversation, call);
    case SegmentType::Backout:
        return conversation.answer(call, [&](CallHeader&) { return rollBack(conversation); });
    case SegmentType::Stat:
        return reportAsyncPuts(conversation, call);
    case SegmentType::Subscribe:
        return subscribe(conversation, call);
    case SegmentType::RequestPublications:
        return requestPublications(conversation, call);
    default:
        return conversation.dialect().takeSpi(call);
    }
}

} // namespace orchard::server
