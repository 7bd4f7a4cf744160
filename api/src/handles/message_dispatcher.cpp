#include "handles/message_dispatcher.hpp"

#include "handles/consumer_core.hpp"

namespace orchard::api {

bool MessageDispatcher::deliverNext(SessionLock& lock, Deadline& retry) {
    // A busy consumer keeps its turn for this many messages, so that polling the idle ones costs it little.
    constexpr int longestTurn = 64;
    if (deliveredInTurn_ >= longestTurn) {
        deliveredInTurn_ = 0;
        ++turn_;
    }
    for (std::size_t asked = 0; asked < consumers_.size(); ++asked) {
        turn_ = turn_ < consumers_.size() ? turn_ : 0;
        if (consumers_[turn_]->hasMessageForListener(lock, retry)) {
            const std::shared_ptr<ConsumerCore> consumer = consumers_[turn_]; // Its listener may remove it.
            ++deliveredInTurn_;
            running_ = consumer.get();
            consumer->deliverToListener(lock);
            running_ = nullptr;
            return true;
        }
        deliveredInTurn_ = 0;
        ++turn_;
    }
    return false;
}

} // namespace orchard::api
