#include "bench/trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>
#include <sstream>
#include <unistd.h>

namespace orchard::cli {
namespace {

using namespace std::chrono_literals;
using Clock = Trial::Clock;

constexpr const char* threads = "/proc/self/task";

long ticksOf(const std::filesystem::path& thread) {
    std::string line;
    std::getline(std::ifstream{thread / "stat"}, line);
    std::istringstream fields{line.substr(line.rfind(')') + 1)};
    constexpr int fieldsBeforeTimes = 11;
    for (int field = 0; field < fieldsBeforeTimes; ++field) {
        fields >> line;
    }
    long user = 0;
    long system = 0;
    fields >> user >> system;
    return user + system;
}

/// Measures the CPU time of the calling thread and of all the threads that start after it is made.
class ThreadTime {
public:
    ThreadTime() {
        for (const auto& thread : std::filesystem::directory_iterator{threads}) {
            others_.insert(thread.path().filename());
        }
        others_.erase(std::to_string(gettid()));
    }

    /// Threads that have ended are left out.
    double seconds() const {
        long ticks = 0;
        for (const auto& thread : std::filesystem::directory_iterator{threads}) {
            ticks += others_.contains(thread.path().filename()) ? 0 : ticksOf(thread);
        }
        return static_cast<double>(ticks) / static_cast<double>(sysconf(_SC_CLK_TCK));
    }

private:
    std::set<std::string> others_;
};

class FlowRun {
public:
    FlowRun(Trial& trial, const Flow& flow)
        : trial_{trial}, flow_{flow}, topic_{trial.topic()}, received_(static_cast<std::size_t>(flow.subscribers)) {
        if (flow.batch == 1) {
            topic_.setProperty("PUTASYNCALLOWED", false);
        }
    }

    ~FlowRun() {
        publishers_.clear();
        const bool leavesSubscription = isDurable() && !consumers_.empty();
        consumers_.clear();
        try {
            if (leavesSubscription) {
                trial_.connectSubscriber(true).createSession().unsubscribe(trial_.name());
            }
        } catch (const jms::JMSException&) {
            std::cerr << "the durable subscription " << trial_.name() << " is left on the queue manager\n";
        }
    }

    double measure() {
        for (Counter& counter : received_) {
            subscribe(counter);
        }
        awaitSubscriptions(trial_);
        for (int i = 0; i < flow_.publishers; ++i) {
            publishers_.emplace_back([this](const std::stop_token& stop) {
                try {
                    publish(stop);
                } catch (const jms::JMSException& error) {
                    trial_.fail(error.what());
                }
            });
        }
        const double rate = trial_.measure([this](Clock::time_point end) { return rateUntil(end); });
        publishers_.clear();
        trial_.awaitArrivals(sent_, sent_ * (isDurable() ? 1 : flow_.subscribers), [this] { return total(); });
        if (publisherSeconds_) {
            std::cout << fmt::format("publisher CPU {:f} s\n", *publisherSeconds_);
        }
        return rate;
    }

private:
    /// On a cache line of its own, because each subscriber's thread writes to one.
    struct alignas(64) Counter {
        std::atomic<std::int64_t> count = 0;
    };

    bool isDurable() const { return flow_.batch > 0; }
    bool isTransacted() const { return flow_.batch > 1; }
    /// The property `id` counts up to this, and begins again.
    int ids() const { return flow_.selectors > 0 ? flow_.selectors : 1'000'000; }

    std::int64_t total() const {
        std::int64_t sum = 0;
        for (const Counter& counter : received_) {
            sum += counter.count;
        }
        return sum;
    }

    /// How many of the messages have reached all their subscribers.
    std::int64_t delivered() const {
        const auto countOf = [](const Counter& counter) { return counter.count.load(); };
        return isDurable() ? total() : countOf(*std::ranges::min_element(received_, {}, countOf));
    }

    void subscribe(Counter& counter) {
        const jms::Session session = trial_.connectSubscriber(isDurable())
                                         .createSession(isTransacted() ? jms::SessionMode::ClientAcknowledge
                                                                       : jms::SessionMode::AutoAcknowledge);
        for (int id = 0; id < std::max(1, flow_.selectors); ++id) {
            const std::string selector = flow_.selectors > 0 ? fmt::format("id = {}", id) : "";
            consumers_.push_back(isDurable() ? session.createDurableSubscriber(topic_, trial_.name(), selector)
                                             : session.createConsumer(topic_, selector));
            consumers_.back().setMessageListener([this, &counter, id](const jms::Message& message) {
                if (!flow_.fresh) {
                    checkPayload(message, flow_.size);
                } else if (readFreshMessage(message, flow_.size) != counter.count % ids()) {
                    throw std::runtime_error{"a message arrived out of order"};
                }
                if (flow_.selectors > 0 && message.getIntProperty("id") != id) {
                    throw std::runtime_error{"a message reached a subscription whose selector it does not match"};
                }
                if (const std::int64_t count = ++counter.count; isTransacted() && count % flow_.batch == 0) {
                    message.acknowledge();
                }
            });
        }
    }

    void publish(const std::stop_token& stop) {
        const auto time = flow_.timesPublisher ? std::optional{ThreadTime{}} : std::nullopt;
        const jms::Connection connection = trial_.connect();
        const jms::Session session = connection.createSession(isTransacted(), jms::SessionMode::AutoAcknowledge);
        const jms::MessageProducer producer = session.createProducer(topic_);
        producer.setDeliveryMode(isDurable() ? jms::DeliveryMode::Persistent : jms::DeliveryMode::NonPersistent);
        jms::BytesMessage message = makePayload(flow_.size);
        const std::string text(flow_.size, 'x');
        const int burst = isDurable() ? flow_.batch : 50;
        for (int id = 0; !stop.stop_requested();) {
            if (sent_ - delivered() > flow_.window) {
                std::this_thread::sleep_for(200us);
                continue;
            }
            for (int i = 0; i < burst; ++i, id = (id + 1) % ids()) {
                if (flow_.fresh) {
                    jms::TextMessage fresh = makeFreshMessage(text, id);
                    producer.send(fresh);
                    continue;
                }
                if (flow_.selectors > 0) {
                    message.setIntProperty("id", id);
                }
                producer.send(message);
            }
            if (isTransacted()) {
                session.commit();
            }
            sent_ += burst;
        }
        if (time) {
            publisherSeconds_ = time->seconds();
        }
        connection.close();
    }

    double rateUntil(Clock::time_point end) {
        const Clock::time_point began = Clock::now();
        const std::int64_t before = total();
        do {
            std::this_thread::sleep_until(std::min(end, Clock::now() + 100ms));
            trial_.check();
        } while (Clock::now() < end);
        return static_cast<double>(total() - before) / std::chrono::duration<double>{Clock::now() - began}.count();
    }

    Trial& trial_;
    Flow flow_;
    jms::Topic topic_;
    std::atomic<std::int64_t> sent_ = 0;
    std::optional<double> publisherSeconds_;
    std::vector<Counter> received_;
    std::vector<jms::MessageConsumer> consumers_;
    std::vector<std::jthread> publishers_;
};

} // namespace

double measureFlow(Trial& trial, const Flow& flow) {
    return FlowRun{trial, flow}.measure();
}

} // namespace orchard::cli
