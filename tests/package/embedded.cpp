#include <orchard/broker.hpp>

#include <iostream>

int main() {
    orchard::EmbeddedBroker broker;
    broker.runMqsc("DEFINE QLOCAL(Q1)");
    const orchard::jms::Queue queue{"Q1"};
    const orchard::jms::JMSContext context = broker.connectionFactory().createContext();
    context.createProducer().send(queue, "1.25");
    std::cout << context.createConsumer(queue).receiveBodyNoWait<std::string>().value_or("nothing") << '\n';
}
