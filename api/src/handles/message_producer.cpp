#include "handles/handles.hpp"

namespace orchard::jms {
namespace {

using api::SendSettings;
using std::chrono::milliseconds;

/// The arguments of one send that override the producer's settings.
struct Overrides {
    DeliveryMode mode;
    int priority;
    milliseconds timeToLive;
};

api::ProducerCore& coreOf(const MessageProducer& producer) {
    return *api::HandleAccess::handle(producer)->core;
}

void sendThrough(const MessageProducer& producer, const Destination* destination, OutgoingMessage& message,
                 std::optional<Overrides> overrides, const CompletionListener* listener) {
    api::ProducerCore& core = coreOf(producer);
    api::SessionLock lock = core.enter();
    SendSettings settings = core.defaults(lock);
    if (overrides) {
        settings.mode = overrides->mode;
        settings.priority = overrides->priority;
        settings.timeToLive = overrides->timeToLive;
    }
    core.send(lock, destination, message.get(), settings, listener);
}

template <class T>
T get(const MessageProducer& producer, T SendSettings::* setting) {
    api::ProducerCore& core = coreOf(producer);
    const api::SessionLock lock = core.enter();
    return core.defaults(lock).*setting;
}

template <class T>
void set(const MessageProducer& producer, T SendSettings::* setting, const T& value) {
    api::ProducerCore& core = coreOf(producer);
    const api::SessionLock lock = core.enter();
    SendSettings changed = core.defaults(lock);
    changed.*setting = value;
    changed.validate();
    core.defaults(lock) = changed;
}

} // namespace

void MessageProducer::send(OutgoingMessage message) const {
    sendThrough(*this, nullptr, message, std::nullopt, nullptr);
}

void MessageProducer::send(OutgoingMessage message, DeliveryMode mode, int priority, milliseconds timeToLive) const {
    sendThrough(*this, nullptr, message, Overrides{mode, priority, timeToLive}, nullptr);
}

void MessageProducer::send(const Destination& destination, OutgoingMessage message) const {
    sendThrough(*this, &destination, message, std::nullopt, nullptr);
}

void MessageProducer::send(const Destination& destination, OutgoingMessage message, DeliveryMode mode, int priority,
                           milliseconds timeToLive) const {
    sendThrough(*this, &destination, message, Overrides{mode, priority, timeToLive}, nullptr);
}

void MessageProducer::send(OutgoingMessage message, CompletionListener listener) const {
    sendThrough(*this, nullptr, message, std::nullopt, &listener);
}

void MessageProducer::send(OutgoingMessage message, DeliveryMode mode, int priority, milliseconds timeToLive,
                           CompletionListener listener) const {
    sendThrough(*this, nullptr, message, Overrides{mode, priority, timeToLive}, &listener);
}

void MessageProducer::send(const Destination& destination, OutgoingMessage message, CompletionListener listener) const {
    sendThrough(*this, &destination, message, std::nullopt, &listener);
}

void MessageProducer::send(const Destination& destination, OutgoingMessage message, DeliveryMode mode, int priority,
                           milliseconds timeToLive, CompletionListener listener) const {
    sendThrough(*this, &destination, message, Overrides{mode, priority, timeToLive}, &listener);
}

std::optional<Destination> MessageProducer::getDestination() const {
    const api::SessionLock lock = coreOf(*this).enter();
    return coreOf(*this).destination();
}

DeliveryMode MessageProducer::getDeliveryMode() const {
    return get(*this, &SendSettings::mode);
}

void MessageProducer::setDeliveryMode(DeliveryMode mode) const {
    set(*this, &SendSettings::mode, mode);
}

int MessageProducer::getPriority() const {
    return get(*this, &SendSettings::priority);
}

void MessageProducer::setPriority(int priority) const {
    set(*this, &SendSettings::priority, priority);
}

milliseconds MessageProducer::getTimeToLive() const {
    return get(*this, &SendSettings::timeToLive);
}

void MessageProducer::setTimeToLive(milliseconds timeToLive) const {
    set(*this, &SendSettings::timeToLive, timeToLive);
}

milliseconds MessageProducer::getDeliveryDelay() const {
    return get(*this, &SendSettings::delay);
}

void MessageProducer::setDeliveryDelay(milliseconds delay) const {
    set(*this, &SendSettings::delay, delay);
}

bool MessageProducer::getDisableMessageID() const {
    return get(*this, &SendSettings::disableMessageId);
}

void MessageProducer::setDisableMessageID(bool disable) const {
    set(*this, &SendSettings::disableMessageId, disable);
}

bool MessageProducer::getDisableMessageTimestamp() const {
    return get(*this, &SendSettings::disableTimestamp);
}

void MessageProducer::setDisableMessageTimestamp(bool disable) const {
    set(*this, &SendSettings::disableTimestamp, disable);
}

PublishOptions MessageProducer::getPublishOptions() const {
    return get(*this, &SendSettings::publish);
}

void MessageProducer::setPublishOptions(const PublishOptions& options) const {
    set(*this, &SendSettings::publish, options);
}

void MessageProducer::close() const {
    api::closeHandle(handle_);
}

bool MessageProducer::isClosed() const noexcept {
    return api::isClosedHandle(handle_);
}

} // namespace orchard::jms
