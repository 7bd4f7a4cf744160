#pragma once

#include <core/queue_manager.hpp>
#include <core/sessions/session.hpp>

namespace orchard::console {

/// What a test subscriber wants.
struct TapFilter {
    std::string topic;
    std::string selector;
    bool hasCharacterWildcards = false;
};

/// The subscription of a test subscriber. It keeps only the newest publications, so that it never holds a publisher
/// up, and it ends when its page has stopped asking.
class Tap {
public:
    static constexpr std::size_t mostWaiting = 100;

    /// `end` must destroy it. Throws core::Refusal.
    Tap(core::QueueManager& manager, core::Peer peer, const TapFilter& filter, std::function<void()> end);

    const std::string& user() const { return session_.peer().principal.user; }
    core::Consumer& consumer() const { return *consumer_; }
    /// The publications that newer ones have pushed out.
    std::uint64_t skipped() const { return trimmed_ + subscription_->status.dropped; }
    void keepAlive();

private:
    class Trimmer;

    core::Environment& env_;
    core::Session session_;
    core::Alarm end_;
    std::shared_ptr<core::Subscription> subscription_;
    core::Consumer* consumer_ = nullptr;
    std::uint64_t trimmed_ = 0;
    bool isStopped_ = false;
};

/// Lives on the queue manager's thread. Methods throw core::Refusal.
class Taps {
public:
    explicit Taps(core::QueueManager& manager) : manager_(manager) {}

    /// Returns its id.
    std::string open(core::Peer peer, const TapFilter& filter);
    /// Also keeps it alive.
    Tap& find(const core::Principal& principal, const std::string& id);
    void close(const core::Principal& principal, const std::string& id);

private:
    core::QueueManager& manager_;
    std::map<std::string, Tap> taps_;
};

} // namespace orchard::console
