#include <api/catalogue.hpp>
#include <api/settings.hpp>

namespace orchard::api {

const Settings& FactoryAccess::settings(const jms::ConnectionFactory& factory) noexcept {
    static const auto* const defaults = new Settings;
    return factory.settings_ ? *factory.settings_ : *defaults;
}

jms::ConnectionFactory FactoryAccess::make(Settings settings) {
    jms::ConnectionFactory factory;
    factory.settings_ = std::make_shared<const Settings>(std::move(settings));
    return factory;
}

} // namespace orchard::api

namespace orchard::jms {
namespace {

using api::FactoryAccess;

api::Property keyOf(std::string_view name) {
    return api::requireProperty(name, api::ObjectKind::Factory).key;
}

} // namespace

void ConnectionFactory::setProperty(std::string_view name, const PropertyValue& value) {
    api::Settings settings = FactoryAccess::settings(*this);
    settings.set(keyOf(name), value.text());
    *this = FactoryAccess::make(std::move(settings));
}

void ConnectionFactory::clearProperty(std::string_view name) {
    api::Settings settings = FactoryAccess::settings(*this);
    settings.clear(keyOf(name));
    *this = FactoryAccess::make(std::move(settings));
}

std::string ConnectionFactory::getProperty(std::string_view name) const {
    return FactoryAccess::settings(*this).text(keyOf(name));
}

bool ConnectionFactory::isPropertySet(std::string_view name) const {
    return FactoryAccess::settings(*this).isSet(keyOf(name));
}

} // namespace orchard::jms
