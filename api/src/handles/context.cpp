#include "handles/handles.hpp"

namespace orchard::api {

jms::JMSContext openContext(const std::shared_ptr<ConnectionHandle>& connection, jms::SessionMode mode) {
    auto session = std::make_shared<SessionHandle>(connection, mode);
    session->contextProducer = ProducerCore::open(*session->core, std::nullopt);
    connection->core->joinContext();
    session->countsAsContext = true;
    return HandleAccess::wrap<jms::JMSContext>(std::move(session));
}

} // namespace orchard::api

namespace orchard::jms {
namespace {

using api::HandleAccess;

const std::shared_ptr<api::SessionHandle>& openHandle(const SessionBase& context) {
    const auto& handle = HandleAccess::handle(context);
    handle->core->requireOpen();
    return handle;
}

Connection connectionOf(const SessionBase& context) {
    return HandleAccess::wrap<Connection>(openHandle(context)->parent);
}

JMSConsumer consume(const JMSContext& context, const Destination& source, SubscriptionOptions options) {
    auto consumer = api::openConsumer<JMSConsumer>(context, source, std::move(options));
    if (context.getAutoStart()) {
        context.start();
    }
    return consumer;
}

} // namespace

JMSContext JMSContext::createContext(SessionMode mode) const {
    const auto& connection = openHandle(*this)->parent;
    connection->core->use();
    return api::openContext(connection, mode);
}

SessionMode JMSContext::getSessionMode() const {
    return openHandle(*this)->core->mode();
}

JMSProducer JMSContext::createProducer() const {
    const auto& handle = openHandle(*this);
    handle->parent->core->use();
    return HandleAccess::wrap<JMSProducer>(handle);
}

JMSConsumer JMSContext::createConsumer(const Destination& destination, std::string_view selector, bool noLocal) const {
    return consume(*this, destination, {.selector = std::string(selector), .noLocal = noLocal});
}

JMSConsumer JMSContext::createDurableConsumer(const Topic& topic, std::string_view name, std::string_view selector,
                                              bool noLocal) const {
    return subscribe(
        topic, {.name = std::string(name), .durable = true, .selector = std::string(selector), .noLocal = noLocal});
}

JMSConsumer JMSContext::createSharedConsumer(const Topic& topic, std::string_view name,
                                             std::string_view selector) const {
    return subscribe(topic, {.name = std::string(name), .shared = true, .selector = std::string(selector)});
}

JMSConsumer JMSContext::createSharedDurableConsumer(const Topic& topic, std::string_view name,
                                                    std::string_view selector) const {
    return subscribe(topic,
                     {.name = std::string(name), .durable = true, .shared = true, .selector = std::string(selector)});
}

JMSConsumer JMSContext::subscribe(const Topic& topic, const SubscriptionOptions& options) const {
    return consume(*this, topic, options);
}

bool JMSContext::getAutoStart() const {
    return openHandle(*this)->autoStart;
}

void JMSContext::setAutoStart(bool autoStart) const {
    openHandle(*this)->autoStart = autoStart;
}

void JMSContext::start() const {
    connectionOf(*this).start();
}

void JMSContext::stop() const {
    connectionOf(*this).stop();
}

std::optional<std::string> JMSContext::getClientID() const {
    return connectionOf(*this).getClientID();
}

void JMSContext::setClientID(std::string_view clientId) const {
    connectionOf(*this).setClientID(clientId);
}

ConnectionMetaData JMSContext::getMetaData() const {
    return connectionOf(*this).getMetaData();
}

void JMSContext::setExceptionListener(ExceptionListener listener) const& {
    const Connection connection = connectionOf(*this);
    connection.setExceptionListener(std::move(listener));
}

ExceptionListener JMSContext::getExceptionListener() const {
    return connectionOf(*this).getExceptionListener();
}

void JMSContext::setConnectionListener(ConnectionListener listener) const& {
    const Connection connection = connectionOf(*this);
    connection.setConnectionListener(std::move(listener));
}

ConnectionCounters JMSContext::getCounters() const {
    return HandleAccess::handle(*this)->parent->core->observation().counters();
}

void JMSContext::setHooks(Hooks hooks) const {
    connectionOf(*this).setHooks(std::move(hooks));
}

} // namespace orchard::jms
