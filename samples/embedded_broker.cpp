// A queue manager inside the program, as a test would use one. Run it in this folder; it needs no other broker.
#include <orchard/broker.hpp>

#include <iostream>

namespace jms = orchard::jms;

int main() try {
    orchard::EmbeddedBroker broker;
    broker.runMqsc("DEFINE QLOCAL(ORDERS)");

    // The production directory, with its factories redirected to this broker.
    orchard::jndi::InitialContext directory = broker.directory("directory.json");
    auto factory = directory.lookup<jms::ConnectionFactory>("jms/Prices");
    auto orders = directory.lookup<jms::Queue>("jms/Orders");

    factory.createContext().createProducer().send(orders, "12 apples");
    broker.restart();

    std::optional<std::string> order = factory.createContext().createConsumer(orders).receiveBodyNoWait<std::string>();
    std::cout << "after a restart: " << order.value_or("nothing") << '\n';
} catch (const jms::JMSException& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
