#include "bench/trial.hpp"

#include <orchard/broker.hpp>

#include <algorithm>
#include <iostream>
#include <sys/prctl.h>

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

double measureLatency(Trial& trial, std::size_t size, int perSecond) {
    const int count = static_cast<int>(trial.options().length.count() * perSecond);
    const Clock::duration interval = Clock::duration{1s} / perSecond;
    std::vector<double> delays(static_cast<std::size_t>(count));
    std::atomic<Clock::time_point> began;
    std::atomic<int> received = 0;
    // A send that stalls makes later ones late. Their wait counts, because it is measured from the schedule.
    const auto dueTime = [&](int id) { return began.load() + id * interval; };

    const jms::MessageConsumer consumer = trial.connectSubscriber().createSession().createConsumer(trial.topic());
    consumer.setMessageListener([&](const jms::Message& message) {
        const int id = readFreshMessage(message, size);
        if (id != received) {
            throw std::runtime_error{"a message arrived out of order"};
        }
        delays.at(static_cast<std::size_t>(id)) =
            std::chrono::duration<double, std::micro>{Clock::now() - dueTime(id)}.count();
        ++received;
    });
    awaitSubscriptions(trial);
    const jms::MessageProducer producer = nonPersistent(trial.connect().createSession().createProducer(trial.topic()));
    const std::string text(size, 'x');
    // Linux otherwise lets a sleep end 50 microseconds late. Threads that have started keep their setting.
    ::prctl(PR_SET_TIMERSLACK, 1UL);
    trial.withProgress([&] {
        began = Clock::now();
        for (int id = 0; id < count; ++id) {
            trial.check();
            std::this_thread::sleep_until(dueTime(id));
            jms::TextMessage message = makeFreshMessage(text, id);
            producer.send(message);
        }
    });
    trial.awaitArrivals(count, count, [&] { return received.load(); });

    delays.erase(delays.begin(), delays.begin() + count / 10); // The warm-up's.
    for (const auto& [name, share] : {std::pair{"50th", 0.5}, {"99th", 0.99}, {"99.9th", 0.999}}) {
        std::cout << name << " percentile " << quantile(delays, share) << '\n';
    }
    return quantile(delays, 0.99);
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
