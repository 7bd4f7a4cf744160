#include <api/conversions.hpp>
#include <api/message_data.hpp>

namespace orchard::jms {
namespace {

using api::MessageAccess;

const auto& entriesOf(const MapMessage& message) {
    return MessageAccess::readableBody(message, BodyType::Map).map;
}

const Value& entry(const MapMessage& message, std::string_view name) {
    static const auto* const null = new Value;
    const auto found = entriesOf(message).find(name);
    return found == entriesOf(message).end() ? *null : found->second;
}

} // namespace

MapMessage::MapMessage(const ValueMap& entries) : MapMessage{} {
    for (const auto& [name, value] : entries) {
        setObject(name, value);
    }
}

bool MapMessage::itemExists(std::string_view name) const {
    return entriesOf(*this).contains(name);
}

std::vector<std::string> MapMessage::getMapNames() const {
    std::vector<std::string> names;
    for (const auto& [name, value] : entriesOf(*this)) {
        names.push_back(name);
    }
    return names;
}

Value MapMessage::getObject(std::string_view name) const {
    return entry(*this, name);
}

void MapMessage::setObject(std::string_view name, Value value) {
    if (name.empty()) {
        throw IllegalArgumentException{"a map entry needs a name that is not empty"};
    }
    MessageAccess::writableBody(*this, bodyType).map.insert_or_assign(std::string{name}, std::move(value));
}

std::optional<std::string> MapMessage::getString(std::string_view name) const {
    return api::valueAsString(entry(*this, name), name);
}

void MapMessage::setString(std::string_view name, std::optional<std::string_view> value) {
    setObject(name, api::stringValue(value));
}

std::optional<Bytes> MapMessage::getBytes(std::string_view name) const {
    const Bytes* bytes = api::valueAsBytes(entry(*this, name), name);
    return bytes != nullptr ? std::optional{*bytes} : std::nullopt;
}

void MapMessage::setBytes(std::string_view name, ByteView bytes) {
    setObject(name, api::toBytes(bytes.chars()));
}

void MapMessage::setBytes(std::string_view name, ByteView bytes, std::int64_t offset, std::int64_t length) {
    setBytes(name, api::slice(bytes.chars(), offset, length));
}

bool MapMessage::getBoolean(std::string_view name) const {
    return api::valueAs<bool>(entry(*this, name), name);
}

void MapMessage::setBoolean(std::string_view name, bool value) {
    setObject(name, value);
}

std::int8_t MapMessage::getByte(std::string_view name) const {
    return api::valueAs<std::int8_t>(entry(*this, name), name);
}

void MapMessage::setByte(std::string_view name, std::int8_t value) {
    setObject(name, value);
}

std::int16_t MapMessage::getShort(std::string_view name) const {
    return api::valueAs<std::int16_t>(entry(*this, name), name);
}

void MapMessage::setShort(std::string_view name, std::int16_t value) {
    setObject(name, value);
}

char16_t MapMessage::getChar(std::string_view name) const {
    return api::valueAs<char16_t>(entry(*this, name), name);
}

void MapMessage::setChar(std::string_view name, char16_t value) {
    setObject(name, value);
}

std::int32_t MapMessage::getInt(std::string_view name) const {
    return api::valueAs<std::int32_t>(entry(*this, name), name);
}

void MapMessage::setInt(std::string_view name, std::int32_t value) {
    setObject(name, value);
}

std::int64_t MapMessage::getLong(std::string_view name) const {
    return api::valueAs<std::int64_t>(entry(*this, name), name);
}

void MapMessage::setLong(std::string_view name, std::int64_t value) {
    setObject(name, value);
}

float MapMessage::getFloat(std::string_view name) const {
    return api::valueAs<float>(entry(*this, name), name);
}

void MapMessage::setFloat(std::string_view name, float value) {
    setObject(name, value);
}

double MapMessage::getDouble(std::string_view name) const {
    return api::valueAs<double>(entry(*this, name), name);
}

void MapMessage::setDouble(std::string_view name, double value) {
    setObject(name, value);
}

} // namespace orchard::jms
