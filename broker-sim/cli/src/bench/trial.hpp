#pragma once

#include "client_commands.hpp"
#include "stop_signal.hpp"

#include <api/guarded.hpp>
#include <orchard/jms.hpp>

namespace orchard::cli {

/// One run of a workload. It provides connections, a topic and timing, and keeps the first failure on any thread.
class Trial {
public:
    using Clock = std::chrono::steady_clock;

    explicit Trial(const BenchOptions& options);

    const BenchOptions& options() const { return options_; }
    /// Unique to this trial.
    const std::string& name() const { return name_; }
    /// With read ahead and asynchronous put as the options say.
    jms::Topic topic() const;
    /// A started connection, whose failures become the trial's. With `clone`, it has the trial's client id.
    jms::Connection connect(bool clone = false) { return connectTo(factory_, clone); }
    jms::Connection connectTo(jms::ConnectionFactory factory, bool clone = false);
    /// Connects to the first --peer, if there is one.
    jms::Connection connectSubscriber(bool clone = false) {
        return connectTo(peers_.empty() ? factory_ : peers_.front(), clone);
    }
    const std::vector<jms::ConnectionFactory>& peers() const { return peers_; }

    /// A tenth of the time warms up, and three rounds share the rest. `round` works until the time that it is
    /// given, and returns its figure. Returns the median.
    double measure(const std::function<double(Clock::time_point end)>& round);
    /// Runs `work`, during which check() shows on a terminal how much of the time has passed.
    void withProgress(const std::function<void()>& work);
    /// Takes one sample after another until `end`, and at least one.
    std::vector<double> sampleUntil(Clock::time_point end, const std::function<double()>& sample);
    /// Throws unless `received` comes to `expected`: a figure counts only if every message arrived, and only once.
    void awaitArrivals(std::int64_t sent, std::int64_t expected, const std::function<std::int64_t()>& received);
    /// Throws if any thread has failed, or a signal has come, and updates the progress line. Main thread only.
    void check();
    void fail(const std::string& why);

private:
    void showProgress(const std::string& text) const;

    const BenchOptions& options_;
    jms::ConnectionFactory factory_;
    std::vector<jms::ConnectionFactory> peers_;
    std::string name_;
    StopSignal stop_;
    Clock::time_point began_;
    std::optional<Clock::time_point> nextProgress_;
    api::Guarded<std::string> failure_;
};

/// The idle connections and the subscriptions to other topics that the options ask for.
class BackgroundLoad {
public:
    explicit BackgroundLoad(Trial& trial);
    ~BackgroundLoad();

private:
    std::vector<jms::Connection> connections_;
    std::vector<jms::MessageConsumer> consumers_;
};

template <class Unit>
double timed(auto work) {
    const Trial::Clock::time_point began = Trial::Clock::now();
    work();
    return std::chrono::duration<double, Unit>{Trial::Clock::now() - began}.count();
}

/// A message whose body does not compress.
jms::BytesMessage makePayload(std::size_t size);
/// Throws unless the message is such a payload.
void checkPayload(const jms::Message& message, std::size_t size);
/// A new message as an application makes it, with `id` as one of its two properties.
jms::TextMessage makeFreshMessage(const std::string& text, int id);
/// Reads the text and the id of such a message, and returns the id. Throws unless the text has this size.
int readFreshMessage(const jms::Message& message, std::size_t size);
double quantile(std::vector<double> samples, double share);

/// Publishers and subscribers on one topic, each with its own connection.
struct Flow {
    std::size_t size = 0;
    /// A new text message each time, whose text and id the subscriber reads. Otherwise one bytes message is resent.
    bool fresh = false;
    int publishers = 1;
    int subscribers = 1;
    /// 0 for a non-persistent stream. Otherwise the subscribers are clones of a durable subscription, and this many
    /// persistent messages are confirmed and acknowledged at a time.
    int batch = 0;
    /// How far the publishers may get ahead, so that no backlog grows.
    std::int64_t window = 2000;
    /// If not 0, the subscriber has this many subscriptions, and each message matches the selector of one.
    int selectors = 0;
    /// Also prints the CPU time of the one publisher, with the threads of its connection.
    bool timesPublisher = false;
};

/// Messages received a second.
double measureFlow(Trial& trial, const Flow& flow);
/// The median, in microseconds.
double measureRoundTrip(Trial& trial, std::size_t size);
/// The 99th percentile of the time from when a message was due to be sent until it is received, in microseconds.
double measureLatency(Trial& trial, std::size_t size, int perSecond);
/// Waits until the subscriptions that were made on the other queue manager, if there is one, are in effect.
void awaitSubscriptions(Trial& trial);
/// The median time from subscribing until a publication has come from every other queue manager, in milliseconds.
double measurePropagation(Trial& trial);
/// The median time to open a consumer, receive by correlation id and close it, in microseconds.
double measureCorrelation(Trial& trial, int depth);
/// The start-up time of the slowest broker, in milliseconds.
double measureEmbeddedStart(int brokers);

} // namespace orchard::cli
