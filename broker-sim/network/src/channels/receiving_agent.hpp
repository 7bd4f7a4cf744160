#pragma once

#include "channels/agent.hpp"
#include "network/channel_control.hpp"

namespace orchard::network {

class Channels;

/// Where a message has come from.
struct Origin {
    core::Definition channel;
    std::string manager;
    core::Principal principal;
};

/// The receiving end of one connection. Each message is put as it comes, in the same batch of the journal as its
/// sequence number, so there is never anything to roll back.
class ReceivingAgent final : public Agent {
public:
    ReceivingAgent(Channels& channels, Connection& connection, const Caller& caller);

    /// Answers the offer, or refuses it.
    void open(const Caller& caller);
    const std::string& channel() const { return origin_.channel.name; }
    const std::string& senderId() const { return senderId_; }
    bool isRunning() const { return running_ && !hasEnded(); }
    ChannelStatus status() const;

    void onSynced() override;
    void close(const wire::Status& status) override;

private:
    void onSegment(const wire::Segment& segment) override;
    void onRoom() override;
    void afterSegments() override { storeNumber(); }
    void onEnd(const std::string& cause) override;
    std::optional<wire::Status> admit(const Caller& caller);
    void resynchronise(std::int32_t confirmed, std::int32_t inDoubt);
    void confirmBatch(std::int32_t number);
    void take(const Arrival& arrival);
    /// False if it is to be tried again, or goes on in slices.
    bool dispose(const Arrival& arrival);
    void deliver(const Arrival& arrival);
    bool setAside(const Arrival& arrival, const core::Refusal& why);
    /// Reads on in a later turn.
    void yield();
    void retry();
    void releaseArrival();
    void storeNumber();

    Channels& channels_;
    Origin origin_;
    std::string address_;
    std::string senderId_;
    Terms terms_;
    MessageAssembler assembler_;
    core::UnitOfWork work_;
    core::Publisher publisher_;
    bool running_ = false;
    std::optional<std::int32_t> resetTo_;
    std::int32_t last_ = 0;
    bool isNumberStored_ = true;
    /// The batch of the journal that the next confirmation waits for.
    core::BatchNumber confirmAfter_ = 0;

    /// The message that waits for room, or for its slices. Its data stays valid because nothing is read meanwhile.
    std::optional<Arrival> stalled_;
    std::string stallCause_;
    /// A control message of this connection is still being carried out.
    bool awaitsControl_ = false;
    std::int64_t tries_ = 0;
    core::Alarm retry_;
    std::uint64_t messages_ = 0;
    std::uint64_t bytes_ = 0;
    std::uint64_t batches_ = 0;
    std::uint64_t setAside_ = 0;
    bool batchHasMessages_ = false;
};

} // namespace orchard::network
