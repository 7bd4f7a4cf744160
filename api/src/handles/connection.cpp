#include "handles/handles.hpp"

#include <api/version.hpp>
#include <orchard/version.hpp>

namespace orchard::jms {
namespace {

using api::HandleAccess;

api::ConnectionCore& openCore(const Connection& connection) {
    api::ConnectionCore& core = *HandleAccess::handle(connection)->core;
    core.requireOpen();
    return core;
}

ConnectionFactory withLogin(const ConnectionFactory& factory, const std::string& user, const std::string& password) {
    api::Settings settings = api::FactoryAccess::settings(factory);
    settings.set(api::Property::UserId, user);
    settings.set(api::Property::Password, password);
    return api::FactoryAccess::make(std::move(settings));
}

} // namespace

Connection ConnectionFactory::createConnection() const {
    return HandleAccess::wrap<Connection>(
        std::make_shared<api::ConnectionHandle>(api::ConnectionCore::open(api::FactoryAccess::settings(*this))));
}

Connection ConnectionFactory::createConnection(const std::string& user, const std::string& password) const {
    return withLogin(*this, user, password).createConnection();
}

JMSContext ConnectionFactory::createContext(SessionMode mode) const {
    return api::openContext(HandleAccess::handle(createConnection()), mode);
}

JMSContext ConnectionFactory::createContext(const std::string& user, const std::string& password,
                                            SessionMode mode) const {
    return withLogin(*this, user, password).createContext(mode);
}

std::string ConnectionMetaData::getProviderVersion() const {
    return api::version();
}

int ConnectionMetaData::getProviderMajorVersion() const {
    return ORCHARD_VERSION_MAJOR;
}

int ConnectionMetaData::getProviderMinorVersion() const {
    return ORCHARD_VERSION_MINOR;
}

std::vector<std::string> ConnectionMetaData::getJMSXPropertyNames() const {
    return {"JMSXAppID", "JMSXDeliveryCount", "JMSXGroupID", "JMSXGroupSeq", "JMSXUserID"};
}

Session Connection::createSession(SessionMode mode) const {
    openCore(*this).use();
    return HandleAccess::wrap<Session>(std::make_shared<api::SessionHandle>(handle_, mode));
}

Session Connection::createSession(bool transacted, SessionMode mode) const {
    if (!transacted && mode == SessionMode::Transacted) {
        throw IllegalArgumentException("a session that is not transacted needs an acknowledgement mode");
    }
    return createSession(transacted ? SessionMode::Transacted : mode);
}

void Connection::start() const {
    openCore(*this).start();
}

void Connection::stop() const {
    openCore(*this).stop();
}

std::optional<std::string> Connection::getClientID() const {
    return openCore(*this).clientId();
}

void Connection::setClientID(std::string_view clientId) const {
    openCore(*this).setClientId(std::string(clientId));
}

ConnectionMetaData Connection::getMetaData() const {
    return ConnectionMetaData{openCore(*this).provider().providerName()};
}

void Connection::setExceptionListener(ExceptionListener listener) const& {
    openCore(*this).notifier().setExceptionListener(std::move(listener));
}

ExceptionListener Connection::getExceptionListener() const {
    return openCore(*this).notifier().exceptionListener();
}

void Connection::setConnectionListener(ConnectionListener listener) const& {
    openCore(*this).notifier().setConnectionListener(std::move(listener));
}

ConnectionCounters Connection::getCounters() const {
    return HandleAccess::handle(*this)->core->observation().counters();
}

void Connection::setHooks(Hooks hooks) const {
    openCore(*this).observation().setHooks(std::move(hooks));
}

void Connection::close() const {
    api::closeHandle(handle_);
}

bool Connection::isClosed() const noexcept {
    return api::isClosedHandle(handle_);
}

} // namespace orchard::jms
