#include "core/objects/events.hpp"

#include <bit>

namespace orchard::core {
namespace {

/// A client can fill one turn with calls that fail, and each may raise an event.
constexpr std::size_t mostWaiting = 5000;

/// Logs at 1, 2, 4 and so on, so that a queue that stays full does not flood the log.
void lose(Environment& env, std::uint64_t count, const std::string& why) {
    const std::uint64_t before = std::exchange(env.counters.lostEvents, env.counters.lostEvents + count);
    if (std::bit_width(before) != std::bit_width(before + count)) {
        env.warn("an event message is lost: {}; lost so far: {}", why, before + count);
    }
}

} // namespace

void Events::follow(const Definition& queueManager) {
    const auto isOn = [&queueManager](Attr name) { return !queueManager.is(name, "DISABLED"); };
    switches_ = {.authority = isOn(Attr::AUTHOREV),
                 .inhibit = isOn(Attr::INHIBTEV),
                 .local = isOn(Attr::LOCALEV),
                 .remote = isOn(Attr::REMOTEEV),
                 .startStop = isOn(Attr::STRSTPEV),
                 .performance = isOn(Attr::PERFMEV),
                 .channelRoutine = queueManager.is(Attr::CHLEV, "ENABLED"),
                 .channelExceptions = isOn(Attr::CHLEV),
                 .tls = isOn(Attr::SSLEV),
                 .commands = isOn(Attr::CMDEV),
                 .displayCommands = queueManager.is(Attr::CMDEV, "ENABLED")};
}

void Events::raise(Event event) {
    if (waiting_.size() < mostWaiting) {
        waiting_.push_back(std::move(event));
    } else {
        ++overflow_;
    }
}

void Events::deliver(Environment& env, const std::function<void(Event&)>& put) {
    isDelivering_ = true;
    for (Event& event : std::exchange(waiting_, {})) {
        try {
            put(event);
            ++env.counters.events;
        } catch (const Refusal& refusal) {
            lose(env, 1, refusal.what());
        }
    }
    isDelivering_ = false;
    lose(env, std::exchange(overflow_, 0), "too many came at once");
}

} // namespace orchard::core
