#pragma once

#include "admission.hpp"
#include "core/session.hpp"
#include "negotiation.hpp"
#include "runtime/event_loop.hpp"
#include "trace.hpp"
#include "transit_budget.hpp"

namespace orchard::server {

class Conversation;
class Engine;

/// One client socket: its bytes, its handshake, its heartbeats and its conversations.
class Link final : EventLoop::Watcher {
public:
    Link(Engine& engine, std::uint64_t number, net::Descriptor socket);
    ~Link() override;

    Engine& engine() const { return engine_; }
    std::uint64_t number() const { return number_; }
    const LinkTerms& terms() const { return terms_; }
    /// What the socket has told of the client, for each of its conversations to start from.
    const Applicant& applicant() const { return applicant_; }

    /// What is appended is sent at the end of the turn.
    std::string& output();
    /// While it is, consumers that already have something get no more.
    bool isCongested();
    /// Sends ahead of the end of the turn, while the bytes are still in the processor's cache.
    void sendIfPlenty();
    /// False while a large message must wait for those of other sockets. Its consumer is stirred when it may ask again.
    bool mayDeliver(std::size_t size);

    /// Leaves further segments unread until each suspend() has had its resume().
    void suspend() { ++suspensions_; }
    void resume();
    /// Leaves further segments unread until the disk has caught up.
    void throttle();
    /// A conversation has been admitted, so the time for the handshake no longer runs.
    void noteConnected();
    /// A conversation has been turned away. One socket gets only a few tries.
    void noteRefused();
    /// Closes at the end of the turn, telling the client why.
    void close(const wire::Status& status);

    // For the engine.
    const std::map<std::uint32_t, std::unique_ptr<Conversation>>& conversations() const { return conversations_; }
    void flush();
    void onSynced();
    bool isFinished() const { return ending_ && !attended_; }

private:
    void onReady(bool readable, bool writable) override;
    void attend();
    void end(core::Ending ending);
    void lose(const std::string& why);
    bool isReading() const;
    std::size_t unsent() const { return output_.size() - sent_; }
    bool settleTransport();
    void send();
    void handleWaiting();
    void keepTime();

    // The share of the memory budget, in link_memory.cpp.
    std::size_t bufferedOutput() const;
    void awaitInputTurn();
    void endInputTurn();
    void stirConsumers();

    // The control segments, in link_control.cpp.
    void handle(const wire::Segment& segment);
    void answerOffer(const wire::Segment& segment);
    std::optional<wire::Status> obstacleTo(const std::string& name, const core::Definition* channel) const;
    void takeUser(const wire::Segment& segment);
    void takeSocketAction(const wire::Segment& segment);
    void sendHeartbeat(std::uint8_t flags);
    wire::HeaderKind controlKind() const;

    Engine& engine_;
    std::uint64_t number_;
    net::Stream stream_;
    Applicant applicant_;
    LinkTerms terms_;
    wire::SegmentReader reader_;
    std::string output_;
    std::size_t sent_ = 0;
    std::unique_ptr<Trace> trace_;

    core::Alarm clock_;
    core::Millis lastHeard_;
    int suspensions_ = 0;
    int refusals_ = 0;
    /// The first byte has shown whether the client uses TLS.
    bool transportKnown_ = false;
    bool connected_ = false;
    bool throttled_ = false;
    bool starvedConsumers_ = false;
    /// A write has failed. What the client sent before it went still counts.
    bool deaf_ = false;
    /// The socket did not take all that it was last offered.
    bool isBlocked_ = false;
    bool attended_ = false;
    bool watchesInput_ = true;
    bool watchesOutput_ = false;
    /// Reading stopped with whole segments perhaps still in the buffer.
    bool interrupted_ = false;
    core::MemoryShare memory_;
    TransitBudget::Turn inputTurn_;
    TransitBudget::Turn outputTurn_;
    /// Outlasts a turn that lapses: a call that was begun is read to its end.
    std::size_t inputGranted_ = 0;
    std::optional<core::Ending> ending_;
    std::map<std::uint32_t, std::unique_ptr<Conversation>> conversations_;
};

} // namespace orchard::server
