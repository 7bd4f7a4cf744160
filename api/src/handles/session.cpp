#include "handles/handles.hpp"

namespace orchard::api {

SessionHandle::~SessionHandle() {
    if (isInherited()) {
        abandon(core);
        abandon(contextProducer);
    }
    close(CloseCause::LastCopy);
}

void SessionHandle::close(CloseCause cause) {
    if (isInherited()) {
        return;
    }
    if (cause == CloseCause::Call) {
        core->refuseInCompletion("close its own session");
    }
    if (countsAsContext.exchange(false) && parent->core->leaveContext()) {
        parent->core->close(cause);
    } else {
        core->close(cause);
    }
}

} // namespace orchard::api

namespace orchard::jms {
namespace {

using api::HandleAccess;

api::SessionCore& openCore(const SessionBase& session) {
    api::SessionCore& core = *HandleAccess::handle(session)->core;
    core.requireOpen();
    return core;
}

/// A value that needs nothing of the session, except that it is open.
template <class Made, class... Arguments>
Made make(const SessionBase& session, Arguments&&... arguments) {
    openCore(session);
    return Made(std::forward<Arguments>(arguments)...);
}

MessageProducer openProducer(const SessionBase& session, std::optional<Destination> destination) {
    const auto& parent = HandleAccess::handle(session);
    return HandleAccess::wrap<MessageProducer>(
        std::make_shared<api::ProducerHandle>(parent, api::ProducerCore::open(*parent->core, std::move(destination))));
}

} // namespace

Message SessionBase::createMessage() const {
    return make<Message>(*this);
}

TextMessage SessionBase::createTextMessage() const {
    return make<TextMessage>(*this);
}

TextMessage SessionBase::createTextMessage(std::string text) const {
    return make<TextMessage>(*this, std::move(text));
}

BytesMessage SessionBase::createBytesMessage() const {
    return make<BytesMessage>(*this);
}

BytesMessage SessionBase::createBytesMessage(ByteView bytes) const {
    return make<BytesMessage>(*this, bytes);
}

MapMessage SessionBase::createMapMessage() const {
    return make<MapMessage>(*this);
}

StreamMessage SessionBase::createStreamMessage() const {
    return make<StreamMessage>(*this);
}

ObjectMessage SessionBase::createObjectMessage() const {
    return make<ObjectMessage>(*this);
}

ObjectMessage SessionBase::createObjectMessage(ByteView serialized) const {
    return make<ObjectMessage>(*this, serialized);
}

Queue SessionBase::createQueue(std::string_view nameOrUri) const {
    return make<Queue>(*this, nameOrUri);
}

Topic SessionBase::createTopic(std::string_view nameOrUri) const {
    return make<Topic>(*this, nameOrUri);
}

TemporaryQueue SessionBase::createTemporaryQueue() const {
    return openCore(*this).connection().createTemporary(api::ObjectKind::Queue).as<TemporaryQueue>();
}

TemporaryTopic SessionBase::createTemporaryTopic() const {
    return openCore(*this).connection().createTemporary(api::ObjectKind::Topic).as<TemporaryTopic>();
}

QueueBrowser SessionBase::createBrowser(const Queue& queue, std::string_view selector) const {
    return HandleAccess::wrap<QueueBrowser>(
        std::make_shared<api::BrowserHandle>(handle_, api::BrowserCore::open(openCore(*this), queue, selector)));
}

void SessionBase::unsubscribe(std::string_view name) const {
    openCore(*this).unsubscribe(std::string(name));
}

bool SessionBase::getTransacted() const {
    return openCore(*this).mode() == SessionMode::Transacted;
}

void SessionBase::commit() const {
    openCore(*this).commit();
}

void SessionBase::rollback() const {
    openCore(*this).rollback();
}

void SessionBase::recover() const {
    openCore(*this).recover();
}

void SessionBase::acknowledge() const {
    openCore(*this).acknowledge();
}

void SessionBase::close() const {
    // Through a copy, because closing destroys listeners, and one of those may own this handle.
    if (const auto handle = handle_) {
        handle->close(api::CloseCause::Call);
    }
}

bool SessionBase::isClosed() const noexcept {
    return api::isClosedHandle(handle_);
}

SessionMode Session::getAcknowledgeMode() const {
    return openCore(*this).mode();
}

MessageProducer Session::createProducer(const Destination& destination, const PublishOptions& options) const {
    MessageProducer producer = openProducer(*this, destination);
    producer.setPublishOptions(options);
    return producer;
}

MessageProducer Session::createProducer() const {
    return openProducer(*this, std::nullopt);
}

MessageConsumer Session::createConsumer(const Destination& destination, std::string_view selector, bool noLocal) const {
    return api::openConsumer<MessageConsumer>(*this, destination,
                                              {.selector = std::string(selector), .noLocal = noLocal});
}

MessageConsumer Session::createDurableConsumer(const Topic& topic, std::string_view name, std::string_view selector,
                                               bool noLocal) const {
    return subscribe(
        topic, {.name = std::string(name), .durable = true, .selector = std::string(selector), .noLocal = noLocal});
}

MessageConsumer Session::createDurableSubscriber(const Topic& topic, std::string_view name, std::string_view selector,
                                                 bool noLocal) const {
    return createDurableConsumer(topic, name, selector, noLocal);
}

MessageConsumer Session::createSharedConsumer(const Topic& topic, std::string_view name,
                                              std::string_view selector) const {
    return subscribe(topic, {.name = std::string(name), .shared = true, .selector = std::string(selector)});
}

MessageConsumer Session::createSharedDurableConsumer(const Topic& topic, std::string_view name,
                                                     std::string_view selector) const {
    return subscribe(topic,
                     {.name = std::string(name), .durable = true, .shared = true, .selector = std::string(selector)});
}

MessageConsumer Session::subscribe(const Topic& topic, const SubscriptionOptions& options) const {
    return api::openConsumer<MessageConsumer>(*this, topic, options);
}

} // namespace orchard::jms
