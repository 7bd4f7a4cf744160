#include "calls/xa.hpp"

#include "clients/conversation.hpp"

namespace orchard::server {
namespace {

using wire::xa::Code;

core::Branches::Outcome endBranch(Conversation& conversation, const wire::xa::Xid& xid, std::int32_t flags) {
    const bool hasLostPut = conversation.asyncPuts().transactionFailure.has_value();
    core::Branches::Outcome outcome = conversation.session().endBranch(xid, hasLostPut ? wire::xa::flag::fail : flags);
    if (hasLostPut && !conversation.session().isInBranch()) {
        conversation.asyncPuts().transactionFailure.reset();
        outcome.code = Code::RolledBack;
    }
    return outcome;
}

core::Branches::Outcome actOnBranch(Conversation& conversation, wire::SegmentType type, const wire::xa::Xid& xid,
                                    std::int32_t flags) {
    if (!xid.isValid()) {
        return {Code::Invalid};
    }
    core::Session& session = conversation.session();
    core::Branches& branches = conversation.manager().branches();
    switch (type) {
    case wire::SegmentType::XaStart:
        return session.startBranch(xid, flags);
    case wire::SegmentType::XaEnd:
        return endBranch(conversation, xid, flags);
    case wire::SegmentType::XaPrepare:
        return branches.prepare(session.peer(), xid);
    case wire::SegmentType::XaCommit:
        return branches.commit(session.peer(), xid, has(flags, wire::xa::flag::onePhase));
    case wire::SegmentType::XaRollback:
        return session.rollBackBranch(xid);
    default:
        return branches.forget(session.peer(), xid);
    }
}

} // namespace

void XaCalls::carryOut(Conversation& conversation, const wire::Segment& segment) {
    wire::Reader body = segment.reader();
    const wire::CallHeader header = wire::readCallHeader(body);
    const auto flags = static_cast<std::int32_t>(header.reason);
    const wire::SegmentType type = segment.header.type;
    core::Branches::Outcome outcome;
    std::optional<std::vector<wire::xa::Xid>> recovered;
    if (!conversation.isConnected()) {
        outcome.code = Code::Unavailable;
    } else if (type == wire::SegmentType::XaOpen || type == wire::SegmentType::XaClose) {
        outcome.code = conversation.session().isInBranch() ? Code::Protocol : Code::Ok;
    } else if (type == wire::SegmentType::XaComplete) { // No call is asynchronous.
        outcome.code = Code::Protocol;
    } else if (type == wire::SegmentType::XaRecover) {
        recovered = recover(conversation, body.int32(), flags);
        // As in XA, the return code is their number. None may be told of before it is on disk.
        outcome = {static_cast<Code>(recovered->size()), conversation.engine().journal().latest()};
    } else {
        outcome = actOnBranch(conversation, type, wire::xa::Xid::read(body), flags);
    }
    conversation.holdRepliesUntil(outcome.batch);
    wire::SegmentWriter writer =
        conversation.reply(segment.header, {static_cast<wire::Completion>(outcome.code), header.reason, header.handle});
    if (recovered) {
        writer.int32(static_cast<std::int32_t>(recovered->size()));
        std::ranges::for_each(*recovered, [&writer](const wire::xa::Xid& xid) { xid.write(writer); });
    }
    writer.finish();
}

std::vector<wire::xa::Xid> XaCalls::recover(Conversation& conversation, std::int32_t most, std::int32_t flags) {
    if (has(flags, wire::xa::flag::startScan)) {
        scanned_.clear();
    }
    const core::Branches& branches = conversation.manager().branches();
    std::vector<wire::xa::Xid> found;
    for (auto each = branches.all().upper_bound(scanned_); each != branches.all().end() && std::ssize(found) < most;
         scanned_ = each++->first) {
        if (each->second.isInDoubt() && branches.mayEnd(conversation.session().peer().principal, each->second)) {
            found.push_back(each->second.xid);
        }
    }
    return found;
}

} // namespace orchard::server
