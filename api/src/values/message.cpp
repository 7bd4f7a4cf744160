#include <api/message_data.hpp>

#include <atomic>
#include <fmt/core.h>

namespace orchard::api {

/// Counted by hand, because std::shared_ptr::use_count() does not order a writer after other threads' last reads.
struct SharedMessage {
    MessageData data;
    std::atomic<int> holders{1};
};

namespace {

void release(SharedMessage* shared) noexcept {
    // Most messages have one holder, who needs no atomic change.
    if (shared != nullptr && (shared->holders.load(std::memory_order_acquire) == 1 ||
                              shared->holders.fetch_sub(1, std::memory_order_acq_rel) == 1)) {
        delete shared;
    }
}

bool isSequential(jms::BodyType type) noexcept {
    return type == jms::BodyType::Bytes || type == jms::BodyType::Stream;
}

std::string className(jms::BodyType type) {
    static constexpr std::array names{"Message without a body", "TextMessage",  "BytesMessage", "MapMessage",
                                      "StreamMessage",          "ObjectMessage"};
    return std::string{type == jms::BodyType::Object ? "an " : "a "} + names.at(static_cast<std::size_t>(type));
}

} // namespace

const MessageData& MessageAccess::data(const jms::Message& message) noexcept {
    if (message.shared_ != nullptr) {
        return message.shared_->data;
    }
    static const auto* const empty = new MessageData;
    return *empty;
}

MessageData& MessageAccess::edit(jms::Message& message) {
    if (message.shared_ == nullptr) {
        message.shared_ = new SharedMessage;
    } else if (message.shared_->holders.load(std::memory_order_acquire) != 1) {
        release(std::exchange(message.shared_, new SharedMessage{message.shared_->data}));
    }
    return message.shared_->data;
}

jms::Message MessageAccess::received(jms::BodyType type) noexcept {
    jms::Message message{type};
    message.state_.bodyReadOnly = true;
    message.state_.propertiesReadOnly = true;
    return message;
}

bool MessageAccess::setPropertiesReadOnly(jms::Message& message, bool readOnly) noexcept {
    return std::exchange(message.state_.propertiesReadOnly, readOnly);
}

void MessageAccess::resetBody(jms::Message& message) noexcept {
    if (isSequential(message.state_.type)) {
        message.rewind();
    }
}

MessageData& MessageAccess::writableBody(jms::Message& message, jms::BodyType type) {
    message.requireType(type);
    if (message.state_.bodyReadOnly) {
        throw jms::MessageNotWriteableException{"the body of this message is read-only; call clearBody() first"};
    }
    return edit(message);
}

const MessageData& MessageAccess::readableBody(const jms::Message& message, jms::BodyType type) {
    message.requireType(type);
    if (isSequential(type) && !message.state_.bodyReadOnly) {
        throw jms::MessageNotReadableException{"the body of this message is write-only; call reset() first"};
    }
    return data(message);
}

MessageAccess::Cursor MessageAccess::cursor(jms::Message& message) noexcept {
    return {message.state_.position, message.state_.fieldOffset, message.state_.insideField};
}

} // namespace orchard::api

namespace orchard::jms {

using api::MessageAccess;

Message::Message(const Message& other) noexcept : shared_{other.shared_}, state_{other.state_} {
    if (shared_ != nullptr) {
        shared_->holders.fetch_add(1, std::memory_order_relaxed);
    }
}

Message::Message(Message&& other) noexcept
    : shared_{std::exchange(other.shared_, nullptr)}, state_{std::exchange(other.state_, {.type = other.state_.type})} {
}

Message& Message::operator=(Message other) noexcept {
    std::swap(shared_, other.shared_);
    state_ = other.state_;
    return *this;
}

Message::~Message() {
    api::release(shared_);
}

void Message::requireType(BodyType type) const {
    if (state_.type != type) {
        throw MessageFormatException{fmt::format("this is {}, not {}; test it with is<T>() first",
                                                 api::className(state_.type), api::className(type))};
    }
}

bool Message::hasBody() const noexcept {
    const api::MessageData& data = MessageAccess::data(*this);
    switch (state_.type) {
    case BodyType::Text:
    case BodyType::Object:
        return data.bodySet || !data.body.empty();
    case BodyType::Bytes:
        return !data.body.empty();
    case BodyType::Map:
        return !data.map.empty();
    case BodyType::Stream:
        return !data.stream.empty();
    default:
        return false;
    }
}

bool Message::bodyReadsAs(BodyType type) const noexcept {
    return state_.type != BodyType::Stream &&
           (!hasBody() || type == state_.type || (type == BodyType::Bytes && state_.type == BodyType::Object));
}

void Message::requireBodyReadsAs(BodyType type) const {
    if (!bodyReadsAs(type)) {
        const char* advice = state_.type == BodyType::Stream ? "read it value by value through as<StreamMessage>()"
                             : state_.type == BodyType::Text ? "ask for std::string"
                             : state_.type == BodyType::Map  ? "ask for jms::ValueMap"
                                                             : "ask for jms::Bytes";
        throw MessageFormatException{
            fmt::format("the body of {} is not of that type; {}", api::className(state_.type), advice)};
    }
}

std::string_view Message::bodyBytes() const noexcept {
    return MessageAccess::data(*this).body;
}

ValueMap Message::bodyMap() const {
    const auto& map = MessageAccess::data(*this).map;
    return {map.begin(), map.end()};
}

void Message::rewind() noexcept {
    state_ = {.type = state_.type, .bodyReadOnly = true, .propertiesReadOnly = state_.propertiesReadOnly};
}

void Message::clearBody() {
    api::MessageData& data = MessageAccess::edit(*this);
    data.body.clear();
    data.bodySet = false;
    data.encoding = {};
    data.numbers.clear();
    data.map.clear();
    data.stream.clear();
    state_ = {.type = state_.type, .propertiesReadOnly = state_.propertiesReadOnly};
}

void Message::acknowledge() const {
    const api::MessageData& data = MessageAccess::data(*this);
    const std::weak_ptr<api::Acknowledger> neverSet;
    if (const auto session = data.acknowledger.lock()) {
        data.tag ? session->settle(*data.tag, api::Settlement::Acknowledged) : session->acknowledge();
    } else if (data.acknowledger.owner_before(neverSet) || neverSet.owner_before(data.acknowledger)) {
        throw IllegalStateException{"cannot acknowledge the message: the session that received it is closed"};
    }
}

void Message::reject() const {
    const api::MessageData& data = MessageAccess::data(*this);
    const auto session = data.acknowledger.lock();
    if (!data.tag) {
        throw IllegalStateException{"only a message that was received in IndividualAcknowledge mode can be rejected "
                                    "alone: call recover() or rollback() on its session"};
    }
    if (!session) {
        throw IllegalStateException{"cannot reject the message: the session that received it is closed"};
    }
    session->settle(*data.tag, api::Settlement::Rejected);
}

} // namespace orchard::jms
