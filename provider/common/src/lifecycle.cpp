#include <common/lifecycle.hpp>

#include <api/log.hpp>
#include <api/text.hpp>

#include <random>

namespace orchard::common {
namespace {

bool hasReason(const jms::JMSException& error, Reason reason) {
    return error.reason() == static_cast<int>(reason);
}

} // namespace

void Lifecycle::enter(State state) {
    state_ = state;
    stateChanged_.notify_all();
    wakeUp_.signal();
    announceState();
}

void Lifecycle::end(std::exception_ptr cause) {
    failure_ =
        closing_ ? std::make_exception_ptr(jms::IllegalStateException("the connection is closed")) : std::move(cause);
    if (!closing_) {
        events_.connectionFailed(failure_);
    }
    enter(State::Ended);
}

void Lifecycle::handleLoss(const std::string& peer, bool mayReturn) {
    if (closing_) {
        return end();
    }
    events_.connectionLost();
    if (reconnects() && mayReturn) {
        return enter(State::Down);
    }
    end(common::failure(Reason::ConnectionBroken, fmt::format("the connection to {} is broken: {}", peer, loss_)));
}

void Lifecycle::tryInTurn(std::size_t count, const std::string& goal,
                          const std::function<void(std::size_t)>& attempt) const {
    std::vector<std::string> refusals;
    std::exception_ptr cause;
    int reason = 0;
    for (std::size_t index = 0; index < count; ++index) {
        try {
            attempt(index);
            return;
        } catch (const jms::JMSException& error) {
            const bool absent = hasReason(error, Reason::HostNotAvailable);
            if (count == 1 || hasReason(error, Reason::NotAuthorized) || closing_ || error.reason() == 0) {
                throw;
            }
            // A broker's refusal is more useful to report than a host that did not answer.
            if (!absent || reason == 0 || reason == static_cast<int>(Reason::QMgrNotAvailable)) {
                reason = error.reason();
                cause = std::current_exception();
            }
            refusals.emplace_back(error.what());
        }
    }
    throw jms::JMSException(fmt::format("no address led to {}: {}", goal, api::joined(refusals, "; ")), reason, cause);
}

void Lifecycle::reconnect(Lock& lock, const std::string& peer, const std::function<void()>& attempt) {
    using namespace std::chrono_literals;
    const std::string lost = fmt::format("the connection to {} was lost ({})", peer, loss_);
    const std::int64_t seconds = factory_.number(api::Property::ClientReconnectTimeout);
    const Deadline giveUp = seconds == api::unlimited ? never : Clock::now() + std::chrono::seconds{seconds};
    api::log(api::LogLevel::Info, lost + "; reconnecting");
    std::random_device random;
    // Pauses double, and each is cut by up to half at random, so that clients do not all return at once. There is one
    // before the first attempt too, or a socket that breaks as soon as it is made would keep the thread spinning.
    for (auto longest = 20ms;; longest = std::min(2 * longest, 5000ms)) {
        const std::chrono::milliseconds pause{
            std::uniform_int_distribution{longest.count() / 2, longest.count()}(random)};
        if (stateChanged_.wait_until(lock, std::min(Clock::now() + pause, giveUp), [this] { return hasEnded(); })) {
            return;
        }
        try {
            attempt();
            api::log(api::LogLevel::Info, fmt::format("the connection to {} is restored", peer));
            return closing_ ? void() : events_.connectionRestored();
        } catch (const jms::JMSException& error) {
            if (hasEnded()) {
                return;
            }
            api::log(api::LogLevel::Debug, fmt::format("an attempt to reconnect has failed: {}", error.what()));
            // More logins could lock the account, and state that the broker has forgotten will not come back.
            if (hasReason(error, Reason::NotAuthorized) || hasReason(error, Reason::ReconnectIncompatible)) {
                return end(std::current_exception());
            }
            if (Clock::now() >= giveUp) {
                const std::string text = fmt::format("{}, and not restored within CLIENTRECONNECTTIMEOUT, {} s: {}",
                                                     lost, seconds, error.what());
                return end(common::failure(Reason::ReconnectFailed, text, std::current_exception()));
            }
        }
    }
}

} // namespace orchard::common
