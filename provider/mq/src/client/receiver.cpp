#include "client/receiver.hpp"

namespace orchard::mq {

bool Receiver::refill() {
    batch_.clear();
    stamp_ = consumer_.takeArrived(session_.lock(), batch_);
    return !batch_.empty();
}

const jms::Message* Receiver::peek() {
    if (consumer_.isIdle()) {
        return nullptr;
    }
    if (!consumer_.isCurrent(stamp_)) { // The queue manager has taken these back.
        next_.reset();
        batch_.clear();
    }
    const auto hasExpired = [this] { return head_.expiry != never && Clock::now() >= head_.expiry; };
    if (next_ && hasExpired()) {
        next_.reset();
        consumer_.reportExpired(session_.lock(), stamp_, head_.index, 1);
    }
    while (!next_ && (!batch_.empty() || refill())) {
        std::uint32_t expired = 0;
        std::uint32_t lastExpired = 0;
        while (!next_ && !batch_.empty()) {
            const std::string_view data = batch_.take(head_);
            if (!consumer_.claim(stamp_, head_.index)) {
                batch_.clear();
            } else if (hasExpired()) {
                ++expired;
                lastExpired = head_.index;
            } else {
                next_ = decoder_.decode(head_.descriptor, data);
            }
        }
        if (expired > 0) {
            consumer_.reportExpired(session_.lock(), stamp_, lastExpired, expired);
        }
    }
    return next_ ? &*next_ : nullptr;
}

jms::Message Receiver::take() {
    Lock lock = session_.lock();
    consumer_.noteTaken(lock, stamp_, head_);
    return *std::exchange(next_, std::nullopt);
}

void Receiver::request() {
    if (!consumer_.isIdle()) {
        Lock lock = session_.lock();
        consumer_.request(lock);
    }
}

void Receiver::catchUp(Deadline deadline) {
    Lock lock = session_.lock();
    consumer_.catchUp(lock, deadline);
}

void Receiver::withdraw() {
    Lock lock = session_.lock();
    consumer_.fence(lock, wire::extension::FenceAction::Withdraw);
}

void Receiver::giveBack() {
    Lock lock = session_.lock();
    consumer_.fence(lock, wire::extension::FenceAction::Recall);
    consumer_.forgetUnseen();
}

int Receiver::requestPublications() {
    Lock lock = session_.lock();
    return consumer_.requestPublications(lock);
}

void Receiver::close() {
    Lock lock = session_.lock();
    consumer_.close(lock);
}

} // namespace orchard::mq
