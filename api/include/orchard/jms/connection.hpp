#pragma once

#include <orchard/jms/observation.hpp>
#include <orchard/jms/session.hpp>

namespace orchard::api {
struct ConnectionHandle;
} // namespace orchard::api

namespace orchard::jms {

/// The version of JMS that is followed, and the provider behind a connection.
class ORCHARD_API ConnectionMetaData {
public:
    explicit ConnectionMetaData(std::string providerName) : providerName_{std::move(providerName)} {}

    std::string getJMSVersion() const { return "3.1"; }
    int getJMSMajorVersion() const noexcept { return 3; }
    int getJMSMinorVersion() const noexcept { return 1; }
    std::string getJMSProviderName() const { return providerName_; }
    std::string getProviderVersion() const;
    int getProviderMajorVersion() const;
    int getProviderMinorVersion() const;
    std::vector<std::string> getJMSXPropertyNames() const;

private:
    std::string providerName_;
};

/// A link to a broker, safe from any thread. A shared handle: the last copy closes it, and its sessions count
/// as copies.
class ORCHARD_API Connection {
public:
    /// Closed from the start.
    Connection() = default;

    Session createSession(SessionMode mode = SessionMode::AutoAcknowledge) const;
    /// A transacted session ignores `mode`.
    Session createSession(bool transacted, SessionMode mode) const;

    /// A new connection is stopped: it can send, but its consumers get nothing.
    void start() const;
    /// Waits for running listeners. Throws IllegalStateException if called by one of them.
    void stop() const;

    std::optional<std::string> getClientID() const;
    /// Only as the first action, and only if the factory has no CLIENTID.
    void setClientID(std::string_view clientId) const;
    ConnectionMetaData getMetaData() const;

    /// These two run one at a time, on a thread of the connection. `nullptr` removes one.
    void setExceptionListener(ExceptionListener listener) const&;
    void setExceptionListener(ExceptionListener listener) const&& = delete;
    ExceptionListener getExceptionListener() const;
    void setConnectionListener(ConnectionListener listener) const&;
    void setConnectionListener(ConnectionListener listener) const&& = delete;

    /// It still answers after close().
    ConnectionCounters getCounters() const;
    /// Replaces both hooks. Calls that have begun keep the ones that they had.
    void setHooks(Hooks hooks) const;

    /// Closes the sessions and removes the temporary destinations. Wakes blocked calls and waits for running
    /// callbacks, unless called from one. Throws, once all is closed, if a send failed that nobody was told of.
    void close() const;
    bool isClosed() const noexcept;

private:
    friend struct api::HandleAccess;

    std::shared_ptr<api::ConnectionHandle> handle_;
};

} // namespace orchard::jms
