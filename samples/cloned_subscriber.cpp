// One clone of a durable subscriber. Run several in this folder: each price goes to one of them, and what a clone
// has not acknowledged when it dies goes to the others. The factory's CLIENTID and CLONESUP make them clones.
#include <orchard/jms.hpp>
#include <orchard/jndi.hpp>

#include <iostream>

namespace jms = orchard::jms;

int main() try {
    orchard::jndi::InitialContext directory{"directory.json"};
    jms::Connection connection = directory.lookup<jms::ConnectionFactory>("jms/Prices").createConnection();
    jms::Session session = connection.createSession(jms::SessionMode::ClientAcknowledge);
    jms::MessageConsumer clone = session.createDurableSubscriber(directory.lookup<jms::Topic>("jms/Apples"), "audit");
    connection.start();
    std::cerr << "listening\n";

    while (std::optional<jms::Message> price = clone.receive()) {
        const auto text = price->getBody<std::string>();
        if (text.empty() || text.find_first_not_of("0123456789.") != std::string::npos) {
            std::cerr << "not a price: " << text << '\n';
            session
                .recover(); // It comes again, after a growing delay, until the subscription's BOTHRESH sets it aside.
            continue;
        }
        std::cout << text << (price->getJMSRedelivered() ? " redelivered" : "") << std::endl;
        try {
            price->acknowledge(); // Only after the work is done.
        } catch (const jms::JMSException& error) {
            // A reconnection cut it off, so the price may come again. If the connection has failed, receive() throws.
            std::cerr << error.what() << '\n';
        }
    }
} catch (const jms::JMSException& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
