#pragma once

#include <orchard/jms/exceptions.hpp>
#include <orchard/jms/types.hpp>

#include <memory>

namespace orchard::api {
class Settings;
struct FactoryAccess;
} // namespace orchard::api

namespace orchard::jms {

class Connection;
class JMSContext;

/// Where and how to connect. A value: copies are cheap and independent. docs/reference/properties.md lists the
/// properties.
class ORCHARD_API ConnectionFactory {
public:
    /// Takes a property's long or short name in any letter case. Throws IllegalArgumentException.
    void setProperty(std::string_view name, const PropertyValue& value);
    /// The value that is set, else the default.
    std::string getProperty(std::string_view name) const;
    bool isPropertySet(std::string_view name) const;
    /// Returns the property to its default.
    void clearProperty(std::string_view name);

    /// These return once the broker has accepted the connection, and throw if it cannot be reached. A user and password
    /// given here replace USERID and PASSWORD. Later changes to the factory do not reach the connection.
    Connection createConnection() const;
    Connection createConnection(const std::string& user, const std::string& password) const;
    JMSContext createContext(SessionMode mode = SessionMode::AutoAcknowledge) const;
    JMSContext createContext(const std::string& user, const std::string& password,
                             SessionMode mode = SessionMode::AutoAcknowledge) const;

private:
    friend struct api::FactoryAccess;

    std::shared_ptr<const api::Settings> settings_;
};

/// One factory serves both domains.
using QueueConnectionFactory = ConnectionFactory;
using TopicConnectionFactory = ConnectionFactory;

} // namespace orchard::jms
