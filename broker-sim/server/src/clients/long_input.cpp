#include "clients/long_input.hpp"

#include "engine.hpp"

namespace orchard::server {

LongInput::LongInput(Engine& engine, ChannelProtocol& protocol, std::function<void()> onChange)
    : engine_(engine), protocol_(protocol), messages_(engine.manager().messages()), onChange_(std::move(onChange)),
      turn_(engine.buffers(), BufferBudget::FromClients, [this] { onRoom(); }, [this] { spool(); }) {}

bool LongInput::isDiskBehind() const {
    const DiskPace& pace = engine_.pace();
    return needsRoom() && (spools_.empty() ? !pace.hasRoomFor(protocol_.input().expectedBytes()) : pace.isBehind());
}

bool LongInput::needsRoom() const {
    return protocol_.input().expectedBytes() > std::max(granted_, engine_.buffers().share());
}

void LongInput::makeRoom() {
    constexpr std::size_t bytesInAMillisecond = 256 << 10;
    const std::size_t expected = protocol_.input().expectedBytes();
    // One slow client may be followed by others, and the waits for each would add up.
    const std::uint64_t recalls = engine_.buffers().recalls(BufferBudget::FromClients);
    if ((!spools_.empty() || recallsBefore_.value_or(recalls) != recalls) && spool()) {
        turn_.end();
    } else if (turn_.request(expected)) {
        granted_ = expected;
        recallsBefore_.reset();
        turn_.keepFor(messages_.hasRoomFor(expected, false)
                          ? 50 + static_cast<core::Millis>(expected / bytesInAMillisecond)
                          : BufferBudget::longestTurn);
    } else {
        isRefused_ = true;
        recallsBefore_ = recallsBefore_.value_or(recalls);
    }
}

void LongInput::onRoom() {
    isRefused_ = false;
    if (tail_ && !awaitsRead_) {
        gather();
    }
    onChange_();
}

void LongInput::endTurnIfDone() {
    if (granted_ > 0 && protocol_.input().expectedBytes() == 0) {
        granted_ = 0;
        turn_.end();
    }
}

bool LongInput::spool() {
    if (!messages_.hasRoomFor(protocol_.input().expectedBytes(), false)) {
        return false;
    }
    protocol_.input().takeUnfinished(std::bind_front(&LongInput::keep, this));
    granted_ = 0;
    recallsBefore_.reset();
    return true;
}

void LongInput::keep(std::uint32_t conversation, std::string_view bytes) {
    if (!bytes.empty()) {
        spools_.try_emplace(conversation, messages_).first->second.append(bytes);
    }
}

void LongInput::complete(const wire::Segment& tail) {
    spool(); // for the calls of other conversations, which lose the turn
    granted_ = 0;
    turn_.end();
    keep(tail.header.conversation, tail.body);
    tail_ = {tail.header, tail.order, {}};
    gather();
}

void LongInput::gather() try {
    const std::uint32_t conversation = tail_->header.conversation;
    Spool& pieces = spools_.at(conversation);
    if (!turn_.isHeld()) {
        if (!engine_.pace().hasRoomFor(pieces.size())) {
            return gatherAfterRead();
        }
        if (!turn_.request(pieces.size())) {
            return;
        }
        whole_.reserve(pieces.size());
    }
    if (!pieces.moveTo(whole_)) {
        return gatherAfterRead();
    }
    spools_.erase(conversation);
    const std::string body = std::exchange(whole_, {});
    const wire::Segment tail = *std::exchange(tail_, std::nullopt);
    protocol_.handleWhole({tail.header, tail.order, body});
    turn_.end();
    onChange_();
} catch (const core::DamagedBody& damage) {
    protocol_.end(core::Ending::Lost, damage.what());
}

void LongInput::gatherAfterRead() {
    awaitsRead_ = true;
    engine_.afterRead([this, alive = std::weak_ptr(alive_)] {
        if (!alive.expired()) {
            awaitsRead_ = false;
            gather();
        }
    });
}

} // namespace orchard::server
