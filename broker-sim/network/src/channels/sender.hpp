#pragma once

#include "channels/outbox.hpp"
#include "network/channel_control.hpp"

namespace orchard::network {

class Channels;
class SendingAgent;

/// A sending channel across its connections: started or stopped, idle, or waiting to try again.
class Sender {
public:
    Sender(Channels& channels, core::Definition definition);
    ~Sender();

    const std::string& name() const { return definition_.name; }
    const core::Definition& definition() const { return definition_; }
    /// Applies from the next connection, which comes at once if it was waiting to try again.
    void redefine(core::Definition definition);
    Outbox& outbox() { return outbox_; }
    bool isForCluster() const { return definition_.is(Attr::CHLTYPE, "CLUSSDR"); }
    /// Empty if any queue manager will do.
    const std::string& expectedPartner() const { return expectedPartner_; }
    void expect(std::string partner) { expectedPartner_ = std::move(partner); }
    /// The queue manager that it last ran with.
    const std::string& partner() const { return outbox_.state.partner; }
    /// Why it does not run. Empty if all is well.
    const std::string& cause() const { return cause_; }

    /// Throws core::Refusal.
    void start();
    /// The same, but an obstacle shows in its status, and it keeps trying.
    void enable();
    void stop(bool force, bool inactive);
    /// Connects now, if it is started, and idle or waiting to try again.
    void wake();
    /// Connects now, if it is started and idle.
    void connectIfIdle();
    /// Its partner has connected the other way, so a try that could not reach it may now succeed.
    void onPartnerSeen();
    /// Throw core::Refusal.
    void requireNothingInDoubt() const;
    void reset(std::int32_t number);
    void resolve(std::size_t arrived);
    /// Ends its connection at once, which does not count as a fault.
    void disconnect(const std::string& why);

    /// Differs for each connection that takes control messages. 0 while there is none.
    std::uint64_t connection() const;
    void sendControl(std::string_view queue, std::string_view data);
    /// No message waits for it, and nothing that it sent is unconfirmed.
    bool isDrained() const;

    bool hasBeenUsed() const { return outbox_.state.mode != SenderState::Mode::Unstarted; }
    std::string_view statusName() const;
    ChannelStatus status() const;

    // For its agent.
    void onRunning();
    void onProgress();
    /// The cause is empty for an orderly end.
    void onEnd(const std::string& cause);

private:
    using Mode = SenderState::Mode;

    void setMode(Mode mode);
    void connect();
    void onMessages();
    void retryLater(const std::string& cause);
    void log(core::Severity severity, const std::string& text) const;

    Channels& channels_;
    core::Definition definition_;
    std::string expectedPartner_;
    Outbox outbox_;
    SendingAgent* agent_ = nullptr;
    std::uint64_t connection_ = 0;
    core::Alarm next_;
    /// The alarm is set.
    bool isDue_ = false;
    /// An end that was asked for, after which it does not try again.
    bool isEnding_ = false;
    /// It was woken while it was closing for lack of work.
    bool isWanted_ = false;
    /// Its latest try got as far as running.
    bool hasReached_ = false;
    core::Millis quickWait_ = 0;
    std::int64_t retries_ = 0;
    std::string cause_;
};

} // namespace orchard::network
