#pragma once

#include "handles/callback_thread.hpp"
#include "handles/client_id.hpp"
#include "handles/inherited.hpp"
#include "handles/notifier.hpp"

#include <api/provider.hpp>

namespace orchard::api {

/// A connection, apart from its handles. Locks are taken in this order: a session's, the provider's, this one's.
class ConnectionCore final : public ConnectionEvents, public std::enable_shared_from_this<ConnectionCore> {
public:
    /// A temporary destination of this connection. Its consumers hold it, which is how they are counted.
    class Temporary;

    static std::shared_ptr<ConnectionCore> open(const Settings& factory);
    explicit ConnectionCore(const Settings& factory);

    void requireOpen() const;
    /// The same, for an action after which the client id is fixed.
    void use();
    bool isClosed() const noexcept { return phase_ != Phase::Open; }
    bool isStarted() const noexcept { return started_; }
    bool hasFailed() const noexcept { return failed_; }

    const HomeProcess& home() const noexcept { return home_; }
    ProviderConnection& provider() { return *provider_; }
    Notifier& notifier() { return *notifier_; }
    /// SENDTIMEOUT; zero for none.
    std::chrono::seconds sendTimeout() const noexcept { return sendTimeout_; }

    std::optional<std::string> clientId() const;
    void setClientId(const std::string& clientId);

    std::shared_ptr<SessionCore> createSession(jms::SessionMode mode);
    void sessionEnded(const SessionCore& session);
    void start();
    void stop();

    jms::Destination createTemporary(ObjectKind kind);
    /// Held while a consumer reads `source`; null unless that is a temporary destination.
    /// Throws InvalidDestinationException if it is another connection's, or is removed.
    std::shared_ptr<const void> consumeFrom(const jms::Destination& source);

    /// False if the failure is left for a later call to throw.
    bool tellOfLostSend(const std::exception_ptr& failure);
    /// Takes over what a session that has ended could tell nobody.
    void inherit(std::exception_ptr untold);

    /// Counts the contexts that share the connection. leaveContext() is true for the last.
    void joinContext() { ++contexts_; }
    bool leaveContext() { return --contexts_ == 0; }

    void close(CloseCause cause);

private:
    using Sessions = std::vector<std::shared_ptr<SessionCore>>;
    using TemporaryKey = std::pair<ObjectKind, std::string>;

    void connectionLost() override;
    void connectionRestored() override;
    void connectionFailed(std::exception_ptr cause) override;

    Sessions sessions() const;
    const SessionCore* callersSession() const;
    void claim(const std::string& clientId);
    void removeTemporary(const jms::Destination& destination);
    void releaseIfUnused();

    const HomeProcess home_;
    const bool cloned_;
    const bool tellsOfLostSends_;
    const std::chrono::seconds sendTimeout_;
    /// The BROKERPUBQ of its temporary topics.
    const std::string temporaryAnchor_;
    const std::shared_ptr<Notifier> notifier_ = std::make_shared<Notifier>();
    UntoldFailure untold_;

    std::atomic<Phase> phase_ = Phase::Open;
    std::atomic<bool> started_ = false;
    std::atomic<bool> failed_ = false;
    std::atomic<bool> used_ = false;
    std::atomic<int> contexts_ = 0;

    mutable std::mutex mutex_;
    std::optional<std::string> clientId_;
    std::unique_ptr<ClientIdClaim> claim_;
    Sessions sessions_;
    std::map<TemporaryKey, std::shared_ptr<Temporary>> temporaries_;

    /// Last, so that it stops reporting events before the rest is destroyed.
    std::unique_ptr<ProviderConnection> provider_;
};

} // namespace orchard::api
