#pragma once

#include "core/queue_manager.hpp"
#include "core/queues/consumer.hpp"

namespace orchard::network {

/// What a sending channel stores about itself.
struct SenderState {
    enum class Mode : std::int32_t { Unstarted, Started, Stopped };

    Mode mode = Mode::Unstarted;
    /// The last number that the receiver is known to have stored.
    std::int32_t confirmed = 0;
    std::int32_t wrap = 0;
    /// The receiver is to take over `confirmed` at the next connection.
    bool resets = false;
    std::string queue;
    std::string partner;
    std::string partnerId;

    void fields(auto f) { f(mode, confirmed, wrap, resets, queue, partner, partnerId); }
};

/// A sending channel's hold on its transmission queue, and the stored list of the messages that are in doubt: sent,
/// or about to be, and not confirmed. These stay on the queue, but nobody else can take them, after a restart too.
class Outbox {
public:
    /// `onMessages` is called when the queue may have something to send.
    Outbox(core::QueueManager& manager, std::string channel, std::function<void()> onMessages);
    ~Outbox();

    SenderState state;
    void save();
    void erase();
    /// Batches must come in order, after the state.
    void restoreBatch(const core::Record& record);

    /// Opens the queue for this channel alone. Throws core::Refusal.
    void open(std::string_view queue);
    /// Lets go of the queue, unless messages are in doubt.
    void close();
    /// Null while it is closed.
    core::Consumer* reader() const { return reader_.get(); }

    /// Puts the message in doubt, as part of the open batch, and returns its number.
    std::int32_t add(core::Queue::Position position);
    /// Stores the open batch. Its messages may go out once the journal is synced.
    void seal();

    std::size_t inDoubt() const { return inDoubt_.size(); }
    std::int32_t lastNumber() const;
    /// How many of the messages in doubt a receiver has whose last number is this. Empty if it cannot have that number.
    std::optional<std::size_t> arrivedUpTo(std::int32_t number) const;
    /// Removes the oldest messages in doubt, which are whole batches.
    void confirm(std::size_t count);
    /// Removes the oldest messages in doubt, and returns all the others to the queue.
    void resolve(std::size_t arrived);

private:
    struct Batch {
        std::int64_t ordinal;
        std::size_t size;
    };

    void hold(const std::shared_ptr<core::Queue>& queue);
    std::string keyOf(std::int64_t ordinal) const;
    void eraseBatches(std::size_t messages);

    core::QueueManager& manager_;
    std::string channel_;
    std::function<void()> onMessages_;
    core::UnitOfWork work_;
    core::OpenQueue queue_;
    std::unique_ptr<core::Consumer> reader_;
    /// For each message in doubt, whether the reader holds it: one that was not persistent is gone after a restart.
    std::deque<bool> inDoubt_;
    std::deque<Batch> batches_;
    /// The places on the queue of the open batch's persistent messages, and 0 for the others.
    std::vector<std::int64_t> unsealed_;
    std::int64_t lastOrdinal_ = 0;
};

} // namespace orchard::network
