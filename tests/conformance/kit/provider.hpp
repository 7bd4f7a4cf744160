#pragma once

#include <orchard/jms.hpp>

namespace kit {

namespace jms = orchard::jms;

/// All that the conformance tests know of the provider beyond the public API: a running broker, and how to set it up.
/// That is an embedded queue manager, or the Artemis that tests/artemis/run.sh has started. With
/// ORCHARD_TEST_POSTGRES set, it is `orchard serve` on a new database.
class Provider {
public:
    Provider();
    ~Provider();

    static bool isArtemis();
    /// The queue manager is in standard mode, because ORCHARD_TEST_STANDARD is set.
    static bool isStandard();

    /// Its connections do not reconnect.
    jms::ConnectionFactory factory() const;
    jms::ConnectionFactory factoryWithClientId(const std::string& clientId) const;
    /// On loopback.
    std::uint16_t port() const;

    /// Each call gives a new, empty one.
    jms::Queue queue();
    jms::Topic topic();
    /// Refuses every message for lack of room.
    jms::Queue fullQueue();
    /// Takes a send in a transaction, but then makes its commit fail.
    jms::Queue queueThatFailsAtCommit();
    jms::Queue missingQueue() const;

    /// From now on a connection needs this user and password. False if the broker cannot check them.
    bool requireLogin(const std::string& user, const std::string& password);

    /// Breaks every connection. What is durable stays.
    void restart();

    class Broker;

private:
    std::string newName(const std::string& prefix);

    std::unique_ptr<Broker> broker_;
    int made_ = 0;
};

} // namespace kit
