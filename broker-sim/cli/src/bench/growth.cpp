// Loads that must not slow a queue manager down: idle connections, subscriptions to other topics, and deep queues.

#include "bench/trial.hpp"

#include <fmt/core.h>

namespace orchard::cli {
namespace {

using namespace std::chrono_literals;

/// Within the default MAXHANDS, at two handles each.
constexpr int subscriptionsInSession = 2000;

std::string correlationIdOf(int number) {
    return fmt::format("order-{}", number);
}

} // namespace

BackgroundLoad::BackgroundLoad(Trial& trial) {
    const BenchOptions& options = trial.options();
    for (int i = 0; i < options.idleConnections; ++i) {
        connections_.push_back(trial.connect());
    }
    std::optional<jms::Session> session;
    for (int i = 0; i < options.otherSubscriptions; ++i) {
        if (i % subscriptionsInSession == 0) {
            session = connections_.emplace_back(trial.connect()).createSession();
        }
        consumers_.push_back(session->createConsumer(jms::Topic{fmt::format("{}-other/{}", trial.name(), i)}));
    }
}

BackgroundLoad::~BackgroundLoad() {
    // Closing a connection takes one round trip, while closing its consumers would take two for each.
    for (const jms::Connection& connection : connections_) {
        try {
            connection.close();
        } catch (const jms::JMSException&) {
            // A connection that is lost has left nothing behind.
        }
    }
}

double measureCorrelation(Trial& trial, int depth) {
    jms::ConnectionFactory factory = trial.options().connection.factory();
    factory.setProperty("TEMPMODEL", "SYSTEM.JMS.TEMPQ.MODEL"); // The default model has MAXDEPTH(5000).
    const jms::Session session = trial.connectTo(factory).createSession();
    jms::TemporaryQueue queue = session.createTemporaryQueue();
    queue.setProperty("PUTASYNCALLOWED", true);
    const jms::MessageProducer producer = session.createProducer(queue);
    producer.setDeliveryMode(jms::DeliveryMode::NonPersistent);
    jms::BytesMessage message = makePayload(128);
    int last = 0;
    const auto sendNext = [&] {
        message.setJMSCorrelationID(correlationIdOf(++last));
        producer.send(message);
    };
    while (last < depth - 1) {
        sendNext();
    }
    // Always the message at the very end, which a scan would reach last.
    const auto receiveLast = [&] {
        const std::string wanted = correlationIdOf(last);
        const auto found = session.createConsumer(queue, "JMSCorrelationID = '" + wanted + "'").receive(10s);
        if (!found || found->getJMSCorrelationID() != wanted) {
            throw std::runtime_error{"the message with the correlation id " + wanted + " did not come"};
        }
    };
    const auto sample = [&] {
        sendNext();
        return timed<std::micro>(receiveLast);
    };
    return trial.measure([&](Trial::Clock::time_point end) { return quantile(trial.sampleUntil(end, sample), 0.5); });
}

} // namespace orchard::cli
