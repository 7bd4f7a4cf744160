#pragma once

#include <orchard/jms/listeners.hpp>

namespace orchard::api {
struct ConsumerHandle;
struct HandleAccess;
} // namespace orchard::api

namespace orchard::jms {

/// A parameter that takes a duration in any unit. One of over a century counts as a century.
class Timeout {
public:
    template <class Count, class Unit>
    constexpr Timeout(std::chrono::duration<Count, Unit> time) noexcept {
        const std::chrono::duration<double> seconds = time;
        if (seconds.count() > 0) {
            length_ = seconds < longest ? std::chrono::ceil<std::chrono::nanoseconds>(seconds) : longest;
        }
    }

    static constexpr std::chrono::nanoseconds longest = std::chrono::years{100};
    constexpr std::chrono::nanoseconds length() const noexcept { return length_; }

private:
    std::chrono::nanoseconds length_{};
};

/// Receives messages. A shared handle: the last copy closes it, and it keeps its session alive.
/// It belongs to the thread that uses its session, and gets nothing until the connection is started.
class ORCHARD_API MessageConsumer {
public:
    /// Closed from the start.
    MessageConsumer() = default;

    /// Waits without limit. Empty only when the consumer is closed meanwhile.
    std::optional<Message> receive() const;
    /// Empty when time runs out. Zero or less does not wait.
    std::optional<Message> receive(Timeout timeout) const;
    /// Finds any message whose send has returned, at the cost of a round trip when there is none.
    std::optional<Message> receiveNoWait() const;
    /// Waits for the first message, and then takes what the broker has, up to `most`. Empty when time runs out.
    std::vector<Message> receiveBatch(std::size_t most, Timeout timeout) const;
    /// Runs the handler for the next message on the calling thread. As for a listener, automatic acknowledgement waits
    /// until it has returned, and an exception has the message delivered again; here the exception also reaches the
    /// caller. False if no message came in time.
    bool handleNext(const std::function<void(Message&)>& handler, Timeout timeout = std::chrono::seconds{0}) const;

    /// A file descriptor for epoll and other loops. It is readable while a receive would give a message or an error.
    /// Do not read or close it: it lasts until the consumer's last copy has gone.
    /// From this call on, the consumer always asks for its next message, and a receive that is not to wait looks only
    /// at what has arrived.
    int readyDescriptor() const;

    /// The listener runs on the session's thread while the connection is started. `nullptr` removes it.
    /// One that captures a handle keeps that open until close().
    void setMessageListener(MessageListener listener) const&;
    /// A temporary consumer would be closed before its listener ran: keep it in a variable.
    void setMessageListener(MessageListener listener) const&& = delete;
    MessageListener getMessageListener() const;

    std::optional<std::string> getMessageSelector() const;
    Destination getDestination() const;
    bool getNoLocal() const;

    /// Asks for the retained publications that match the subscription. Returns how many are on their way.
    int requestPublications() const;

    /// Wakes a blocked receive and waits for a running listener, unless called from a callback.
    /// Messages read ahead go to the listener or back to the broker. Safe from any thread.
    void close() const;
    bool isClosed() const noexcept;

protected:
    /// As receive(), but throws MessageFormatException unless `accepts` the message.
    std::optional<Message> receiveIf(bool (*accepts)(const Message&), Timeout timeout) const;

private:
    friend struct api::HandleAccess;

    std::shared_ptr<api::ConsumerHandle> handle_;
};

using TopicSubscriber = MessageConsumer;

} // namespace orchard::jms
