#include "core/topics/allowance.hpp"

#include <bit>
#include <limits>

namespace orchard::core {

void Allowance::add(std::size_t bytes) {
    ++count_;
    share_.resize(bytes_ += bytes);
}

void Allowance::remove(std::size_t bytes) {
    --count_;
    share_.resize(bytes_ -= bytes);
}

bool Allowance::leavesRoom(std::size_t bytes) const {
    const MemoryShare trial(env_.memory, bytes);
    return env_.memory.hasRoomBehind(std::numeric_limits<std::size_t>::max());
}

void Allowance::requireRoom() {
    // A large one is refused before any queue. Another fares like a short queue, so a backlog does not stop it.
    constexpr std::size_t shortQueue = 100;
    if (isLarge() ? leavesRoom(env_.memory.total() / 128) : isTrifle() || env_.memory.hasRoomBehind(shortQueue)) {
        return;
    }
    const std::string text = fmt::format("the queue manager's {} MiB of memory have no room for more {}: {} of them "
                                         "take {} KiB; {}, or raise serve --memory",
                                         env_.memory.total() >> 20, things_, count_, bytes_ >> 10, remedy_);
    if (std::has_single_bit(++refusals_)) {
        env_.warn("{}; refused so far: {}", text, refusals_);
    }
    throw Refusal(Reason::StorageNotAvailable, text);
}

} // namespace orchard::core
