#include <api/catalogue.hpp>
#include <api/destination_data.hpp>
#include <api/text.hpp>
#include <fmt/core.h>

#include <ostream>

namespace orchard::api {

const DestinationData& DestinationAccess::data(const jms::Destination& destination) {
    if (!destination.data_) {
        throw jms::InvalidDestinationException{"the destination names nothing; construct it from a name or URI"};
    }
    return *destination.data_;
}

jms::Destination DestinationAccess::make(DestinationData data) {
    jms::Destination destination;
    destination.data_ = std::make_shared<const DestinationData>(std::move(data));
    return destination;
}

} // namespace orchard::api

namespace orchard::jms {
namespace {

using api::DestinationAccess;
using api::ObjectKind;
using api::Property;

Destination parsed(ObjectKind kind, std::string_view nameOrUri) {
    return DestinationAccess::make(api::parseDestination(kind, nameOrUri));
}

ObjectKind kindOfUri(std::string_view uri) {
    if (api::startsWithIgnoringCase(uri, "topic://")) {
        return ObjectKind::Topic;
    }
    if (api::startsWithIgnoringCase(uri, "queue://")) {
        return ObjectKind::Queue;
    }
    throw InvalidDestinationException{api::quote(uri) +
                                      " is not a destination's URI; write topic://a/b or queue:///Q1"};
}

bool isName(Property key) {
    return key == Property::Queue || key == Property::Topic;
}

void removeTemporary(const Destination& destination) {
    const auto owner = DestinationAccess::data(destination).owner.lock();
    if (!owner) {
        throw IllegalStateException{
            fmt::format("cannot remove {}: only the connection that made it can, while it is open",
                        api::quote(destination.toString()))};
    }
    owner->removeTemporary(destination);
}

} // namespace

Destination::Destination(std::string_view uri) : Destination{parsed(kindOfUri(uri), uri)} {}

bool Destination::isTopic() const noexcept {
    return data_ && data_->kind == ObjectKind::Topic;
}

bool Destination::isQueue() const noexcept {
    return data_ && data_->kind == ObjectKind::Queue;
}

bool Destination::isTemporary() const noexcept {
    return data_ && data_->temporary;
}

void Destination::throwWrongKind() const {
    const api::DestinationData& data = DestinationAccess::data(*this);
    throw InvalidDestinationException{fmt::format("{} is a {}{}; test it with is<T>() before as<T>()",
                                                  api::quote(toString()), data.temporary ? "temporary " : "plain ",
                                                  api::kindName(data.kind))};
}

void Destination::setProperty(std::string_view name, const PropertyValue& value) {
    api::DestinationData data = DestinationAccess::data(*this);
    const Property key = api::requireProperty(name, data.kind).key;
    if (!isName(key)) {
        data.settings.set(key, value.text());
    } else if (data.temporary) {
        throw IllegalArgumentException{"a temporary destination cannot be renamed"};
    } else {
        api::DestinationData renamed = api::parseDestination(data.kind, value.text());
        data.name = std::move(renamed.name);
        for (const Property inUri : renamed.settings.properties()) {
            data.settings.set(inUri, renamed.settings.text(inUri));
        }
    }
    *this = DestinationAccess::make(std::move(data));
}

std::string Destination::getProperty(std::string_view name) const {
    const api::DestinationData& data = DestinationAccess::data(*this);
    const Property key = api::requireProperty(name, data.kind).key;
    return isName(key) ? data.name : data.settings.text(key);
}

bool Destination::isPropertySet(std::string_view name) const {
    const api::DestinationData& data = DestinationAccess::data(*this);
    const Property key = api::requireProperty(name, data.kind).key;
    return isName(key) || data.settings.isSet(key);
}

void Destination::clearProperty(std::string_view name) {
    api::DestinationData data = DestinationAccess::data(*this);
    const Property key = api::requireProperty(name, data.kind).key;
    if (isName(key)) {
        throw IllegalArgumentException{
            fmt::format("the name of {} can be changed, but not cleared", api::quote(toString()))};
    }
    data.settings.clear(key);
    *this = DestinationAccess::make(std::move(data));
}

std::string Destination::toString() const {
    return data_ ? api::formatUri(*data_) : std::string{};
}

bool Destination::operator==(const Destination& other) const noexcept {
    if (data_ == other.data_ || !data_ || !other.data_) {
        return data_ == other.data_;
    }
    return data_->kind == other.data_->kind && data_->name == other.data_->name &&
           data_->settings.text(Property::QManager) == other.data_->settings.text(Property::QManager);
}

Topic::Topic(std::string_view nameOrUri) : Destination{parsed(ObjectKind::Topic, nameOrUri)} {}

std::string Topic::getTopicName() const {
    return DestinationAccess::data(*this).name;
}

Queue::Queue(std::string_view nameOrUri) : Destination{parsed(ObjectKind::Queue, nameOrUri)} {}

std::string Queue::getQueueName() const {
    return DestinationAccess::data(*this).name;
}

void TemporaryTopic::remove() const {
    removeTemporary(*this);
}

void TemporaryQueue::remove() const {
    removeTemporary(*this);
}

std::ostream& operator<<(std::ostream& out, const Destination& destination) {
    return out << destination.toString();
}

} // namespace orchard::jms
