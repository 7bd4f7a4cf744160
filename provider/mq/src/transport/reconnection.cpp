// The half of Transport that brings a lost connection back.
#include "transport/conversation.hpp"

#include <random>

namespace orchard::mq {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds firstPause = 20ms;
constexpr std::chrono::milliseconds longestPause = 5s;

/// Pauses that double. Each is cut by up to half at random, so that clients do not all return at once.
class BackOff {
public:
    std::chrono::milliseconds next() {
        const auto most = std::exchange(pause_, std::min(2 * pause_, longestPause)).count();
        return std::chrono::milliseconds{std::uniform_int_distribution{most / 2, most}(random_)};
    }

private:
    std::chrono::milliseconds pause_ = firstPause;
    std::minstd_rand random_{std::random_device{}()};
};

} // namespace

void Transport::reconnect(Lock& lock) {
    const std::int64_t seconds = factory_.number(api::Property::ClientReconnectTimeout);
    const Deadline giveUp = seconds == api::unlimited ? never : Clock::now() + std::chrono::seconds{seconds};
    const std::string lost = "the connection to " + peer_.queueManager.str() + " was lost (" + loss_ + ")";
    for (BackOff backOff;;) {
        // Also before the first attempt, or a link that breaks as soon as it is made would be tried without a rest.
        stateChanged_.wait_until(lock, std::min(Clock::now() + backOff.next(), giveUp), [this] { return hasEnded(); });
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
            if (error.reason() == static_cast<int>(Reason::NotAuthorized)) { // More tries could lock an account.
                return end(std::current_exception());
            }
            if (Clock::now() >= giveUp) {
                return end(mq::failure(Reason::ReconnectFailed,
                                       lost + ", and not restored within CLIENTRECONNECTTIMEOUT, " +
                                           std::to_string(seconds) + " s: " + error.what(),
                                       std::current_exception()));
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
