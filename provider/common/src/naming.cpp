#include <common/naming.hpp>

#include <api/catalogue.hpp>
#include <wire/handshake.hpp>

#include <algorithm>

#include <sys/random.h>

namespace orchard::common {

using api::DestinationAccess;
using api::Property;

std::string randomBytes(std::size_t count) {
    std::string bytes(count, '\0');
    if (getentropy(bytes.data(), count) != 0) {
        throw jms::ResourceAllocationException("the system gives no random numbers");
    }
    return bytes;
}

MessageIds::MessageIds() {
    constexpr std::size_t randomIdBytes = 12;
    std::ranges::copy(std::string(wire::orchardProduct) + randomBytes(randomIdBytes), last_.begin());
}

std::string newTemporaryTopic(const api::Settings& factory) {
    const std::string prefix = factory.text(Property::TempTopicPrefix);
    return "TEMP/" + prefix + (prefix.empty() || prefix.ends_with('/') ? "" : "/") +
           wire::toHex(randomBytes(16), false);
}

const api::Settings& settingsFor(Property property, const api::Settings& factory, const jms::Destination& destination) {
    const api::Settings& own = DestinationAccess::data(destination).settings;
    return own.isSet(property) ? own : factory;
}

std::string anchorOf(const api::Settings& factory, const jms::Destination& topic) {
    std::string object = settingsFor(Property::BrokerPubQ, factory, topic).text(Property::BrokerPubQ);
    return object == api::describe(Property::BrokerPubQ).defaultValue ? std::string{} : object;
}

} // namespace orchard::common
