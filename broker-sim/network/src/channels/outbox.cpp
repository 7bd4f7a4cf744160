#include "channels/outbox.hpp"

#include "channels/segments.hpp"
#include "packing.hpp"

#include <limits>

namespace orchard::network {
namespace {

class CallbackFeed final : public core::Consumer::Feed {
public:
    explicit CallbackFeed(const std::function<void()>& callback) : callback_(callback) {}

    /// The channel takes all that it can at once, so it never asks for another turn.
    bool serveOne() override {
        callback_();
        return false;
    }

private:
    const std::function<void()>& callback_;
};

/// A key also holds a rank, which a batch's record does not have.
std::optional<core::Queue::Position> findBySequence(core::Queue& queue, std::int64_t sequence) {
    for (std::size_t rank = 0; rank < core::rankCount; ++rank) {
        if (const auto found = queue.finder().findVisible(core::keyAt(rank, sequence));
            found && !(*found)->second.isResting()) {
            return found;
        }
    }
    return std::nullopt;
}

} // namespace

Outbox::Outbox(core::QueueManager& manager, std::string channel, std::function<void()> onMessages)
    : manager_(manager), channel_(std::move(channel)), onMessages_(std::move(onMessages)), work_(manager.env()) {}

Outbox::~Outbox() {
    inDoubt_.clear();
    close();
}

void Outbox::save() {
    manager_.journal().write(core::record::senderChannel, channel_, pack(state));
}

void Outbox::erase() {
    manager_.journal().erase(core::record::senderChannel, channel_);
}

std::string Outbox::keyOf(std::int64_t ordinal) const {
    return fmt::format("{} {:019}", channel_, ordinal);
}

void Outbox::restoreBatch(const core::Record& record) {
    if (!reader_) {
        // What is in doubt belongs to this channel, whatever USAGE the queue has been given since.
        const std::shared_ptr<core::Queue> queue = manager_.queues().find(state.queue);
        if (!queue) {
            throw core::StoreError(
                fmt::format("channel {} is in doubt, but there is no queue {}", channel_, state.queue));
        }
        hold(queue);
    }
    const auto sequences = unpack<std::vector<std::int64_t>>(record.value);
    for (const std::int64_t sequence : sequences) {
        const auto position = findBySequence(reader_->queue(), sequence);
        inDoubt_.push_back(position.has_value());
        if (position) {
            reader_->lend(*position);
        }
    }
    lastOrdinal_ = std::stoll(record.key.substr(channel_.size()));
    batches_.push_back({lastOrdinal_, sequences.size()});
}

void Outbox::open(std::string_view name) {
    if (reader_ && (reader_->queue().name() == name || !inDoubt_.empty())) {
        return;
    }
    const std::shared_ptr<core::Queue> queue = manager_.resolver().requireTransmissionQueue(name);
    if (queue->status().inputHandles > 0) {
        throw core::Refusal(core::Reason::ObjectInUse,
                            "transmission queue {} is open for input by another channel or program", queue->name());
    }
    close();
    hold(queue);
}

void Outbox::hold(const std::shared_ptr<core::Queue>& queue) {
    queue_ = core::OpenQueue(queue, {.input = true, .exclusive = true});
    reader_ = std::make_unique<core::Consumer>(*queue, work_);
    reader_->setFeed(std::make_unique<CallbackFeed>(onMessages_));
    state.queue = queue->name();
}

void Outbox::close() {
    if (reader_ && inDoubt_.empty()) {
        queue_ = {};
        reader_.reset();
    }
}

std::int32_t Outbox::add(core::Queue::Position position) {
    unsealed_.push_back(position->second.message->persistent ? core::sequenceOf(position->first) : 0);
    reader_->lend(position);
    inDoubt_.push_back(true);
    return lastNumber();
}

void Outbox::seal() {
    batches_.push_back({++lastOrdinal_, unsealed_.size()});
    manager_.journal().write(core::record::batchInDoubt, keyOf(lastOrdinal_), pack(unsealed_));
    unsealed_.clear();
}

std::int32_t Outbox::lastNumber() const {
    return numberAfter(state.confirmed, static_cast<std::int64_t>(inDoubt_.size()), state.wrap);
}

std::optional<std::size_t> Outbox::arrivedUpTo(std::int32_t number) const {
    if (inDoubt_.empty() && number == state.confirmed) {
        return 0;
    }
    if (number < 0 || number > state.wrap || state.wrap == 0) {
        return std::nullopt;
    }
    const auto count = static_cast<std::size_t>(stepsBetween(state.confirmed, number, state.wrap));
    return count <= inDoubt_.size() ? std::optional(count) : std::nullopt;
}

void Outbox::eraseBatches(std::size_t messages) {
    for (; !batches_.empty() && batches_.front().size <= messages; batches_.pop_front()) {
        messages -= batches_.front().size;
        manager_.journal().erase(core::record::batchInDoubt, keyOf(batches_.front().ordinal));
    }
}

void Outbox::confirm(std::size_t count) {
    if (count == 0) {
        return;
    }
    const auto end = inDoubt_.begin() + static_cast<std::ptrdiff_t>(count);
    const auto held = static_cast<std::size_t>(std::count(inDoubt_.begin(), end, true));
    inDoubt_.erase(inDoubt_.begin(), end);
    reader_->markSeen(reader_->lastIndex() - static_cast<std::uint32_t>(reader_->lentCount() - held));
    work_.commit();
    state.confirmed = numberAfter(state.confirmed, static_cast<std::int64_t>(count), state.wrap);
    eraseBatches(count);
    save();
}

void Outbox::resolve(std::size_t arrived) {
    confirm(arrived);
    eraseBatches(std::numeric_limits<std::size_t>::max());
    inDoubt_.clear();
    if (reader_) {
        reader_->recall(core::Return::Unseen);
    }
}

} // namespace orchard::network
