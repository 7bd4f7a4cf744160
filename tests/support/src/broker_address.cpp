#include "support/broker_address.hpp"

namespace orchard::test {

std::string BrokerAddress::server() const {
    std::string list;
    for (const std::uint16_t port : ports_) {
        list += (list.empty() ? "127.0.0.1(" : ",127.0.0.1(") + std::to_string(port) + ")";
    }
    return list;
}

jms::ConnectionFactory BrokerAddress::connectionFactory() const {
    jms::ConnectionFactory factory;
    if (ports_.size() > 1) {
        factory.setProperty("CONNECTIONNAMELIST", server());
    } else {
        factory.setProperty("HOSTNAME", "127.0.0.1");
        factory.setProperty("PORT", port());
    }
    return factory;
}

Command BrokerAddress::client(Arguments arguments) const {
    arguments.insert(arguments.begin() + 1, {"--server", server()});
    return orchardCommand(arguments);
}

std::string BrokerAddress::runMqsc(std::string_view script) const {
    const Outcome outcome = run(client({"mqsc"}), script);
    if (outcome.exitCode != 0) {
        throw std::runtime_error{"MQSC failed: " + outcome.describe()};
    }
    return outcome.out;
}

} // namespace orchard::test
