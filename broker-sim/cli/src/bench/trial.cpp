#include "bench/trial.hpp"

#include <api/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <random>
#include <thread>
#include <unistd.h>

namespace orchard::cli {

Trial::Trial(const BenchOptions& options)
    : options_{options}, factory_{options.connection.factory()},
      name_{fmt::format("orchard-bench-{}", std::random_device{}())} {
    for (const std::string& address : api::split(options.peers, ",")) {
        jms::ConnectionFactory& peer = peers_.emplace_back(factory_);
        for (const char* property : {"QMANAGER", "HOSTNAME", "PORT"}) {
            peer.clearProperty(property);
        }
        peer.setProperty("CONNECTIONNAMELIST", address);
    }
}

jms::Topic Trial::topic() const {
    jms::Topic topic{name_};
    topic.setProperty("READAHEADALLOWED", !options_.noReadAhead);
    topic.setProperty("READAHEADCLOSEPOLICY", "DELIVER_CURRENT");
    topic.setProperty("PUTASYNCALLOWED", !options_.noAsyncPut);
    return topic;
}

jms::Connection Trial::connectTo(jms::ConnectionFactory factory, bool clone) {
    factory.clearProperty("CLIENTID");
    if (clone) {
        factory.setProperty("CLIENTID", name_);
        factory.setProperty("CLONESUP", "ENABLED");
    }
    jms::Connection connection = factory.createConnection();
    connection.setExceptionListener([this](const jms::JMSException& error) { fail(error.what()); });
    connection.start();
    return connection;
}

double Trial::measure(const std::function<double(Clock::time_point end)>& round) {
    const auto after = [this](double share) {
        return Clock::now() + std::chrono::duration_cast<Clock::duration>(options_.length * share);
    };
    std::vector<double> figures(3);
    withProgress([&] {
        round(after(0.1));
        for (double& figure : figures) {
            figure = round(after(0.3));
        }
    });
    std::cout << "rounds " << figures[0] << ' ' << figures[1] << ' ' << figures[2] << '\n';
    return quantile(figures, 0.5);
}

void Trial::withProgress(const std::function<void()>& work) {
    began_ = Clock::now();
    if (::isatty(STDERR_FILENO) != 0) {
        nextProgress_ = began_;
    }
    work();
    showProgress({});
    nextProgress_.reset();
}

std::vector<double> Trial::sampleUntil(Clock::time_point end, const std::function<double()>& sample) {
    std::vector<double> samples;
    do {
        samples.push_back(sample());
        check();
    } while (Clock::now() < end);
    return samples;
}

void Trial::awaitArrivals(std::int64_t sent, std::int64_t expected, const std::function<std::int64_t()>& received) {
    constexpr std::chrono::seconds longestSilence{10};
    Clock::time_point lastArrival = Clock::now();
    for (std::int64_t seen = 0; received() < expected && Clock::now() - lastArrival < longestSilence;) {
        check();
        std::this_thread::sleep_for(std::chrono::milliseconds{5});
        if (const std::int64_t now = received(); std::exchange(seen, now) != now) {
            lastArrival = Clock::now();
        }
    }
    check();
    std::cout << "sent " << sent << " received " << received() << '\n';
    if (received() != expected) {
        throw std::runtime_error{fmt::format("{} messages arrived instead of {}", received(), expected)};
    }
}

void Trial::check() {
    if (const auto failure = failure_.lock(); !failure->empty() || stop_.requested()) {
        showProgress({});
        throw std::runtime_error{stop_.requested() ? "stopped by a signal" : *failure};
    }
    if (nextProgress_ && Clock::now() >= *nextProgress_) {
        *nextProgress_ += std::chrono::milliseconds{250};
        const auto percent = static_cast<int>(100 * ((Clock::now() - began_) / options_.length));
        showProgress(fmt::format("{}: {}%", options_.workload, std::min(percent, 100)));
    }
}

void Trial::fail(const std::string& why) {
    if (const auto failure = failure_.lock(); failure->empty()) {
        *failure = why;
    }
}

void Trial::showProgress(const std::string& text) const {
    if (nextProgress_) {
        std::cerr << "\r\x1b[K" + text;
    }
}

jms::BytesMessage makePayload(std::size_t size) {
    jms::Bytes bytes(size);
    std::ranges::generate(bytes,
                          [random = std::minstd_rand{}]() mutable { return static_cast<std::uint8_t>(random()); });
    return jms::BytesMessage{bytes};
}

void checkPayload(const jms::Message& message, std::size_t size) {
    if (message.as<jms::BytesMessage>().getBodyLength() != static_cast<std::int64_t>(size)) {
        throw std::runtime_error{"a message arrived with the wrong length"};
    }
}

jms::TextMessage makeFreshMessage(const std::string& text, int id) {
    jms::TextMessage message{text};
    message.setIntProperty("id", id);
    message.setStringProperty("region", id % 2 == 0 ? "europe" : "asia");
    return message;
}

int readFreshMessage(const jms::Message& message, std::size_t size) {
    if (message.as<jms::TextMessage>().getText().size() != size) {
        throw std::runtime_error{"a message arrived with the wrong length"};
    }
    return message.getIntProperty("id");
}

double quantile(std::vector<double> samples, double share) {
    const auto place = samples.begin() + static_cast<std::ptrdiff_t>(static_cast<double>(samples.size()) * share);
    std::ranges::nth_element(samples, place);
    return *place;
}

} // namespace orchard::cli
