#pragma once

#include <orchard/jms.hpp>
#include <orchard/jndi.hpp>

#include <cstdint>
#include <memory>
#include <string>

namespace orchard {

/// As in `EmbeddedBroker broker{{.name = "QM2"}}`.
struct BrokerOptions {
    /// The queue manager's.
    std::string name = "QM1";
    /// Kept afterwards. When empty, a temporary folder is used and removed.
    std::string dataFolder{};
    /// On loopback. 0 picks a free one.
    std::uint16_t port = 0;
};

/// A real queue manager inside this process, on threads of its own. Safe from any thread.
/// A host that wants its own QCoreApplication creates it before the first broker.
class ORCHARD_API EmbeddedBroker {
public:
    /// Returns once clients can connect. Throws jms::JMSException.
    EmbeddedBroker();
    explicit EmbeddedBroker(const BrokerOptions& options);
    /// One that offers none of Orchard's extensions, so that clients speak to it as to an IBM queue manager.
    static EmbeddedBroker standard(const BrokerOptions& options = {});
    /// One that was moved from can only be assigned to or destroyed.
    EmbeddedBroker(EmbeddedBroker&&) noexcept;
    EmbeddedBroker& operator=(EmbeddedBroker&&) noexcept;
    /// Stops in order. Connections that are still open see their link end.
    ~EmbeddedBroker();

    std::uint16_t port() const;

    /// Runs an MQSC script and returns its report. Throws jms::JMSException, with the report, if a command fails.
    std::string runMqsc(const std::string& script);

    /// Stops in order and starts again, with the same port and data.
    void restart();

    /// Names this broker's address, and leaves all else at its default.
    jms::ConnectionFactory connectionFactory() const;

    /// Opens a directory with every factory redirected to this broker. All but address, TLS and login is kept.
    jndi::InitialContext directory(const std::string& path) const;

private:
    struct ORCHARD_HIDDEN State;
    ORCHARD_HIDDEN explicit EmbeddedBroker(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

} // namespace orchard
