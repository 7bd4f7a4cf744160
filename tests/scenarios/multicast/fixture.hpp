#pragma once

#include "../client/fixture.hpp"

#include <support/broker_process.hpp>
#include <support/checks.hpp>

#include <functional>

namespace orchard::test {

/// A program that links this moves into a network namespace of its own before main(). This is empty if that worked.
const std::string& whyNotIsolated();

/// For initTestCase(): multicast must never reach the machine's own network.
#define SKIP_UNLESS_ISOLATED()                                                                                         \
    if (!orchard::test::whyNotIsolated().empty()) {                                                                    \
        QSKIP(orchard::test::whyNotIsolated().c_str());                                                                \
    }

/// A queue manager with the COMMINFO object MC, and the topics price/fruit (ONLY), price/nuts (ENABLED) and price/fish.
class Market : public BrokerProcess {
public:
    explicit Market(const std::string& commInfo = {}, Arguments serveArguments = {});

    /// The value of a field in DISPLAY TPSTATUS, of the first row that has it. Empty if none has.
    std::string status(const std::string& topic, const std::string& type, const std::string& field) const;
    [[nodiscard]] bool shows(const std::string& topic, const std::string& type, const std::string& field,
                             const std::string& value) const {
        return waitUntil([&] { return status(topic, type, field) == value; });
    }
};

/// A started connection with one session.
struct Client {
    explicit Client(const jms::ConnectionFactory& factory, jms::SessionMode mode = jms::SessionMode::AutoAcknowledge);

    jms::MessageConsumer subscribe(const std::string& topic, const jms::SubscriptionOptions& options = {}) const {
        return session.subscribe(jms::Topic{topic}, options);
    }
    /// For non-persistent messages.
    jms::MessageProducer publisher(const std::string& topic) const;
    void publish(const std::string& topic, const Texts& bodies) const;

    jms::Connection connection;
    jms::Session session;
};

/// Fewer if time runs out.
Texts take(const jms::MessageConsumer& consumer, std::size_t count);
/// Throws unless it succeeds.
void shell(const std::string& script);

} // namespace orchard::test
