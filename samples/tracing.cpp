// Hooks carry a W3C traceparent from each order to the quote that its handler publishes. Run it in this folder; Enter
// stops it. With OpenTelemetry, its propagator and spans take the place of Span.
#include <orchard/jms.hpp>
#include <orchard/jndi.hpp>

#include <iostream>
#include <random>
#include <regex>

namespace jms = orchard::jms;

namespace {

std::string randomHex(std::size_t digits) {
    std::random_device random;
    std::string text;
    while (text.size() < digits) {
        text += "0123456789abcdef"[random() % 16];
    }
    return text;
}

/// The thread's current piece of work, for as long as it lives.
class Span {
public:
    /// Begins a new trace unless the parent is well formed.
    Span(std::string_view name, const std::string& parent) : outer_{std::exchange(current, this)} {
        static const std::regex form{"00-([0-9a-f]{32})-[0-9a-f]{16}-([0-9a-f]{2})"};
        std::smatch parts;
        const bool hasParent = parent.size() == 55 && std::regex_match(parent, parts, form);
        traceparent = "00-" + (hasParent ? parts.str(1) : randomHex(32)) + '-' + randomHex(16) + '-' +
                      (hasParent ? parts.str(2) : "01");
        std::cout << name << ' ' << traceparent << std::endl;
    }
    Span(const Span&) = delete;
    ~Span() { current = outer_; }

    static inline thread_local const Span* current = nullptr;
    std::string traceparent;

private:
    const Span* outer_;
};

void traceSend(jms::Message& message, const jms::Destination&, const jms::Proceed& proceed) {
    const Span span{"send", Span::current != nullptr ? Span::current->traceparent : ""};
    message.setStringProperty("traceparent", span.traceparent);
    proceed();
}

void traceHandling(jms::Message& message, const jms::Proceed& proceed) {
    const Span span{"handle", message.getStringProperty("traceparent").value_or("")};
    proceed();
}

} // namespace

int main() try {
    orchard::jndi::InitialContext directory{"directory.json"};
    jms::Connection connection = directory.lookup<jms::ConnectionFactory>("jms/Prices").createConnection();
    connection.setHooks({.aroundSend = traceSend, .aroundHandling = traceHandling});

    // The rest knows nothing of tracing.
    jms::Session session = connection.createSession();
    jms::MessageProducer quotes = session.createProducer(directory.lookup<jms::Topic>("jms/Quotes"));
    jms::MessageConsumer orders = session.createConsumer(directory.lookup<jms::Queue>("jms/Orders"));
    orders.setMessageListener(
        [&](const jms::Message& order) { quotes.send(jms::TextMessage{order.getBody<std::string>() + " cost 1.25"}); });
    connection.start();
    std::cerr << "listening; press Enter to stop\n";
    std::cin.get();

    connection.close();
    const jms::ConnectionCounters counters = connection.getCounters();
    std::cout << counters.received << " received, " << counters.sent << " sent\n";
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
