#pragma once

#include <api/fork.hpp>
#include <orchard/jms.hpp>

#include <condition_variable>
#include <future>
#include <mutex>

namespace orchard::qt {

/// Makes the JMS calls that may block, on a thread of its own. It offers one message and waits for its verdict.
class Courier : public api::HomeProcess {
public:
    /// Called on other threads, until abandon() returns. They must not block.
    struct Events {
        std::function<void()> offered;
        std::function<void(jms::ConnectionEvent)> connectionChanged;
        std::function<void(const jms::JMSException&)> failed;
    };

    Courier(const jms::ConnectionFactory& factory,
            const std::function<jms::MessageConsumer(const jms::Session&)>& subscribe, Events events);
    /// Sees the last verdict to the broker, and closes the connection.
    ~Courier();

    /// The message on offer, once. Whoever gets one must call settle().
    std::optional<jms::Message> take();
    /// False if no message is taken.
    bool reject();
    /// Acknowledges the message, unless it was rejected.
    void settle();
    void abandon();

private:
    enum class Stage { Empty, Offered, Taken, Settled };

    void run();
    /// False if the courier is stopping and the message was not taken.
    bool offer(jms::Message message);
    template <class Event, class... Arguments>
    void tell(Event Events::* event, const Arguments&... arguments);

    std::mutex mutex_;
    std::condition_variable changed_;
    Events events_;
    Stage stage_ = Stage::Empty;
    jms::Message message_;
    bool rejected_ = false;
    bool stopping_ = false;

    jms::Connection connection_;
    jms::Session session_;
    jms::MessageConsumer consumer_;
    std::future<void> running_;
};

} // namespace orchard::qt
