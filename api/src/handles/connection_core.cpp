#include "handles/connection_core.hpp"

#include "handles/session_core.hpp"

#include <api/catalogue.hpp>
#include <api/text.hpp>

namespace orchard::api {

class ConnectionCore::Temporary final : public TemporaryOwner {
public:
    explicit Temporary(std::weak_ptr<ConnectionCore> connection) : connection_{std::move(connection)} {}

    void removeTemporary(const jms::Destination& destination) override {
        if (const auto connection = connection_.lock()) {
            connection->removeTemporary(destination);
        }
    }

    /// Each consumer holds a copy.
    const std::shared_ptr<const void> consumers = std::make_shared<char>();

private:
    std::weak_ptr<ConnectionCore> connection_;
};

ConnectionCore::ConnectionCore(const Settings& factory)
    : cloned_{factory.flag(Property::CloneSupp)},
      tellsOfLostSends_{factory.choice<AsyncExceptions>(Property::AsyncException) == AsyncExceptions::All},
      sendTimeout_{factory.number(Property::SendTimeout)},
      // IBM's client puts them beneath the factory's anchor. The clients of an AMQP broker know of none.
      temporaryAnchor_{factory.text(Property::Provider) == "mq" ? factory.text(Property::BrokerPubQ)
                                                                : describe(Property::BrokerPubQ).defaultValue} {}

std::shared_ptr<ConnectionCore> ConnectionCore::open(const Settings& factory) {
    const auto connection = std::make_shared<ConnectionCore>(factory);
    connection->provider_ = findProvider(factory.text(Property::Provider))(factory, *connection);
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
    const Phase phase = phase_;
    if (phase == Phase::Closed || (phase == Phase::Closing && !callingThread.inCallback)) {
        throw jms::IllegalStateException("the connection is closed");
    }
}

void ConnectionCore::use() {
    requireOpen();
    used_ = true;
}

std::optional<std::string> ConnectionCore::clientId() const {
    const std::lock_guard lock(mutex_);
    return clientId_;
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
        const std::lock_guard lock(mutex_);
        if (clientId_) {
            throw jms::IllegalStateException("the connection already has the client id " + quote(*clientId_));
        }
        constexpr std::size_t longest = 4096;
        if (clientId.empty() || clientId.size() > longest || findInvalidUtf8(clientId) != std::string::npos) {
            throw jms::InvalidClientIDException("a client id is UTF-8 text of 1 to " + std::to_string(longest) +
                                                " bytes, which " + quote(clientId) + " is not");
        }
        claim_ = std::make_unique<ClientIdClaim>(broker, clientId, cloned_);
        clientId_ = clientId;
    }
    provider_->setClientId(clientId);
}

std::shared_ptr<SessionCore> ConnectionCore::createSession(jms::SessionMode mode) {
    requireOpen();
    if (mode < jms::SessionMode::Transacted || mode > jms::SessionMode::DupsOkAcknowledge) {
        throw jms::IllegalArgumentException(std::to_string(static_cast<int>(mode)) + " is not a session mode");
    }
    auto session = std::make_shared<SessionCore>(shared_from_this(), mode);
    if (const std::lock_guard lock(mutex_); phase_ != Phase::Closed) {
        sessions_.push_back(session);
        return session;
    }
    session->close(CloseCause::LastCopy);
    throw jms::IllegalStateException("the connection is closed");
}

void ConnectionCore::sessionEnded(const SessionCore& session) {
    {
        const std::lock_guard lock(mutex_);
        std::erase_if(sessions_, [&](const auto& held) { return held.get() == &session; });
    }
    releaseIfUnused();
}

ConnectionCore::Sessions ConnectionCore::sessions() const {
    const std::lock_guard lock(mutex_);
    return sessions_;
}

const SessionCore* ConnectionCore::callersSession() const {
    const SessionCore* session = callingThread.session;
    return session != nullptr && &session->connection() == this ? session : nullptr;
}

void ConnectionCore::start() {
    use();
    if (!started_.exchange(true)) {
        for (const auto& session : sessions()) {
            session->provider().wake();
        }
    }
}

void ConnectionCore::stop() {
    use();
    if (const SessionCore* own = callersSession(); own != nullptr && own->isDelivering()) {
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
    std::string name = provider_->createTemporary(kind);
    const auto temporary = std::make_shared<Temporary>(weak_from_this());
    const std::lock_guard lock(mutex_);
    temporaries_[{kind, name}] = temporary;
    DestinationData data{.kind = kind, .name = std::move(name), .temporary = true, .owner = temporary};
    if (kind == ObjectKind::Topic) { // Named even if it is none, so that no other factory's anchor applies.
        data.settings.set(Property::BrokerPubQ, temporaryAnchor_);
    }
    return DestinationAccess::make(std::move(data));
}

std::shared_ptr<const void> ConnectionCore::consumeFrom(const jms::Destination& source) {
    const DestinationData& data = DestinationAccess::data(source);
    const std::lock_guard lock(mutex_);
    if (const auto found = temporaries_.find({data.kind, data.name}); found != temporaries_.end()) {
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
        const std::lock_guard lock(mutex_);
        const auto found = temporaries_.find({data.kind, data.name});
        if (found == temporaries_.end()) {
            return;
        }
        if (found->second->consumers.use_count() > 1) {
            throw jms::IllegalStateException("cannot remove " + destination.toString() + ": close its consumers first");
        }
        temporaries_.erase(found);
    }
    provider_->removeTemporary(data.kind, data.name);
}

bool ConnectionCore::tellOfLostSend(const std::exception_ptr& failure) {
    return tellsOfLostSends_ && notifier_->tellOfLostSend(failure);
}

void ConnectionCore::inherit(std::exception_ptr untold) {
    if (const std::lock_guard lock(mutex_); phase_ != Phase::Closed) {
        untold_.keep(std::move(untold));
        return;
    }
    printFailure(untold);
}

void ConnectionCore::connectionLost() {
    notifier_->tell(jms::ConnectionEvent::Lost);
}

void ConnectionCore::connectionRestored() {
    notifier_->tell(jms::ConnectionEvent::Restored);
}

void ConnectionCore::connectionFailed(std::exception_ptr cause) {
    {
        // The id is free at once, so that the application can connect again before it closes this connection.
        const std::lock_guard lock(mutex_);
        claim_.reset();
    }
    failed_ = true;
    notifier_->tell(jms::ConnectionEvent::Failed);
    notifier_->tell(std::move(cause));
}

void ConnectionCore::close(CloseCause cause) {
    if (const SessionCore* own = callersSession(); own != nullptr && cause == CloseCause::Call) {
        own->refuseInCompletion("close its own connection");
    }
    Phase open = Phase::Open;
    phase_.compare_exchange_strong(open, Phase::Closing);

    // Each step is taken for all sessions before the next, because a listener may use any of them until it returns.
    Sessions closing = sessions();
    for (const auto& session : closing) {
        session->provider().beginHurry();
    }
    for (const auto& session : closing) {
        session->beginClose(cause);
    }
    for (const auto& session : closing) {
        session->awaitCallbacks();
    }
    {
        const std::lock_guard lock(mutex_);
        phase_ = Phase::Closed;
        closing = sessions_;
        claim_.reset();
        temporaries_.clear();
    }
    for (const auto& session : closing) {
        untold_.keep(session->shutDown(cause));
    }
    releaseIfUnused();
    notifier_->close();

    if (cause == CloseCause::Call) {
        untold_.rethrow();
    } else {
        printFailure(untold_.take());
    }
}

/// A session whose callback was running when a callback closed the connection ends later, and comes here too.
void ConnectionCore::releaseIfUnused() {
    if (phase_ == Phase::Closed && sessions().empty()) {
        provider_->close();
    }
}

} // namespace orchard::api
