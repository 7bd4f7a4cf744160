#pragma once

#include "transport/common.hpp"
#include "transport/transport.hpp"

#include <wire/delivery.hpp>
#include <wire/extension.hpp>

#include <condition_variable>
#include <deque>

namespace orchard::mq {

/// How a call ended.
struct Result {
    wire::CallHeader header;
    std::string explanation;

    bool failed() const { return header.completion == wire::Completion::Failed; }
    /// Null unless it failed. `attempt` is as in "cannot open X".
    std::exception_ptr failure(const std::string& attempt) const;
    /// Throws that, or returns the handle.
    std::int32_t require(const std::string& attempt) const;
};

/// One MQ connection, on whichever link carries it now. Used under the connection's lock.
class Conversation {
public:
    /// Gets the conversation's events. Only restore() and resend() may wait: the others run while a link is read.
    class Owner {
    public:
        virtual ~Owner() = default;
        virtual void delivered(const wire::Delivery&) {}
        virtual void notified(const wire::Notification&) {}
        virtual void noticed(wire::extension::Verb, std::int32_t /*handle*/, wire::Reader&) {}
        /// The time that Transport::sendSoon() allowed is up.
        virtual void sendDeferred() {}
        /// No call that is under way will be answered, and every handle is gone.
        virtual void linkLost() {}
        /// The connection will not come back.
        virtual void failed() {}
        /// Opens again what it had open, on the connection's thread, while the application's calls wait.
        virtual void restore(Lock&) {}
        /// Repeats its unanswered calls, after every conversation has been restored.
        virtual void resend(Lock&) {}
    };

    using OnReply = std::function<void(const Result&, wire::Reader& body)>;
    /// Counts the calls that expect a reply.
    using Ticket = std::uint64_t;
    static constexpr auto noBody = [](auto&) {};

    Conversation(Transport& transport, Owner& owner) : transport_{transport}, owner_{owner} {}
    Conversation(const Conversation&) = delete;
    Conversation& operator=(const Conversation&) = delete;

    Transport& transport() const { return transport_; }
    Owner& owner() const { return owner_; }
    /// Rises when the link is lost. A handle is valid only in the epoch in which it was opened. Needs no lock.
    std::uint64_t epoch() const { return epoch_; }
    /// Whether the application's calls may use it now.
    bool isUsable() const { return link_ && transport_.isUp(); }
    /// Throws Interrupted if there is none.
    Link& link() const;

    /// Starts on a link, and logs in. Throws JMSException or Interrupted.
    void begin(Lock& lock, std::shared_ptr<Link> link);
    /// Tells Orchard's queue manager which session this was before a reconnection, and learns its ledger.
    void resume(Lock& lock);
    void identify();
    /// As the queue manager gave it at the latest login.
    const wire::Id& connectionId() const { return connectionId_; }
    /// In the form that the queue manager knows.
    wire::OpenCall suited(wire::OpenCall call) const {
        call.isShort = !takesLongOpens_;
        return call;
    }
    void setSessionNumber(std::int64_t number) { sessionNumber_ = number; }
    /// As the queue manager gave it at the latest begin(), if the connection reconnects.
    const wire::extension::Ledger& ledger() const { return ledger_; }
    /// Sends MQDISC if the link is up, and leaves the link. Never throws.
    void end(Lock& lock);

    // These only append to the link's output. They throw Interrupted.

    void sendSegment(const wire::SegmentHeader& header, auto writeBody) {
        Link& carrier = link();
        wire::SegmentWriter writer(carrier.output(), carrier.framing(),
                                   {header.type, number_, header.request, header.flags});
        writeBody(writer);
        writer.finish();
    }
    /// A call that gets no reply.
    void send(wire::SegmentType type, std::int32_t handle, auto writeBody) {
        send(type, wire::CallHeader{.handle = handle}, writeBody);
    }
    void send(wire::SegmentType type, const wire::CallHeader& header, auto writeBody) {
        Link& carrier = link();
        wire::SegmentWriter writer(carrier.output(), carrier.framing(), {type, number_}, header);
        writeBody(writer);
        writer.finish();
    }
    /// The same, but as Link::open().
    wire::SegmentWriter& sendOpen(wire::SegmentType type, std::int32_t handle) {
        return link().open(*this, {type, number_}, handle);
    }
    void tell(std::int32_t handle, const auto& verb) { send(wire::SegmentType::Spi, handle, bodyOf(verb)); }
    /// `handle` may be a whole wire::CallHeader.
    Ticket post(wire::SegmentType type, auto handle, auto writeBody, OnReply onReply = {}) {
        send(type, handle, writeBody);
        expected_.push_back({wire::replyTo(type), std::move(onReply)});
        return answered_ + expected_.size();
    }
    static auto bodyOf(const auto& verb) {
        return [&verb](wire::Writer& writer) { wire::extension::write(writer, verb); };
    }

    // These wait, and let go of the lock meanwhile.

    /// False at the deadline. Throws Interrupted.
    bool await(Lock& lock, Ticket ticket, Deadline deadline = never);
    /// `readBody` gets the reply unless the call failed. Throws Interrupted.
    Result call(Lock& lock, wire::SegmentType type, std::int32_t handle, auto writeBody, auto readBody) {
        Result result;
        await(lock, post(type, handle, writeBody, [&](const Result& arrived, wire::Reader& body) {
                  result = arrived;
                  if (!arrived.failed()) {
                      readBody(body);
                  }
              }));
        return result;
    }
    /// Sends a request or notification, and waits for the notification that confirms it. Throws Interrupted.
    void confirm(Lock& lock, wire::SegmentType type, auto writeBody) {
        sendSegment(
            {.type = type, .request = confirmedRequest, .flags = wire::flag::whole | wire::flag::confirmRequest},
            writeBody);
        awaitConsent(lock, wire::SegmentType::Notification);
    }
    /// Runs `step` once the connection is up, and again whenever it is interrupted. Throws JMSException.
    auto retrying(Lock& lock, auto step) {
        while (true) {
            awaitUsable(lock);
            try {
                return step();
            } catch (const Interrupted&) {
                continue;
            }
        }
    }
    /// Waits, across reconnections too, until the queue manager has made `done` true. False at the deadline, or when a
    /// close has waited for CONNECTTIMEOUT, in which case the silent link is given up.
    bool awaitBroker(Lock& lock, const std::function<bool()>& done, Deadline deadline = never);
    void awaitActivity(Lock& lock, std::uint64_t mark, Deadline deadline);

    /// Needs no lock.
    std::uint64_t activity() const { return activity_; }
    void makeActivity();
    /// Has its waiting threads look at their conditions again.
    void wakeWaiters();
    bool hasWaiters() const { return waiters_ > 0; }
    /// Between these two, which nest, each wait for the queue manager is limited to CONNECTTIMEOUT.
    void beginClosing();
    void endClosing();
    /// `never` unless it is closing, or a close waits for the calling thread.
    Deadline closeDeadline(Deadline waitingSince) const;

    // For its link.

    void receive(const wire::Segment& segment);
    /// The answer to the start of the conversation, or to its credentials.
    void receiveConsent(wire::SegmentType type);
    bool awaitsReplyTo(wire::SegmentType call) const {
        return !expected_.empty() && expected_.front().type == wire::replyTo(call);
    }
    void loseLink();

private:
    static constexpr std::uint32_t confirmedRequest = 3;

    struct Expected {
        wire::SegmentType type;
        OnReply onReply;
    };

    void logIn(Lock& lock);
    void awaitConsent(Lock& lock, wire::SegmentType type);
    void leaveLink();
    void awaitUsable(Lock& lock);
    bool wait(Lock& lock, const auto& done, const auto& deadline);
    Deadline limitOfWait(Deadline waitingSince) const;
    void receiveNotification(const wire::SegmentHeader& header, wire::Notification notification);
    void receiveNotice(std::int32_t handle, wire::Reader& reader);

    Transport& transport_;
    Owner& owner_;
    std::shared_ptr<Link> link_;
    std::uint32_t number_ = 0;
    bool loggedIn_ = false;
    wire::Id connectionId_;
    bool takesLongOpens_ = true;
    std::int64_t sessionNumber_ = 0;
    wire::extension::Ledger ledger_;
    std::atomic<std::uint64_t> epoch_ = 1;

    std::deque<Expected> expected_;
    Ticket answered_ = 0;
    std::string explanation_;

    std::atomic<std::uint64_t> activity_ = 0;
    std::condition_variable woken_;
    int waiters_ = 0;
    int closers_ = 0;
    Deadline closingSince_{};
    /// The epoch of an outage for which a close has waited in vain. Later closes do not wait for it again.
    std::optional<std::uint64_t> givenUpIn_;
};

} // namespace orchard::mq
