#pragma once

#include "channels/agent.hpp"
#include "channels/outbox.hpp"

namespace orchard::network {

class Sender;

/// The sending end of one connection. It settles what is in doubt, and then keeps several batches on their way.
class SendingAgent final : public Agent {
public:
    SendingAgent(core::QueueManager& manager, Carrier& carrier, Sender& sender);

    bool isRunning() const { return phase_ == Phase::Running; }
    bool isFinishing() const { return finishing_; }
    bool hasBatchesOut() const { return !unconfirmed_.empty(); }
    bool isWithOrchard() const { return isWithOrchard_; }
    std::uint64_t messages() const { return messages_; }
    std::uint64_t bytes() const { return bytes_; }
    std::uint64_t batches() const { return batches_; }

    /// Sends what the queue holds, as far as the window allows.
    void pump();
    /// Sends a control message at once, ahead of the queue. It is lost with the connection.
    void sendControl(std::string_view queue, std::string_view data);
    /// Takes no more messages, and closes once its batches are confirmed.
    void finish();

private:
    enum class Phase { Offering, Resynchronising, Running };
    struct Batch {
        std::string output;
        std::int32_t messages = 0;
        std::size_t numbered = 0;
        core::BatchNumber after = 0;
    };
    struct SentBatch {
        std::size_t numbered;
        std::size_t bytes;
    };

    void onSegment(const wire::Segment& segment) override;
    void onRoom() override;
    void onPartnerClose(const Report& report) override;
    void onEnd(const std::string& cause) override;
    void takeAnswer(const wire::InitialData& answer);
    void takeNumber(std::int32_t number);
    void takeConfirmation(std::int32_t number);
    bool hasRoom() const;
    void addMessage(Batch& batch, core::Queue::Position position);
    void setAside(core::Queue::Position position, const core::Refusal& why);
    void sendBatch(Batch batch);
    void restartIdleTime();

    /// Not to be used once the connection has ended.
    Sender& sender_;
    Outbox& outbox_;
    Terms terms_;
    Phase phase_ = Phase::Offering;
    std::string partner_;
    std::string partnerId_;
    bool isWithOrchard_ = false;
    bool finishing_ = false;
    std::deque<SentBatch> unconfirmed_;
    std::size_t bytesOut_ = 0;
    core::Alarm idle_;
    std::uint64_t messages_ = 0;
    std::uint64_t bytes_ = 0;
    std::uint64_t batches_ = 0;
};

} // namespace orchard::network
