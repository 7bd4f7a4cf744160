#include <api/conversions.hpp>
#include <api/message_data.hpp>
#include <api/text.hpp>
#include <fmt/core.h>
#include <orchard/jms/foreign_property.hpp>

#include <algorithm>

namespace orchard::api {

const jms::Value* MessageData::findProperty(std::string_view name) const noexcept {
    const auto findIn = [&](const std::vector<NamedValue>& list) {
        const auto found = std::ranges::find(list, name, &NamedValue::name);
        return found == list.end() ? nullptr : &found->value;
    };
    const jms::Value* own = findIn(properties);
    return own != nullptr || !providerProperties ? own : findIn(*providerProperties);
}

void MessageData::setProperty(std::string_view name, jms::Value value) {
    if (const auto found = std::ranges::find(properties, name, &NamedValue::name); found != properties.end()) {
        found->value = std::move(value);
    } else {
        properties.reserve(4); // spares the usual few from growing it three times
        properties.push_back({std::string{name}, std::move(value)});
    }
}

} // namespace orchard::api

namespace orchard::jms {
namespace {

using api::MessageAccess;

constexpr std::string_view deliveryCountName = "JMSXDeliveryCount";

} // namespace

void Message::clearProperties() {
    api::MessageData& data = MessageAccess::edit(*this);
    data.properties.clear();
    data.providerProperties.reset();
    data.deliveryCount = 0;
    state_.propertiesReadOnly = false;
}

bool Message::propertyExists(std::string_view name) const {
    const api::MessageData& data = MessageAccess::data(*this);
    return data.findProperty(name) != nullptr || (data.deliveryCount > 0 && name == deliveryCountName);
}

std::vector<std::string> Message::getPropertyNames() const {
    const api::MessageData& data = MessageAccess::data(*this);
    std::vector<std::string> names;
    names.reserve(data.properties.size() + 1);
    for (const api::NamedValue& property : data.properties) {
        names.push_back(property.name);
    }
    if (data.providerProperties) {
        for (const api::NamedValue& property : *data.providerProperties) {
            names.push_back(property.name);
        }
    }
    if (data.deliveryCount > 0 && data.findProperty(deliveryCountName) == nullptr) {
        names.emplace_back(deliveryCountName);
    }
    return names;
}

Value Message::getObjectProperty(std::string_view name) const {
    const api::MessageData& data = MessageAccess::data(*this);
    if (data.deliveryCount > 0 && name == deliveryCountName) {
        return data.deliveryCount;
    }
    const Value* value = data.findProperty(name);
    return value != nullptr ? *value : Value{};
}

void Message::setObjectProperty(std::string_view name, Value value) {
    api::checkMessageProperty(name, value);
    if (state_.propertiesReadOnly) {
        throw MessageNotWriteableException{fmt::format(
            "cannot set {}: the properties of a received message are read-only; call clearProperties() first",
            api::quote(name))};
    }
    MessageAccess::edit(*this).setProperty(name, std::move(value));
}

void setForeignProperty(Message& message, std::string_view name, Value value) {
    if (name.empty() || api::findInvalidUtf8(name) != std::string_view::npos) {
        throw IllegalArgumentException{api::quote(name) + " cannot name a property: give some text in UTF-8"};
    }
    MessageAccess::edit(message).setProperty(name, std::move(value));
}

std::optional<std::string> Message::getStringProperty(std::string_view name) const {
    return api::valueAsString(getObjectProperty(name), name);
}

void Message::setStringProperty(std::string_view name, std::optional<std::string_view> value) {
    setObjectProperty(name, api::stringValue(value));
}

bool Message::getBooleanProperty(std::string_view name) const {
    return api::valueAs<bool>(getObjectProperty(name), name);
}

void Message::setBooleanProperty(std::string_view name, bool value) {
    setObjectProperty(name, value);
}

std::int8_t Message::getByteProperty(std::string_view name) const {
    return api::valueAs<std::int8_t>(getObjectProperty(name), name);
}

void Message::setByteProperty(std::string_view name, std::int8_t value) {
    setObjectProperty(name, value);
}

std::int16_t Message::getShortProperty(std::string_view name) const {
    return api::valueAs<std::int16_t>(getObjectProperty(name), name);
}

void Message::setShortProperty(std::string_view name, std::int16_t value) {
    setObjectProperty(name, value);
}

std::int32_t Message::getIntProperty(std::string_view name) const {
    return api::valueAs<std::int32_t>(getObjectProperty(name), name);
}

void Message::setIntProperty(std::string_view name, std::int32_t value) {
    setObjectProperty(name, value);
}

std::int64_t Message::getLongProperty(std::string_view name) const {
    return api::valueAs<std::int64_t>(getObjectProperty(name), name);
}

void Message::setLongProperty(std::string_view name, std::int64_t value) {
    setObjectProperty(name, value);
}

float Message::getFloatProperty(std::string_view name) const {
    return api::valueAs<float>(getObjectProperty(name), name);
}

void Message::setFloatProperty(std::string_view name, float value) {
    setObjectProperty(name, value);
}

double Message::getDoubleProperty(std::string_view name) const {
    return api::valueAs<double>(getObjectProperty(name), name);
}

void Message::setDoubleProperty(std::string_view name, double value) {
    setObjectProperty(name, value);
}

} // namespace orchard::jms
