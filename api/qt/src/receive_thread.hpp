#pragma once

#include <api/fork.hpp>
#include <api/guarded.hpp>
#include <orchard/jms.hpp>

#include <condition_variable>
#include <future>

namespace orchard::qt {

/// Makes the JMS calls that may block. It offers one message at a time, and waits until that is accepted or rejected.
class ReceiveThread : public api::HomeProcess {
public:
    /// Called on other threads, until disconnectEvents() returns. They must not block.
    struct Events {
        jms::Callback<> offered;
        jms::ConnectionListener connectionChanged;
        jms::ExceptionListener failed;
    };

    ReceiveThread(const jms::ConnectionFactory& factory,
                  const std::function<jms::MessageConsumer(const jms::Session&)>& subscribe, Events events);
    /// Lets the last acknowledgement or rejection reach the broker, and closes the connection.
    ~ReceiveThread();

    /// Takes the message that is on offer, if any. The caller must then call settle().
    std::optional<jms::Message> take();
    /// False if no message is taken.
    bool reject();
    /// Acknowledges the message, unless it was rejected.
    void settle();
    void disconnectEvents() { state_.lock()->events = {}; }

private:
    enum class Stage { Empty, Offered, Taken, Settled };
    struct State {
        Events events;
        Stage stage = Stage::Empty;
        jms::Message message;
        bool rejected = false;
        bool stopping = false;
    };

    void run();
    /// Returns whether the message was accepted, or nothing if the thread must stop before it is settled.
    std::optional<bool> offer(jms::Message message);
    void report(const jms::JMSException& error) { state_.lock()->events.failed(error); }

    api::Guarded<State> state_;
    std::condition_variable changed_;

    jms::Connection connection_;
    jms::Session session_;
    jms::MessageConsumer consumer_;
    std::future<void> running_;
};

} // namespace orchard::qt
