#pragma once

#include "handles/consumer_core.hpp"

namespace orchard::api {

/// One call with which the program takes messages from a consumer. It holds the session's lock, and leaves the
/// consumer's descriptor up to date.
class ReceiveCall {
public:
    using Filter = bool (*)(const jms::Message&);

    /// Throws an error that an earlier call has left.
    explicit ReceiveCall(ConsumerCore& consumer);
    ReceiveCall(const ReceiveCall&) = delete;
    ~ReceiveCall();

    /// Throws MessageFormatException if `accepts` is given and returns false for the next message.
    std::optional<jms::Message> receive(std::chrono::nanoseconds timeout, Filter accepts);
    std::vector<jms::Message> receiveBatch(std::size_t most, std::chrono::nanoseconds timeout);
    bool handleNext(const std::function<void(jms::Message&)>& handler, std::chrono::nanoseconds timeout);

private:
    /// Null when time runs out, or the consumer is closed meanwhile.
    const jms::Message* awaitNext(std::chrono::nanoseconds timeout);
    /// Adds what the broker has now. A silent broker is waited for until the deadline, but for a second at least.
    void fill(std::vector<jms::Message>& batch, std::size_t most, Deadline deadline);
    jms::Message takeIf(const jms::Message& next, Filter accepts);
    void acknowledgeReceived();

    ConsumerCore& consumer_;
    SessionCore& session_;
    SessionLock lock_;
    ConsumerCore::State& state_;
};

} // namespace orchard::api
