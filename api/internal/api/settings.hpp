#pragma once

#include <api/property.hpp>
#include <orchard/jms/connection_factory.hpp>

#include <functional>
#include <optional>

namespace orchard::api {

/// One `host(port)` of a connection name list.
struct Endpoint {
    std::string host;
    int port = 0;

    bool operator==(const Endpoint&) const = default;
};

/// Reads `host(port),host:port,host`; the port defaults to 1414. Throws IllegalArgumentException.
std::vector<Endpoint> parseEndpoints(std::string_view list);

/// The properties of one factory or destination. Every value has been checked against the catalogue.
///
/// Reading looks a value up and may parse it, so do it when an object is opened, not for each message.
/// A factory's value that comes from a file, and a password, is fetched anew by each read, which can therefore
/// throw JMSException: read such values at each connect and do not keep them.
class Settings {
public:
    /// Where a directory found a value.
    struct Origin {
        /// As written, if it holds a `${...}`.
        std::string expression;
        /// Fetches the present value in its standard spelling, if the value can change.
        std::function<std::string()> reload;
    };

    bool isSet(Property property) const noexcept;
    /// The value in its standard spelling, else the default, else empty. A directory's file names are absolute.
    std::string text(Property property) const;
    /// A number, or the code of a word such as APP.
    std::int64_t number(Property property) const;
    /// For a YES/NO or ENABLED/DISABLED property.
    bool flag(Property property) const { return number(property) != 0; }
    template <class Enum>
    Enum choice(Property property) const {
        return static_cast<Enum>(number(property));
    }
    /// For a list, such as COMPMSG.
    std::vector<std::string> words(Property property) const;
    /// CONNECTIONNAMELIST if it is set, else HOSTNAME and PORT.
    std::vector<Endpoint> endpoints() const;

    /// Throws IllegalArgumentException for a value that the property does not take or that is refused.
    void set(Property property, std::string_view value, Origin origin = {});
    void clear(Property property);
    /// The properties that are set, in the order of their keys.
    std::vector<Property> properties() const;
    const Origin* origin(Property property) const noexcept;

private:
    struct Entry {
        Property property;
        std::string value;
        Origin origin;
    };
    const Entry* find(Property property) const noexcept;

    std::vector<Entry> entries_;
};

/// Gives the library access to a factory's private data.
struct FactoryAccess {
    static const Settings& settings(const jms::ConnectionFactory& factory) noexcept;
    static jms::ConnectionFactory make(Settings settings);
};

} // namespace orchard::api
