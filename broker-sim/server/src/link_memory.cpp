// The part of Link that keeps the buffers of all sockets within the memory budget.

#include "conversation.hpp"
#include "engine.hpp"
#include "link.hpp"

namespace orchard::server {

bool Link::isCongested() {
    const bool congested = unsent() > engine_.socketShare();
    starvedConsumers_ = starvedConsumers_ || congested;
    return congested;
}

std::size_t Link::bufferedOutput() const {
    std::size_t bytes = unsent();
    for (const auto& [number, conversation] : conversations_) {
        bytes += conversation->heldBytes();
    }
    return bytes;
}

bool Link::mayDeliver(std::size_t size) {
    return size <= engine_.socketShare() || outputTurn_.request(bufferedOutput() + size);
}

void Link::awaitInputTurn() {
    const std::size_t expected = reader_.expectedBytes();
    if (expected <= std::max(inputGranted_, engine_.socketShare())) {
        return;
    }
    if (engine_.isDiskBehind()) {
        throttle();
    } else if (inputTurn_.request(expected)) {
        inputGranted_ = expected;
    } else {
        suspend();
    }
    interrupted_ = !isReading(); // so that it asks again before it reads on
}

void Link::endInputTurn() {
    if (inputGranted_ > 0 && reader_.expectedBytes() == 0) {
        inputGranted_ = 0;
        inputTurn_.end();
    }
}

void Link::stirConsumers() {
    for (const auto& [number, conversation] : conversations_) {
        conversation->stirConsumers();
    }
}

} // namespace orchard::server
