#include "fixture.hpp"

#include <fstream>
#include <system_error>

#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace orchard::test {
namespace {

bool writeTo(const char* path, const std::string& text) {
    return static_cast<bool>(std::ofstream(path) << text << std::flush);
}

bool raiseLoopback() {
    const int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    ifreq request{};
    std::string_view("lo").copy(request.ifr_name, IFNAMSIZ - 1);
    request.ifr_flags = IFF_UP;
    const bool isUp = ioctl(control, SIOCSIFFLAGS, &request) == 0;
    close(control);
    return isUp;
}

/// What `unshare -rn` does. It works only while the process has one thread.
std::string isolate() {
    const std::string user = "0 " + std::to_string(geteuid()) + " 1";
    const std::string group = "0 " + std::to_string(getegid()) + " 1";
    if (unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0 && writeTo("/proc/self/setgroups", "deny") &&
        writeTo("/proc/self/uid_map", user) && writeTo("/proc/self/gid_map", group) && raiseLoopback()) {
        return {};
    }
    return "multicast needs a network namespace of its own, and none can be made: " +
           std::generic_category().message(errno);
}

const std::string obstacle = isolate();

} // namespace

const std::string& whyNotIsolated() {
    return obstacle;
}

Market::Market(const std::string& commInfo, Arguments serveArguments) : BrokerProcess(std::move(serveArguments)) {
    runMqsc("DEFINE COMMINFO(MC) TYPE(MULTICAST) GRPADDR(239.0.0.1) PORT(1430) MONINT(1) " + commInfo +
            "\nDEFINE TOPIC(FRUIT) TOPICSTR('price/fruit') MCAST(ONLY) COMMINFO(MC)"
            "\nDEFINE TOPIC(NUTS) TOPICSTR('price/nuts') MCAST(ENABLED) COMMINFO(MC)"
            "\nDEFINE TOPIC(FISH) TOPICSTR('price/fish') MCAST(DISABLED) COMMINFO(MC)");
}

std::string Market::status(const std::string& topic, const std::string& type, const std::string& field) const {
    const std::string report = run(client({"mqsc"}), "DISPLAY TPSTATUS('" + topic + "') TYPE(" + type + ") ALL").out;
    const std::size_t name = report.find(" " + field + "(");
    if (name == std::string::npos) {
        return {};
    }
    const std::size_t start = name + field.size() + 2;
    return report.substr(start, report.find(')', start) - start);
}

Client::Client(const jms::ConnectionFactory& factory, jms::SessionMode mode)
    : connection{factory.createConnection()}, session{connection.createSession(mode)} {
    connection.start();
}

jms::MessageProducer Client::publisher(const std::string& topic) const {
    jms::MessageProducer producer = session.createProducer(jms::Topic{topic});
    producer.setDeliveryMode(jms::DeliveryMode::NonPersistent);
    return producer;
}

void Client::publish(const std::string& topic, const Texts& bodies) const {
    const jms::MessageProducer producer = publisher(topic);
    for (const std::string& body : bodies) {
        producer.send(jms::TextMessage{body});
    }
}

Texts take(const jms::MessageConsumer& consumer, std::size_t count) {
    Texts bodies;
    while (bodies.size() < count) {
        const std::optional<jms::Message> message = consumer.receive(patience);
        if (!message) {
            break;
        }
        bodies.push_back(message->getBody<std::string>() + (message->getJMSRedelivered() ? "*" : ""));
    }
    return bodies;
}

void shell(const std::string& script) {
    const Outcome outcome = run({{"sh", "-ec", "PATH=$PATH:/usr/sbin:/sbin; " + script}});
    if (outcome.exitCode != 0) {
        throw std::runtime_error(script + ": " + outcome.describe());
    }
}

} // namespace orchard::test
