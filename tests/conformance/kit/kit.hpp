#pragma once

#include "kit/provider.hpp"

#include <QTest>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

/// Small tools for tests that use only the public API. Lists of texts are joined by blanks, to compare at a glance.
namespace kit {

using namespace std::chrono_literals;
using jms::DeliveryMode;
using jms::SessionMode;

/// How long to wait for what must happen.
constexpr std::chrono::seconds patience{30};
/// How long to watch for what must not, where no later event can stand in for it.
constexpr std::chrono::milliseconds moment{100};

jms::Timestamp now();
/// Returns once the clock is past `time`.
void awaitTime(jms::Timestamp time);

/// A started connection and one session.
struct Client {
    explicit Client(const jms::ConnectionFactory& factory, SessionMode mode = SessionMode::AutoAcknowledge);

    /// One persistent text message for each word.
    void send(const jms::Destination& destination, const QString& words) const;
    /// Sends a message to a queue and gives it as it arrives.
    jms::Message echo(const jms::Queue& queue, jms::OutgoingMessage message) const;

    jms::Connection connection;
    jms::Session session;
};

/// A message's text, followed by `*` if it is flagged as redelivered.
QString label(const jms::Message& message);
/// Throws if nothing arrives in time.
jms::Message take(const jms::MessageConsumer& consumer);
/// The labels of the next messages, or of as many as arrive in time.
QString next(const jms::MessageConsumer& consumer, int count = 1);
/// The labels of all that is there now.
QString drain(const jms::MessageConsumer& consumer);
/// The same, through a connection of its own.
QString drain(const jms::ConnectionFactory& factory, const jms::Queue& queue);
/// "0 1 2 ..."
QString numbers(int count);
/// Words in order, for when the order of arrival is open.
QString sorted(const QString& words);

/// Shut until it is opened, once.
class Gate {
public:
    void open();
    /// False if it is still shut after `limit`.
    bool await(std::chrono::milliseconds limit = patience);

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    bool open_ = false;
};

/// What happened on any thread, in order.
class Log {
public:
    void add(const QString& entry);
    /// The entries, once there are `count` of them or patience has run out.
    QString await(int count);
    QString entries() { return await(0); }
    /// Adds each message's label.
    jms::MessageListener listener();

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    QStringList entries_;
};

/// Work on another thread, joined on destruction.
class Task {
public:
    explicit Task(std::function<void()> work);
    ~Task();

    /// Whether the work has returned within `limit`. Throws what the work threw.
    bool finishes(std::chrono::milliseconds limit = patience);

private:
    Gate done_;
    std::exception_ptr error_;
    std::thread thread_;
};

/// Counts how many threads are inside at once.
class Overlap {
public:
    /// Stays inside long enough for another thread to come.
    void pass();
    bool happened() const { return happened_; }

private:
    std::atomic<int> inside_ = 0;
    std::atomic<bool> happened_ = false;
};

/// Empty if the action throws a Kind, else what it did instead.
template <class Kind>
std::string unlessThrown(const std::function<void()>& action) {
    try {
        action();
    } catch (const Kind&) {
        return {};
    } catch (const std::exception& other) {
        return std::string("another kind was thrown: ") + other.what();
    }
    return "nothing was thrown";
}

/// "refused" if the action throws IllegalStateException, "done" if it returns, else the error's text.
QString attempt(const std::function<void()>& action);

} // namespace kit

#define VERIFY_THROWS(Kind, ...)                                                                                       \
    do {                                                                                                               \
        const std::string instead = kit::unlessThrown<orchard::jms::Kind>([&] { (void)(__VA_ARGS__); });               \
        QVERIFY2(instead.empty(), (#__VA_ARGS__ " should throw " #Kind ", but " + instead).c_str());                   \
    } while (false)
