#include "bench/trial.hpp"

#include <orchard/broker.hpp>

#include <algorithm>
#include <iostream>

namespace orchard::cli {
namespace {

using namespace std::chrono_literals;
using Clock = Trial::Clock;

jms::MessageProducer nonPersistent(jms::MessageProducer producer) {
    producer.setDeliveryMode(jms::DeliveryMode::NonPersistent);
    return producer;
}

} // namespace

double measureRoundTrip(Trial& trial, std::size_t size) {
    const bool readAhead = !trial.options().noReadAhead;
    const jms::Session client = trial.connect().createSession();
    jms::TemporaryTopic inbox = client.createTemporaryTopic();
    inbox.setProperty("READAHEADALLOWED", readAhead);
    inbox.setProperty("PUTASYNCALLOWED", !trial.options().noAsyncPut);
    const jms::MessageConsumer replies = client.createConsumer(inbox);
    const jms::MessageProducer requester = nonPersistent(client.createProducer(trial.topic()));
    jms::BytesMessage request = makePayload(size);
    request.setJMSReplyTo(inbox);

    const jms::Session server = trial.connectSubscriber().createSession();
    const jms::MessageProducer replier = nonPersistent(server.createProducer());
    jms::BytesMessage reply = makePayload(size);
    const jms::MessageConsumer requests = server.createConsumer(trial.topic());
    requests.setMessageListener([&](const jms::Message& message) { replier.send(*message.getJMSReplyTo(), reply); });

    awaitSubscriptions(trial);
    const auto roundTrip = [&] {
        requester.send(request);
        const std::optional<jms::Message> answer = replies.receive(10s);
        if (!answer) {
            trial.check();
            throw std::runtime_error{"a request got no reply within 10 seconds"};
        }
        checkPayload(*answer, size);
    };
    std::vector<double> tails;
    const double median = trial.measure([&](Clock::time_point end) {
        const std::vector<double> samples = trial.sampleUntil(end, [&] { return timed<std::micro>(roundTrip); });
        tails.push_back(quantile(samples, 0.99));
        return quantile(samples, 0.5);
    });
    tails.erase(tails.begin()); // The warm-up's.
    std::cout << "99th percentile " << quantile(tails, 0.5) << '\n';
    return median;
}

double measureEmbeddedStart(int brokers) {
    std::vector<EmbeddedBroker> running;
    std::vector<double> times;
    for (int i = 0; i < brokers; ++i) {
        times.push_back(timed<std::milli>([&] { running.emplace_back().connectionFactory().createConnection(); }));
    }
    std::cout << "median " << quantile(times, 0.5) << '\n';
    return std::ranges::max(times);
}

} // namespace orchard::cli
