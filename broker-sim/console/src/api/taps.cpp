#include "api/taps.hpp"

#include "logins.hpp"

namespace orchard::console {
namespace {

constexpr std::size_t mostTaps = 32;
/// Over a minute, because a browser lets a hidden page poll only once a minute.
constexpr core::Millis idleLimit = 90'000;

} // namespace

class Tap::Trimmer final : public core::Consumer::Feed {
public:
    explicit Trimmer(Tap& tap) : tap_(tap) {}

    bool serveOne() override {
        core::Queue& queue = tap_.consumer().queue();
        if (queue.backlog().size() <= mostWaiting) {
            return false;
        }
        queue.remove(queue.backlog().oldest());
        ++tap_.trimmed_;
        return true;
    }

private:
    Tap& tap_;
};

Tap::Tap(core::QueueManager& manager, core::Peer peer, const TapFilter& filter, std::function<void()> end)
    : env_(manager.env()), session_(manager.sessionServices(), std::move(peer)),
      end_(env_.clock.alarms, std::move(end)) {
    const core::Definition wanted{core::ObjectKind::Subscription,
                                  {},
                                  {{Attr::TOPICSTR, filter.topic},
                                   {Attr::WSCHEMA, filter.hasCharacterWildcards ? "CHAR" : "TOPIC"},
                                   {Attr::SELECTOR, filter.selector},
                                   {Attr::DURABLE, "NO"},
                                   {Attr::DESTCLAS, "MANAGED"},
                                   {Attr::FULLACT, "DROPOLD"}}};
    const core::Session::Subscribed made = session_.subscribe({.wanted = wanted, .mayCreate = true});
    subscription_ = made.subscription.subscription;
    consumer_ = made.queue->consumer.get();
    consumer_->setFeed(std::make_unique<Trimmer>(*this));
    consumer_->queue().wakeConsumers(); // Retained publications are there already.
    session_.requestStop = [this] {
        isStopped_ = true;
        end_.set(env_.now());
    };
    keepAlive();
}

void Tap::keepAlive() {
    if (!isStopped_) {
        end_.set(env_.now() + idleLimit);
    }
}

std::string Taps::open(core::Peer peer, const TapFilter& filter) {
    if (taps_.size() >= mostTaps) {
        throw core::Refusal(wire::Reason::ResourceProblem, "there are {} test subscribers already; stop one first",
                            mostTaps);
    }
    std::string id = newSecret();
    taps_.try_emplace(id, manager_, std::move(peer), filter, [this, id] { taps_.erase(std::string(id)); });
    return id;
}

Tap& Taps::find(const core::Principal& principal, const std::string& id) {
    const auto found = taps_.find(id);
    if (found == taps_.end() || found->second.user() != principal.user) {
        throw core::Refusal(wire::Reason::NoSubscription, "the test subscriber has ended");
    }
    found->second.keepAlive();
    return found->second;
}

void Taps::close(const core::Principal& principal, const std::string& id) {
    find(principal, id);
    taps_.erase(id);
}

} // namespace orchard::console
