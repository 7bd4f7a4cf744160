#include <faults/broker.hpp>

#include <faults/test_store.hpp>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <iostream>

#include <dlfcn.h>

namespace orchard::faults {
namespace {

/// Compilers do not agree on a macro for it, but their sanitizers share this function.
bool isSanitized() {
    return dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path") != nullptr;
}

double peakMemory(int pid) {
    std::ifstream status("/proc/" + std::to_string(pid) + "/status");
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with("VmHWM:")) {
            return std::stod(line.substr(line.find(':') + 1)) / 1024;
        }
    }
    throw std::runtime_error("process " + std::to_string(pid) + " has ended");
}

} // namespace

std::string faultyOrchard() {
    return (std::filesystem::read_symlink("/proc/self/exe").parent_path() / "faults.orchard").string();
}

void orderDisk(test::BrokerProcess& broker, const std::string& order) {
    broker.process().write(order + "\n");
    if (!broker.process().waitForErr("disk: " + order + "\n")) {
        throw std::runtime_error("the disk did not take '" + order + "': " + broker.process().err());
    }
}

void losePower(test::BrokerProcess& broker, int survivingPercent, unsigned seed) {
    broker.process().write("lose-power " + std::to_string(survivingPercent) + " " + std::to_string(seed) + "\n");
    if (const test::Outcome outcome = broker.process().wait(); outcome.exitCode != EXIT_FAILURE) {
        throw std::runtime_error("the power was not lost: " + outcome.describe());
    }
}

bool stayedWithin(test::BrokerProcess& broker, double mebibytes) {
    const double peak = peakMemory(broker.process().pid());
    std::cout << "peak memory " << std::lround(peak) << " MiB\n" << std::flush;
    return isSanitized() || peak <= mebibytes;
}

std::int64_t bytesIn(const std::string& folder) {
    std::int64_t total = 0;
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
        total += static_cast<std::int64_t>(file.file_size());
    }
    return total;
}

std::int64_t setting(const char* name, std::int64_t otherwise) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::stoll(text) : otherwise;
}

void sendNumbered(const jms::Session& session, const jms::Destination& destination, std::int64_t first,
                  std::int64_t last, std::int64_t size, jms::DeliveryMode mode, std::int64_t group) {
    const jms::MessageProducer producer = session.createProducer(destination);
    producer.setDeliveryMode(mode);
    for (std::int64_t number = first; number <= last; ++number) {
        const std::string body = bodyOf(number, size);
        jms::BytesMessage message = session.createBytesMessage(body);
        message.setLongProperty("number", number);
        producer.send(message);
        if (group != 0 && session.getTransacted() && ((number - first + 1) % group == 0 || number == last)) {
            session.commit();
        }
    }
    producer.close();
}

void receiveNumbered(const jms::Session& session, const jms::MessageConsumer& consumer, std::int64_t first,
                     std::int64_t last, std::int64_t size) {
    for (std::int64_t number = first; number <= last; ++number) {
        const std::optional<jms::Message> message = consumer.receive(test::patience);
        if (!message || message->getLongProperty("number") != number) {
            throw std::runtime_error("instead of message " + std::to_string(number) + " came " +
                                     (message ? message->getStringProperty("number").value_or("another") : "none"));
        }
        const auto body = message->getBody<std::vector<unsigned char>>();
        if (std::string_view(reinterpret_cast<const char*>(body.data()), body.size()) != bodyOf(number, size)) {
            throw std::runtime_error("message " + std::to_string(number) + " has changed");
        }
        if (session.getTransacted() && (number % 500 == 0 || number == last)) {
            session.commit();
        }
    }
}

Refused refusalOf(const std::function<void()>& action) {
    try {
        action();
        return {};
    } catch (const jms::JMSException& error) {
        return {error.reason(), error.what()};
    }
}

} // namespace orchard::faults
