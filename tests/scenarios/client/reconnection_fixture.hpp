#pragma once

#include "fixture.hpp"

#include <support/proxy.hpp>

#include <future>

using jms::ConnectionEvent;
using jms::SessionMode;
using orchard::test::Proxy;

/// The events of a context's connection.
class Events {
public:
    explicit Events(const jms::JMSContext& context) {
        context.setConnectionListener([seen = seen_](ConnectionEvent event) { seen->add(event); });
    }
    std::vector<ConnectionEvent> all() const { return seen_->all(); }
    [[nodiscard]] bool reach(ConnectionEvent event, std::ptrdiff_t times = 1) const {
        return waitUntil([&] { return std::ranges::count(all(), event) >= times; });
    }
    [[nodiscard]] bool restored(std::ptrdiff_t times = 1) const { return reach(ConnectionEvent::Restored, times); }

private:
    std::shared_ptr<Collected<ConnectionEvent>> seen_ = std::make_shared<Collected<ConnectionEvent>>();
};

/// Makes a call whose request or answer is held back, then does `fault`, and returns reasonOf() the call.
inline int interrupted(Proxy& proxy, Proxy::Way lost, auto call, auto fault) {
    proxy.stall(lost);
    auto calling = std::async(std::launch::async, [&] { return reasonOf(call); });
    const bool held = waitUntil([&] { return proxy.heldBack(lost) > 0; });
    fault();
    return held ? calling.get() : -2;
}
