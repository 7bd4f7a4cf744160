#include "transport/conversation.hpp"

#include <api/pending_close.hpp>

#include <cerrno>

namespace orchard::mq {

using api::Property;
using wire::SegmentType;
namespace extension = wire::extension;

namespace {

wire::Credentials encoded(const wire::Credentials& credentials, const Link& link) try {
    return link.agreed().isOrchard() ? credentials : inCcsid(credentials, link.framing().ccsid);
} catch (const wire::CharsetError&) {
    fail(Reason::NotAuthorized,
         "cannot log in: USERID or PASSWORD has a character that the queue manager's CCSID {} lacks",
         link.framing().ccsid);
}

} // namespace

std::exception_ptr Result::failure(const std::string& attempt) const {
    return failed() ? mq::failure(header.reason, attempt + (explanation.empty() ? "" : ": " + explanation)) : nullptr;
}

std::int32_t Result::require(const std::string& attempt) const {
    if (failed()) {
        std::rethrow_exception(failure(attempt));
    }
    return header.handle;
}

Link& Conversation::link() const {
    if (!link_) {
        throw Interrupted{};
    }
    return *link_;
}

void Conversation::begin(Lock& lock, std::shared_ptr<Link> link) {
    link_ = std::move(link);
    number_ = link_->add(*this);
    try {
        if (number_ != 1) {
            awaitConsent(lock, SegmentType::SocketAction);
        }
        logIn(lock);
    } catch (const jms::JMSException&) {
        leaveLink();
        throw;
    }
}

void Conversation::logIn(Lock& lock) {
    const api::Settings& factory = transport_.factory();
    if (const wire::Credentials credentials{factory.text(Property::UserId), factory.text(Property::Password)};
        !credentials.user.empty() || !credentials.password.empty()) {
        if (credentials.user.size() + credentials.password.size() > link_->framing().maxSegment / 2) {
            fail(Reason::NotAuthorized, "cannot log in: PASSWORD is too long");
        }
        sendSegment({SegmentType::Credentials},
                    [&](wire::Writer& writer) { write(writer, encoded(credentials, *link_)); });
        awaitConsent(lock, SegmentType::Status);
    }
    const std::string application = factory.text(Property::ApplicationName);
    wire::ConnectCall connect{.queueManager = transport_.route().queueManager,
                              .application = application.empty() ? program_invocation_short_name : application};
    transport_.dialect().prepareConnect(*this, connect);
    const auto writeBody = [&](wire::Writer& writer) { write(writer, connect, link_->agreed().level); };
    const auto readBody = [this](wire::Reader& reply) {
        const auto answer = reply.prefixOf<wire::ConnectCall>(reply.rest().size());
        connectionId_ = answer.connectionId;
        // IBM's client decides by these two.
        takesLongOpens_ = link_->agreed().isOrchard() || (link_->agreed().level >= 12 && wire::has(answer.flags, 1));
    };
    call(lock, SegmentType::Connect, 0, writeBody, readBody)
        .require("cannot connect to the queue manager at " + transport_.route().describe());
    transport_.dialect().afterConnect(lock, *this);
    loggedIn_ = true;
    identify();
}

void Conversation::resume(Lock& lock) {
    extension::Resume resume = transport_.resume();
    resume.session = sessionNumber_;
    call(lock, SegmentType::Spi, 0, bodyOf(resume), [this](wire::Reader& answer) {
        extension::readVerb(answer);
        ledger_ = extension::readLedger(answer);
    }).require(resume.known.run != 0 ? "cannot resume the connection" : "cannot arrange for reconnection");
}

/// Only Orchard's queue manager is known to take further segments before it has answered.
void Conversation::awaitConsent(Lock& lock, SegmentType type) {
    if (!link().agreed().isOrchard()) {
        expected_.push_back({type, {}});
        await(lock, answered_ + expected_.size());
    }
}

void Conversation::receiveConsent(SegmentType type) {
    if (!expected_.empty() && expected_.front().type == type) {
        expected_.pop_front();
        ++answered_;
        wakeWaiters();
    }
}

void Conversation::identify() {
    if (loggedIn_) {
        transport_.dialect().identify(*this);
    }
}

void Conversation::end(Lock& lock) {
    if (isUsable() && !completes([&] { await(lock, post(SegmentType::Disconnect, 0, noBody)); })) {
        transport_.awaitRestored(lock);
    }
    leaveLink();
}

void Conversation::leaveLink() {
    if (const std::shared_ptr<Link> left = link_) {
        loseLink();
        left->remove(number_);
    }
}

void Conversation::loseLink() {
    makeActivity();
    link_.reset();
    loggedIn_ = false;
    ++epoch_;
    expected_.clear();
    explanation_.clear();
    owner_.linkLost();
}

void Conversation::receive(const wire::Segment& segment) {
    wire::Reader reader = segment.reader();
    const SegmentType type = segment.header.type;
    if (type == SegmentType::AsyncMessage) {
        owner_.delivered(wire::readDelivery(reader));
        return;
    }
    if (type == SegmentType::Notification) {
        return receiveNotification(segment.header, reader.read<wire::Notification>());
    }
    const wire::CallHeader header = wire::readCallHeader(reader);
    if (type == wire::replyTo(SegmentType::Spi) && segment.header.request == wire::flowRequest &&
        link_->agreed().isOrchard()) {
        receiveNotice(header.handle, reader);
        return;
    }
    if (expected_.empty() || expected_.front().type != type) {
        throw wire::WireError("nobody asked for its " + wire::nameOf(type));
    }
    const OnReply onReply = std::move(expected_.front().onReply);
    expected_.pop_front();
    const Result result{header, std::exchange(explanation_, {})};
    if (onReply) {
        onReply(result, reader);
    }
    ++answered_;
    wakeWaiters();
}

void Conversation::receiveNotification(const wire::SegmentHeader& header, wire::Notification notification) {
    if (header.request == confirmedRequest) {
        return receiveConsent(SegmentType::Notification);
    }
    owner_.notified(notification);
    if ((header.flags & wire::flag::confirmRequest) != 0) {
        ++notification.code;
        sendSegment({.type = SegmentType::Notification, .request = header.request},
                    [&](wire::Writer& writer) { writer.write(notification); });
        link().flush();
    }
}

void Conversation::receiveNotice(std::int32_t handle, wire::Reader& reader) {
    const extension::Verb verb = extension::readVerb(reader);
    if (verb == extension::Verb::Explanation) {
        explanation_ = extension::read<extension::Explanation>(reader).text;
    } else if (verb == extension::Verb::Checkpoint) {
        transport_.noteCheckpoint(extension::read<extension::Checkpoint>(reader));
    } else {
        owner_.noticed(verb, handle, reader);
    }
}

bool Conversation::wait(Lock& lock, const auto& done, const auto& deadline) {
    bool isDone = false;
    std::shared_ptr<Link> used;
    while (true) {
        if (link_) {
            link_->flush();
        }
        isDone = done();
        const Deadline until = deadline();
        if (isDone || (until != never && Clock::now() >= until)) {
            break;
        }
        if (used && used != link_) {
            used->handOverReading();
        }
        used = link_;
        if (used && !used->hasReader()) {
            used->readFor(lock, *this, until);
            continue;
        }
        ++waiters_;
        until == never ? woken_.wait(lock) : void(woken_.wait_until(lock, until));
        --waiters_;
    }
    for (Link* link : {used.get(), link_ != used ? link_.get() : nullptr}) {
        if (link != nullptr) {
            link->handOverReading();
        }
    }
    return isDone;
}

Deadline Conversation::limitOfWait(Deadline waitingSince) const {
    if (transport_.isSettingUp() || (link_ && !loggedIn_ && transport_.isUp())) {
        return waitingSince + transport_.timeout();
    }
    return closeDeadline(waitingSince);
}

Deadline Conversation::closeDeadline(Deadline waitingSince) const {
    const Deadline since = std::min(closers_ > 0 ? closingSince_ : never, api::PendingClose::awaitsCallerSince());
    if (since == never) {
        return never;
    }
    // While the connection is down, all the waits of one close share one timeout.
    return (transport_.isUp() ? std::max(since, waitingSince) : since) + transport_.timeout();
}

bool Conversation::awaitBroker(Lock& lock, const std::function<bool()>& done, Deadline deadline) {
    const Deadline start = Clock::now();
    const std::uint64_t epoch = epoch_;
    const auto limit = [&] { return std::min(deadline, limitOfWait(start)); };
    do {
        const Deadline look = api::PendingClose::nextLook();
        if (wait(lock, done, [&] { return std::min(limit(), look); })) {
            return true;
        }
    } while (Clock::now() < limit());
    if (Clock::now() < deadline && link_ && epoch == epoch_ && (transport_.isUp() || transport_.isSettingUp())) {
        transport_.abortConnection("it did not answer within CONNECTTIMEOUT");
    }
    return done();
}

bool Conversation::await(Lock& lock, Ticket ticket, Deadline deadline) {
    const std::uint64_t epoch = epoch_;
    awaitBroker(lock, [this, epoch, ticket] { return epoch != epoch_ || answered_ >= ticket; }, deadline);
    if (epoch != epoch_) {
        throw Interrupted{};
    }
    return answered_ >= ticket;
}

void Conversation::awaitUsable(Lock& lock) {
    if (!transport_.isUp() && !awaitBroker(lock, [this] { return transport_.isUp() || transport_.hasEnded(); })) {
        fail(Reason::ConnectionBroken, "the call was ended by a close while the connection was being restored");
    }
    transport_.requireWorking();
}

void Conversation::awaitActivity(Lock& lock, std::uint64_t mark, Deadline deadline) {
    wait(lock, [&] { return activity_ != mark; }, [&] { return deadline; });
}

void Conversation::makeActivity() {
    ++activity_;
    wakeWaiters();
}

void Conversation::wakeWaiters() {
    if (waiters_ > 0) {
        woken_.notify_all();
    }
    if (link_) {
        link_->interrupt(*this);
    }
}

void Conversation::beginClosing() {
    if (closers_++ == 0) {
        if (transport_.isUp() || givenUpIn_ != epoch_) {
            closingSince_ = Clock::now();
        }
        wakeWaiters();
    }
}

void Conversation::endClosing() {
    if (--closers_ == 0 && !transport_.isUp() && Clock::now() >= closingSince_ + transport_.timeout()) {
        givenUpIn_ = epoch_;
    }
}

} // namespace orchard::mq
