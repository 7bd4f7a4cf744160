// Input: a text that is tried as a destination, a connection name list, and `NAME=value` for a factory.

#include "fuzz.hpp"

#include <api/catalogue.hpp>
#include <api/settings.hpp>

#include <orchard/jms/destination.hpp>

namespace orchard::fuzz {
namespace {

template <class Kind>
void tryDestination(std::string_view text) {
    Kind destination;
    try {
        destination = Kind(text);
    } catch (const jms::JMSException&) {
        return;
    }
    const std::string uri = destination.toString();
    const Kind again(uri);
    require(again == destination && again.toString() == uri, "a destination reads back from its URI");
}

void tryEndpoints(std::string_view text) try {
    for (const api::Endpoint& endpoint : api::parseEndpoints(text)) {
        require(!endpoint.host.empty() && endpoint.port >= 0 && endpoint.port <= 65535, "an endpoint is usable");
    }
} catch (const jms::JMSException&) {
    return;
}

void tryProperty(std::string_view text) {
    const std::size_t equals = text.find('=');
    api::Settings settings;
    try {
        settings.set(api::requireProperty(text.substr(0, equals), api::ObjectKind::Factory).key,
                     text.substr(equals + 1));
    } catch (const jms::JMSException&) {
        return;
    }
    for (const api::Property property : settings.properties()) {
        const std::string standard = settings.text(property);
        settings.set(property, standard);
        require(settings.text(property) == standard, "a value's standard spelling reads back");
    }
}

} // namespace

void test(std::string_view input) {
    tryDestination<jms::Topic>(input);
    tryDestination<jms::Queue>(input);
    tryEndpoints(input);
    tryProperty(input);
}

} // namespace orchard::fuzz
