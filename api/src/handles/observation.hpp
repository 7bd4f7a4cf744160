#pragma once

#include <api/guarded.hpp>
#include <orchard/jms/observation.hpp>

#include <atomic>

namespace orchard::api {

/// A connection's counters and hooks. Safe from any thread.
class Observation {
public:
    using Counter = std::atomic<std::uint64_t>;

    static void count(Counter& counter) { counter.fetch_add(1, std::memory_order_relaxed); }
    jms::ConnectionCounters counters() const;

    /// Must be called under no lock, since the old hooks may own handles.
    void setHooks(jms::Hooks hooks);
    bool hasSendHook() const { return hasSendHook_; }
    /// These two run the work inside its hook, under no lock.
    void send(jms::Message& message, const jms::Destination& destination, const jms::Proceed& work) const;
    void handle(jms::Message& message, const auto& handler) const {
        hasHandlingHook_ ? handleInHook(message, [&] { handler(message); }) : handler(message);
    }

    Counter sent = 0;
    Counter sendFailures = 0;
    Counter received = 0;
    Counter redelivered = 0;
    Counter handlerFailures = 0;
    Counter losses = 0;
    Counter reconnections = 0;

private:
    void handleInHook(jms::Message& message, const jms::Proceed& work) const;

    Guarded<jms::Hooks> hooks_;
    /// These spare a connection without hooks the lock.
    std::atomic<bool> hasSendHook_ = false;
    std::atomic<bool> hasHandlingHook_ = false;
};

} // namespace orchard::api
