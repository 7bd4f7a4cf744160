// Prints how fast an event loop takes messages, against a plain receive() in the same round.
//
//   build/tests/bin/bench.loops [ROUNDS]

#include <orchard/asio.hpp>
#include <orchard/qt.hpp>

#include "site.hpp"

#include <QCoreApplication>

#include <algorithm>
#include <future>

#include <sys/epoll.h>

namespace orchard::bench {
namespace {

struct Run {
    jms::ConnectionFactory factory;
    jms::Destination source;
    int count;
    /// Call it once the consumer is attached.
    std::function<void()> begin;

    jms::JMSConsumer attach() const { return factory.createContext().createConsumer(source); }
};

void byReceive(const Run& run) {
    const jms::JMSConsumer consumer = run.attach();
    run.begin();
    for (int left = run.count; left > 0; --left) {
        consumer.receive();
    }
}

void byBatch(const Run& run) {
    const jms::JMSConsumer consumer = run.attach();
    run.begin();
    for (auto left = static_cast<std::size_t>(run.count); left > 0;) {
        left -= consumer.receiveBatch(100, 1min).size();
    }
}

void byEpoll(const Run& run) {
    const jms::JMSConsumer consumer = run.attach();
    const int loop = epoll_create1(EPOLL_CLOEXEC);
    epoll_event event{.events = EPOLLIN};
    epoll_ctl(loop, EPOLL_CTL_ADD, consumer.readyDescriptor(), &event);
    run.begin();
    for (int left = run.count; left > 0;) {
        epoll_wait(loop, &event, 1, -1);
        for (int turn = 0; turn < 100 && consumer.handleNext([&left](const jms::Message&) { --left; }); ++turn) {
        }
    }
    close(loop);
}

asio::awaitable<void> receiveAll(jms::AsyncConsumer& consumer, int count) {
    for (; count > 0; --count) {
        co_await consumer.asyncReceive(asio::use_awaitable);
    }
}

asio::awaitable<void> receiveBatches(jms::AsyncConsumer& consumer, int count) {
    while (count > 0) {
        const std::vector<jms::Message> batch = co_await consumer.asyncReceiveBatch(100, asio::use_awaitable);
        count -= static_cast<int>(batch.size());
    }
}

template <auto Coroutine>
void byAsio(const Run& run) {
    asio::io_context loop;
    jms::AsyncConsumer consumer{loop.get_executor(), run.attach()};
    asio::co_spawn(loop, Coroutine(consumer, run.count), asio::detached);
    run.begin();
    loop.run();
}

void byQt(const Run& run) {
    const qt::Consumer consumer{run.factory, run.source};
    int left = run.count;
    QObject::connect(&consumer, &qt::Consumer::messageReceived, [&left] {
        if (--left == 0) {
            QCoreApplication::exit();
        }
    });
    run.begin();
    QCoreApplication::exec();
}

using Way = void (*)(const Run&);

/// Non-persistent messages of 2 KiB from a publisher that does not wait, read ahead.
double streamRate(const Site& site, Way way) {
    constexpr int count = 400'000;
    const jms::Topic topic{"topic://stream?putAsyncAllowed=1"};
    Clock::time_point start;
    std::future<void> publishing;
    const auto publish = [&] {
        jms::JMSProducer producer = site.connect().createProducer().setDeliveryMode(jms::DeliveryMode::NonPersistent);
        jms::BytesMessage message{std::string(2048, 'x')};
        for (int number = 0; number < count; ++number) {
            producer.send(topic, message);
        }
    };
    way({site.broker.connectionFactory(), topic, count, [&] {
             start = Clock::now();
             publishing = std::async(std::launch::async, publish);
         }});
    return count / std::chrono::duration<double>(Clock::now() - start).count();
}

/// Persistent messages that wait on a queue with default settings, and so without read ahead.
double backlogRate(const Site& site, Way way) {
    site.fill(site.queue);
    return site.count / secondsOf([&] { way({site.broker.connectionFactory(), site.queue, site.count, [] {}}); });
}

double medianOf(std::vector<double>& values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

void compare(const char* workload, double (*rateOf)(const Site&, Way), int rounds) {
    constexpr std::array<std::pair<const char*, Way>, 6> ways{{{"receive", byReceive},
                                                               {"epoll", byEpoll},
                                                               {"Asio, singly", byAsio<receiveAll>},
                                                               {"Asio, by 100", byAsio<receiveBatches>},
                                                               {"Qt", byQt},
                                                               {"receiveBatch, by 100", byBatch}}};
    const Site site(20'000, 256);
    std::array<std::vector<double>, ways.size()> rates, ratios;
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t index = 0; index < ways.size(); ++index) {
            rates.at(index).push_back(rateOf(site, ways.at(index).second));
            ratios.at(index).push_back(rates.at(index).back() / rates[0].back());
        }
    }
    for (std::size_t index = 0; index < ways.size(); ++index) {
        const double ratio = medianOf(ratios.at(index));
        fmt::print("| {} | {} | {:.0f} | {:.2f} ({:.2f} to {:.2f}) |\n", workload, ways.at(index).first,
                   medianOf(rates.at(index)), ratio, ratios.at(index).front(), ratios.at(index).back());
    }
}

} // namespace
} // namespace orchard::bench

int main(int count, char** arguments) try {
    using namespace orchard::bench;
    const QCoreApplication application{count, arguments};
    const int rounds = count > 1 ? std::max(std::stoi(arguments[1]), 1) : 7;
    fmt::print("| Workload | Taken by | Messages a second | Against receive |\n|---|---|---|---|\n");
    compare("Stream", streamRate, rounds);
    compare("Backlog", backlogRate, rounds);
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
