#include "client_commands.hpp"
#include "exit.hpp"
#include "stop_signal.hpp"
#include "streams.hpp"
#include "json/json.hpp"

#include <orchard/jms.hpp>

#include <fmt/core.h>

#include <iostream>

namespace orchard::cli {
namespace {

constexpr const char* defaultClientId = "orchard";

/// Empty for a plain consumer.
std::optional<jms::SubscriptionOptions> namedSubscription(const ReceiveOptions& options,
                                                          const jms::Destination& destination) {
    const bool durable = !options.durable.empty();
    const bool shared = !options.shared.empty();
    if (!durable && !shared) {
        return std::nullopt;
    }
    if (!destination.is<jms::Topic>()) {
        throw UsageError{"--durable and --shared need a topic, and " + destination.toString() + " is a queue"};
    }
    if (durable && shared && options.durable != options.shared) {
        throw UsageError{"a shared durable subscription has one name: give it to both --durable and --shared"};
    }
    return jms::SubscriptionOptions{
        .name = durable ? options.durable : options.shared,
        .durable = durable,
        .shared = shared,
        .selector = options.selector,
        .queue = options.queue.empty() ? std::nullopt : std::optional{options.connection.queue(options.queue)}};
}

/// Empty when the wait runs out or a signal has closed the consumer.
std::optional<jms::Message> next(const jms::MessageConsumer& consumer, const std::optional<Seconds>& wait,
                                 const StopSignal& stop) {
    try {
        return stop.requested() ? std::nullopt : wait ? consumer.receive(*wait) : consumer.receive();
    } catch (const jms::IllegalStateException&) {
        if (!stop.requested()) {
            throw;
        }
        return std::nullopt;
    }
}

void acknowledge(const jms::Message& message) try {
    message.acknowledge();
} catch (const jms::TransactionRolledBackException&) {
    // The connection was restored meanwhile, so the message comes again, marked as redelivered.
}

} // namespace

void receive(const ReceiveOptions& options) {
    receiveAs(options, [&options](const jms::Message& message) {
        return (options.json ? messageToJson(message) : plainBody(message)) + (options.raw ? "" : "\n");
    });
}

void receiveAs(const ReceiveOptions& options, const std::function<std::string(const jms::Message&)>& print) {
    const jms::Destination destination = options.connection.destination(options.destination);
    const auto subscription = namedSubscription(options, destination);
    jms::ConnectionFactory factory = options.connection.factory();
    if (subscription && !subscription->shared && factory.getProperty("CLIENTID").empty()) {
        factory.setProperty("CLIENTID", defaultClientId);
    }
    if (options.replace) {
        factory.setProperty("SUBCHANGE", "REPLACE");
    }
    const jms::Connection connection = factory.createConnection();
    connection.setConnectionListener([](jms::ConnectionEvent event) {
        if (event == jms::ConnectionEvent::Restored) {
            std::cerr << "reconnected\n";
        }
    });
    const jms::Session session = connection.createSession(jms::SessionMode::ClientAcknowledge);
    const jms::MessageConsumer consumer = subscription ? session.subscribe(destination.as<jms::Topic>(), *subscription)
                                                       : session.createConsumer(destination, options.selector);
    const StopSignal stop{[&consumer] { consumer.close(); }};
    connection.start();
    std::cerr << "listening\n";

    std::int64_t received = 0;
    // A message that is taken for a reader who has left would count as a failed delivery.
    for (; received != options.count && !hasReaderLeft(); ++received) {
        const std::optional<jms::Message> message = next(consumer, options.wait, stop);
        if (!message) {
            break;
        }
        writeOut(print(*message));
        awaitReader(); // What is left in a pipe is lost with its reader.
        acknowledge(*message);
    }
    connection.close();
    if (options.count && received < *options.count) {
        throw Exit{exitShortOfCount, fmt::format("received {} of {} messages", received, *options.count)};
    }
}

} // namespace orchard::cli
