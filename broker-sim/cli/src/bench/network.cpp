// Workloads with several queue managers. A retained publication, the marker, shows when a subscription has reached
// another queue manager: it is delivered as soon as the proxy subscription is made, so nothing has to poll.

#include "bench/trial.hpp"
#include "exit.hpp"

#include <iostream>

namespace orchard::cli {
namespace {

using namespace std::chrono_literals;
using Clock = Trial::Clock;

void publishMarker(const Trial& trial, const jms::Connection& connection, const std::string& level) {
    const jms::MessageProducer producer =
        connection.createSession().createProducer(jms::Topic{trial.name() + "/marker/" + level}, {.retain = true});
    producer.setDeliveryMode(jms::DeliveryMode::NonPersistent);
    producer.setTimeToLive(std::chrono::duration_cast<std::chrono::milliseconds>(trial.options().length) + 120s);
    producer.send(jms::TextMessage{level});
}

/// Returns the milliseconds from subscribing until all have come.
double collectMarkers(const Trial& trial, const jms::Session& session, std::size_t count) {
    const Clock::time_point began = Clock::now();
    const jms::MessageConsumer consumer = session.createConsumer(jms::Topic{trial.name() + "/marker/+"});
    for (; count > 0; --count) {
        if (!consumer.receive(30s)) {
            throw std::runtime_error{"no publication came from the other queue manager within 30 seconds; they must "
                                     "share all topics, in a hierarchy or with CLUSTER on SYSTEM.BASE.TOPIC"};
        }
    }
    return std::chrono::duration<double, std::milli>{Clock::now() - began}.count();
}

} // namespace

void awaitSubscriptions(Trial& trial) {
    if (trial.peers().size() > 1) {
        throw UsageError{trial.options().workload + " takes one address for --peer"};
    }
    if (!trial.peers().empty()) {
        // Subscriptions travel in order, so those that were made before this one have arrived too.
        publishMarker(trial, trial.connect(), "0");
        collectMarkers(trial, trial.connectSubscriber().createSession(), 1);
    }
}

double measurePropagation(Trial& trial) {
    const std::size_t peers = trial.peers().size();
    if (peers == 0) {
        throw UsageError{trial.options().workload + " needs the other queue managers: give --peer"};
    }
    for (std::size_t peer = 0; peer < peers; ++peer) {
        publishMarker(trial, trial.connectTo(trial.peers()[peer]), std::to_string(peer));
    }
    const jms::Session session = trial.connect().createSession();
    std::cout << "first subscription " << collectMarkers(trial, session, peers) << '\n';
    const auto sample = [&] {
        // Long enough for the last subscription to be withdrawn everywhere.
        std::this_thread::sleep_for(50ms);
        return collectMarkers(trial, session, peers);
    };
    return trial.measure([&](Clock::time_point end) { return quantile(trial.sampleUntil(end, sample), 0.5); });
}

} // namespace orchard::cli
