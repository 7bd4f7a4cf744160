#pragma once

#include "clients/channel_protocol.hpp"
#include "clients/client_channels.hpp"
#include "clients/long_input.hpp"
#include "clients/long_output.hpp"
#include "sockets/buffered_socket.hpp"

namespace orchard::server {

class Conversation;
class Engine;

/// A client's socket. It moves bytes to and from its channel protocol as memory and the disk allow, and owns the
/// conversations.
class ClientSocket final : public core::Liveness, EventLoop::Watcher, ChannelProtocol::Host {
public:
    ClientSocket(Engine& engine, std::uint64_t number, net::Descriptor socket);
    ~ClientSocket() override;

    Engine& engine() const { return engine_; }
    std::uint64_t number() const { return number_; }
    ChannelProtocol& protocol() { return protocol_; }
    /// What is known of the client before any of its conversations logs in.
    const Applicant& applicant() const { return applicant_; }
    const std::map<std::uint32_t, std::unique_ptr<Conversation>>& conversations() const { return conversations_; }

    /// While it is not read, silence is not the client's.
    core::Millis heardAt() const override;
    bool ping() override { return protocol_.ping(); }
    core::SocketTraffic traffic() const override;

    /// What is appended is sent at the end of the turn.
    std::string& output() override;
    /// Whether so much of a message must be sent as a LongSegment.
    bool isLong(std::size_t length) const { return length > seat_.share(); }
    void send(LongSegment segment);
    /// Whether so many bytes may be sent from where they are, and are worth it.
    bool canGather(std::size_t length) const { return longOutput_.empty() && !isFull_ && socket_.canGather(length); }
    /// Sends them behind the output so far, and keeps their owner until then.
    void gather(std::string_view bytes, std::shared_ptr<const void> owner) { socket_.gather(bytes, std::move(owner)); }
    /// Whether much output is unsent. The consumers are woken when that is over.
    bool isCongested();
    /// Sends ahead of the end of the turn, while the bytes are still in the processor's cache.
    void sendIfPlenty();
    /// False while the message's body is being read, or while `size` bytes must wait for their turn to be
    /// read. The consumer is woken to ask again.
    bool mayDeliver(core::Consumer& consumer, core::Consumer::Position position, std::size_t size);

    /// Leaves further segments unread until each suspend() has had its resume().
    void suspend() { ++suspensions_; }
    void resume();
    /// Leaves further segments unread until the disk has caught up.
    void throttle();
    /// A conversation has been admitted.
    void noteConnected();

    /// For the end of a turn: sends the output, and handles the input that had to wait.
    void flush();
    void onSynced();
    bool isFinished() const { return protocol_.ending() && !isFlushScheduled_; }

private:
    std::variant<ChannelSettings, wire::Status> admit() override;
    void handOver(const wire::InitialData& offer) override;
    void openConversation(std::uint32_t number) override;
    void closeConversation(std::uint32_t number) override;
    void handle(const wire::Segment& segment) override;
    void onEnd(const std::string& fault) override;

    void onReady(bool readable, bool writable) override;
    bool isPaused() const { return suspensions_ > 0 || isThrottled_ || longInput_.isWaiting(); }
    bool isReading() const;
    /// For any of its conversations.
    bool isDiskBehind() const;
    bool detectTls();
    void noteProtection();
    void handleInput();
    bool hasMuchUnsent() const { return !longOutput_.empty() || socket_.unsent() > seat_.share(); }
    void write();
    void scheduleFlush();
    void keepTime();
    void wakeConsumers();

    Engine& engine_;
    std::uint64_t number_;
    Applicant applicant_;
    std::unique_ptr<wire::Trace> trace_;
    BufferedSocket socket_;
    ChannelProtocol protocol_;
    BufferBudget::Seat seat_;
    LongInput longInput_;
    LongOutput longOutput_;
    core::Alarm timer_;
    std::optional<ClientChannels::Instance> instance_;
    core::Millis heardAt_ = 0;
    core::SocketTraffic received_;
    int suspensions_ = 0;
    bool isThrottled_ = false;
    /// The first byte has shown whether the client uses TLS.
    bool isTlsDetected_ = false;
    bool hasWaitingConsumers_ = false;
    /// The socket did not take all that it was last offered.
    bool isFull_ = false;
    bool isFlushScheduled_ = false;
    /// Reading was paused, so whole segments may still be in the buffer.
    bool hasUnhandledInput_ = false;
    std::map<std::uint32_t, std::unique_ptr<Conversation>> conversations_;
};

using ClientSockets = std::map<std::uint64_t, std::unique_ptr<ClientSocket>>;

} // namespace orchard::server
