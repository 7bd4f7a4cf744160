#include "orchard/receiver.hpp"

namespace orchard::mq {

bool Receiver::refill() {
    DeliveryBuffer& emptied = batch_.clear();
    stamp_ = consumer_.takeArrived(session_.lock(), emptied);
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
    const DeliveryBuffer::Head& head = batch_.head();
    const auto hasExpired = [&head] { return head.expiry != never && Clock::now() >= head.expiry; };
    if (next_ && hasExpired()) {
        next_.reset();
        consumer_.reportExpired(session_.lock(), stamp_, head.index, 1);
    }
    while (!next_ && (!batch_.empty() || refill())) {
        std::uint32_t expired = 0;
        std::uint32_t lastExpired = 0;
        while (!next_ && !batch_.empty()) {
            batch_.next();
            if (!consumer_.claim(stamp_, head.index)) {
                batch_.clear();
            } else if (hasExpired()) {
                ++expired;
                lastExpired = head.index;
            } else {
                next_ = batch_.decode();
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
    if (std::shared_ptr<api::DeliveryTag> tag = consumer_.noteTaken(lock, stamp_, batch_.head())) {
        api::MessageAccess::edit(*next_).tag = std::move(tag);
    }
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

bool Receiver::fetch(std::size_t most, Deadline deadline) {
    Lock lock = session_.lock();
    return consumer_.fetch(lock, most, deadline);
}

void Receiver::withdraw() {
    Lock lock = session_.lock();
    consumer_.fence(lock, wire::extension::FenceAction::Withdraw);
}

void Receiver::giveBack() {
    Lock lock = session_.lock();
    consumer_.recall(lock);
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
