// The half of Transport that brings a lost connection back.
#include "transport/conversation.hpp"

#include <common/connecting.hpp>

namespace orchard::mq {

void Transport::reconnect(Lock& lock) {
    const std::string lost = "the connection to " + peer_.queueManager.str() + " was lost (" + loss_ + ")";
    for (Retries retries{factory_};;) {
        stateChanged_.wait_until(lock, retries.next(), [this] { return hasEnded(); });
        try {
            requireWorking();
            reach(lock, [this](Lock& held) { restore(held); });
            if (!closing_) {
                events_.connectionRestored();
            }
            return;
        } catch (const jms::JMSException& error) {
            if (hasEnded()) {
                return;
            }
            if (std::exception_ptr cause = retries.verdict(error, lost)) {
                return end(std::move(cause));
            }
        }
    }
}

void Transport::restore(Lock& lock) {
    for (Conversation* conversation : conversations_) {
        if (links_.empty()) {
            throw Interrupted{};
        }
        conversation->begin(lock, linkWithRoom(lock));
        conversation->owner().restore(lock);
    }
    // Only now, so that a message which is sent again finds the connection's own subscriptions.
    for (Conversation* conversation : conversations_) {
        conversation->owner().resend(lock);
    }
    std::ranges::for_each(links_, &Link::flush);
}

} // namespace orchard::mq
