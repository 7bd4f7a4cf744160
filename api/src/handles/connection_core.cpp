#include "handles/connection_core.hpp"

#include "handles/session_core.hpp"

#include <api/catalogue.hpp>
#include <api/text.hpp>

#include <fmt/core.h>

namespace orchard::api {

class ConnectionCore::Temporary final : public TemporaryOwner {
public:
    explicit Temporary(std::weak_ptr<ConnectionCore> connection) : connection_{std::move(connection)} {}

    void removeTemporary(const jms::Destination& destination) override {
        if (const auto connection = connection_.lock()) {
            connection->removeTemporary(destination);
        }
    }

    /// Each consumer holds a copy, so the use count tells whether there are any.
    const std::shared_ptr<const void> consumers = std::make_shared<char>();

private:
    std::weak_ptr<ConnectionCore> connection_;
};

ConnectionCore::ConnectionCore(const Settings& factory)
    : cloned_{factory.flag(Property::CloneSupp)},
      reportsLosses_{factory.choice<AsyncExceptions>(Property::AsyncException) == AsyncExceptions::All},
      sendTimeout_{factory.number(Property::SendTimeout)},
      // IBM's client puts temporary topics under the factory's BROKERPUBQ. AMQP brokers have no such prefix.
      temporaryAnchor_{factory.text(Property::Provider) == "mq" ? factory.text(Property::BrokerPubQ)
                                                                : describe(Property::BrokerPubQ).defaultValue} {}

std::shared_ptr<ConnectionCore> ConnectionCore::open(const Settings& factory) {
    const auto connection = std::make_shared<ConnectionCore>(factory);
    connection->provider_ = findProvider(factory.text(Property::Provider))(factory, *connection);
    log(LogLevel::Info, "connected to " + connection->provider_->brokerIdentity());
    try {
        if (const std::string clientId = factory.text(Property::ClientId); !clientId.empty()) {
            connection->claim(clientId);
        }
    } catch (...) {
        connection->close(CloseCause::LastCopy);
        throw;
    }
    return connection;
}

void ConnectionCore::requireOpen() const {
    if (!lifecycle_.isUsable()) {
        throw jms::IllegalStateException("the connection is closed");
    }
}

void ConnectionCore::use() {
    requireOpen();
    used_ = true;
}

void ConnectionCore::setClientId(const std::string& clientId) {
    requireOpen();
    if (used_) {
        throw jms::IllegalStateException("a client id can be set only as the first action on a connection");
    }
    claim(clientId);
}

void ConnectionCore::claim(const std::string& clientId) {
    const std::string broker = provider_->brokerIdentity();
    {
        const auto state = state_.lock();
        if (state->clientId) {
            throw jms::IllegalStateException("the connection already has the client id " + quote(*state->clientId));
        }
        constexpr std::size_t longest = 4096;
        if (clientId.empty() || clientId.size() > longest || findInvalidUtf8(clientId) != std::string::npos) {
            throw jms::InvalidClientIDException(
                fmt::format("a client id is UTF-8 text of 1 to {} bytes, which {} is not", longest, quote(clientId)));
        }
        state->claim = std::make_unique<ClientIdClaim>(broker, clientId, cloned_);
        state->clientId = clientId;
    }
    provider_->setClientId(clientId);
}

std::shared_ptr<SessionCore> ConnectionCore::createSession(jms::SessionMode mode) {
    requireOpen();
    if (mode < jms::SessionMode::Transacted || mode > jms::SessionMode::IndividualAcknowledge) {
        throw jms::IllegalArgumentException(fmt::format("{} is not a session mode", static_cast<int>(mode)));
    }
    auto session = std::make_shared<SessionCore>(shared_from_this(), mode);
    if (const auto state = state_.lock(); !lifecycle_.isClosed()) {
        state->sessions.push_back(session);
        return session;
    }
    session->close(CloseCause::LastCopy);
    throw jms::IllegalStateException("the connection is closed");
}

void ConnectionCore::sessionEnded(const SessionCore& session) {
    std::erase_if(state_.lock()->sessions, [&](const auto& held) { return held.get() == &session; });
    releaseIfUnused();
}

SessionCore* ConnectionCore::callersSession() const {
    SessionCore* session = callingThread.session;
    return session != nullptr && &session->connection() == this ? session : nullptr;
}

void ConnectionCore::start() {
    use();
    mayLackStart_ = false;
    if (!started_.exchange(true)) {
        for (const auto& session : sessions()) {
            session->provider().wake();
        }
    }
}

void ConnectionCore::warnOfMissingStart(const jms::Destination& source) {
    if (mayLackStart_.exchange(false)) {
        log(LogLevel::Warning,
            fmt::format("the consumer on {} gets no messages, because start() has not been called on its connection",
                        source.toString()));
    }
}

void ConnectionCore::stop() {
    use();
    if (SessionCore* own = callersSession(); own != nullptr && own->dispatcher(own->lock()).running() != nullptr) {
        throw jms::IllegalStateException("a message listener cannot stop its own connection: close its consumer, or "
                                         "stop the connection from another thread");
    }
    started_ = false;
    for (const auto& session : sessions()) {
        session->pause();
    }
}

jms::Destination ConnectionCore::createTemporary(ObjectKind kind) {
    use();
    Settings settings;
    std::string name = provider_->createTemporary(kind, settings);
    const auto temporary = std::make_shared<Temporary>(weak_from_this());
    const auto state = state_.lock();
    state->temporaries[{kind, name}] = temporary;
    DestinationData data{
        .kind = kind, .name = std::move(name), .settings = std::move(settings), .temporary = true, .owner = temporary};
    if (kind == ObjectKind::Topic) { // Always set, so that another factory's BROKERPUBQ never applies to it.
        data.settings.set(Property::BrokerPubQ, temporaryAnchor_);
    }
    return DestinationAccess::make(std::move(data));
}

std::shared_ptr<const void> ConnectionCore::consumeFrom(const jms::Destination& source) {
    const DestinationData& data = DestinationAccess::data(source);
    const auto state = state_.lock();
    if (const auto found = state->temporaries.find({data.kind, data.name}); found != state->temporaries.end()) {
        return found->second->consumers;
    }
    if (data.temporary) {
        throw jms::InvalidDestinationException("cannot consume from " + source.toString() +
                                               ": it is temporary, and is removed or belongs to another connection");
    }
    return nullptr;
}

void ConnectionCore::removeTemporary(const jms::Destination& destination) {
    requireOwn(home_);
    requireOpen();
    const DestinationData& data = DestinationAccess::data(destination);
    {
        const auto state = state_.lock();
        const auto found = state->temporaries.find({data.kind, data.name});
        if (found == state->temporaries.end()) {
            return;
        }
        if (found->second->consumers.use_count() > 1) {
            throw jms::IllegalStateException("cannot remove " + destination.toString() + ": close its consumers first");
        }
        state->temporaries.erase(found);
    }
    provider_->removeTemporary(data.kind, data.name);
}

void ConnectionCore::keepUnreported(std::exception_ptr failure) {
    if (const auto state = state_.lock(); !lifecycle_.isClosed()) {
        unreported_.keep(std::move(failure));
        return;
    }
    log(LogLevel::Error, failure);
}

void ConnectionCore::connectionLost() {
    Observation::count(observation_.losses);
    notifier_->report(jms::ConnectionEvent::Lost);
}

void ConnectionCore::connectionRestored() {
    Observation::count(observation_.reconnections);
    notifier_->report(jms::ConnectionEvent::Restored);
}

void ConnectionCore::connectionFailed(std::exception_ptr cause) {
    // Frees the client id at once, so that the application can connect again before it closes this connection.
    state_.lock()->claim.reset();
    failed_ = true;
    notifier_->report(jms::ConnectionEvent::Failed);
    // A call would throw the failure, but a program that only listens makes none.
    if (!notifier_->report(cause) && listeners_ > 0) {
        withException(cause, [](const jms::JMSException& error) {
            log(LogLevel::Error,
                fmt::format("a connection has failed, and its listeners get no more messages: {}", error.what()));
        });
    } else {
        log(LogLevel::Info, cause);
    }
}

void ConnectionCore::close(CloseCause cause) {
    if (const SessionCore* own = callersSession(); own != nullptr && cause == CloseCause::Call) {
        own->refuseInCompletion("close its own connection");
    }
    lifecycle_.beginClosing();

    // Each step is taken for all sessions before the next, because a listener may use any of them until it returns.
    Sessions closing = sessions();
    for (const auto& session : closing) {
        session->limitWaits();
    }
    for (const auto& session : closing) {
        session->beginClose(cause);
    }
    for (const auto& session : closing) {
        session->awaitCallbacks();
    }
    {
        const auto state = state_.lock();
        lifecycle_.finishClosing();
        closing = state->sessions;
        state->claim.reset();
        state->temporaries.clear();
    }
    for (const auto& session : closing) {
        unreported_.keep(session->shutDown(cause));
    }
    releaseIfUnused();
    notifier_->close();
    observation_.setHooks({});

    if (cause == CloseCause::Call) {
        unreported_.rethrow();
    } else {
        log(LogLevel::Error, unreported_.take());
    }
}

/// If a listener closes the connection, a session may still be running its own. The last to end closes the provider.
void ConnectionCore::releaseIfUnused() {
    if (lifecycle_.isClosed() && sessions().empty()) {
        provider_->close();
    }
}

} // namespace orchard::api
