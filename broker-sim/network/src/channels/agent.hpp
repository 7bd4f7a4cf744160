#pragma once

#include "channels/segments.hpp"
#include "core/queue_manager.hpp"
#include "network/carrier.hpp"

namespace orchard::network {

/// One end of one connection: output that waits for the disk, heartbeats, and the ways to end.
class Agent : Connection::Listener {
public:
    Agent(core::QueueManager& manager, Carrier& carrier, Connection& connection);
    ~Agent() override;

    /// It takes and sends no more messages, though its closing segment may still wait for the disk.
    bool hasEnded() const { return ended_; }
    /// It may be destroyed.
    bool isOver() const { return connection_ == nullptr; }
    /// On the wall clock.
    core::Millis startedAt() const { return startedAt_; }
    /// Whether the next sync may let it go on: it holds output back, or has stopped reading.
    bool awaitsSync() const { return !waiting_.empty() || paused_; }
    virtual void onSynced() { release(); }
    /// Ends the connection, and tells the other end why.
    virtual void close(const wire::Status& status) { closeWith({status}); }

protected:
    /// Throws wire::WireError.
    virtual void onSegment(const wire::Segment& segment) = 0;
    /// Called after each run of segments, before the turn ends.
    virtual void afterSegments() {}
    /// The other end has closed the connection, saying why.
    virtual void onPartnerClose(const Report& /*report*/) {}
    /// Called once, however it ends. The cause is empty for an orderly end.
    virtual void onEnd(const std::string& cause) = 0;

    /// Goes out, in order, once that batch of the journal is synced.
    void send(std::string bytes, core::BatchNumber after = 0);
    void closeWith(const Report& report, core::BatchNumber after = 0);
    /// Also ends the time limit of the handshake.
    void startHeartbeats(std::int32_t seconds);
    void pause();
    void resume();
    bool isPaused() const { return paused_; }
    std::size_t waitingOutput() const { return waiting_.size(); }
    std::size_t waitingBytes() const { return waitingBytes_; }
    /// Only until it has ended.
    Connection& connection() const { return *connection_; }

    core::QueueManager& manager() const { return manager_; }
    core::Journal& journal() const { return manager_.journal(); }
    Carrier& carrier() const { return carrier_; }

private:
    void onBytes() override;
    void onRoom() override {}
    void onLoss(const std::string& cause) override;
    void take(const wire::Segment& segment);
    void release();
    void end(const std::string& cause);
    void keepTime();

    core::QueueManager& manager_;
    Carrier& carrier_;
    Connection* connection_;
    std::deque<std::pair<core::BatchNumber, std::string>> waiting_;
    std::size_t waitingBytes_ = 0;
    core::Alarm clock_;
    core::Millis startedAt_;
    core::Millis interval_ = 0;
    core::Millis lastHeard_ = 0;
    core::Millis lastSent_ = 0;
    bool paused_ = false;
    bool ended_ = false;
};

} // namespace orchard::network
