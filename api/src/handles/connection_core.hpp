#pragma once

#include "handles/client_id.hpp"
#include "handles/lifecycle.hpp"
#include "handles/notifier.hpp"
#include "handles/observation.hpp"

#include <api/provider.hpp>

namespace orchard::api {

/// The implementation of a connection. Locks are taken in this order: a session's, the provider's, this one's.
class ConnectionCore final : public ConnectionEvents, public std::enable_shared_from_this<ConnectionCore> {
public:
    static std::shared_ptr<ConnectionCore> open(const Settings& factory);
    explicit ConnectionCore(const Settings& factory);

    void requireOpen() const;
    /// As requireOpen(), and from then on the client id can no longer be set.
    void use();
    bool isClosed() const noexcept { return !lifecycle_.isOpen(); }
    bool isStarted() const noexcept { return started_; }
    bool hasFailed() const noexcept { return failed_; }

    const HomeProcess& home() const noexcept { return home_; }
    ProviderConnection& provider() { return *provider_; }
    Notifier& notifier() { return *notifier_; }
    Observation& observation() { return observation_; }
    /// SENDTIMEOUT; zero for none.
    std::chrono::seconds sendTimeout() const noexcept { return sendTimeout_; }

    std::optional<std::string> clientId() const { return state_.lock()->clientId; }
    void setClientId(const std::string& clientId);

    std::shared_ptr<SessionCore> createSession(jms::SessionMode mode);
    void sessionEnded(const SessionCore& session);
    void start();
    void stop();
    /// True until the first start(), or the warning that there has been none.
    bool mayLackStart() const noexcept { return mayLackStart_; }
    void warnOfMissingStart(const jms::Destination& source);
    void countListeners(int change) { listeners_ += change; }

    jms::Destination createTemporary(ObjectKind kind);
    /// A token that a consumer holds, so that a temporary `source` cannot be removed. Null for any other source.
    /// Throws InvalidDestinationException if it is another connection's, or is removed.
    std::shared_ptr<const void> consumeFrom(const jms::Destination& source);

    /// Reports lost messages to the exception listener. Returns false if there is none, or ASYNCEXCEPTION forbids it.
    bool reportLoss(const std::exception_ptr& failure) { return reportsLosses_ && notifier_->reportLoss(failure); }
    /// Keeps a failure that a closed session could not report, for close() to throw.
    void keepUnreported(std::exception_ptr failure);

    /// Counts the contexts that share the connection. leaveContext() is true for the last.
    void joinContext() { ++contexts_; }
    bool leaveContext() { return --contexts_ == 0; }

    void close(CloseCause cause);

private:
    class Temporary;
    using Sessions = std::vector<std::shared_ptr<SessionCore>>;

    struct State {
        std::optional<std::string> clientId;
        std::unique_ptr<ClientIdClaim> claim;
        Sessions sessions;
        std::map<std::pair<ObjectKind, std::string>, std::shared_ptr<Temporary>> temporaries;
    };

    void connectionLost() override;
    void connectionRestored() override;
    void connectionFailed(std::exception_ptr cause) override;

    Sessions sessions() const { return state_.lock()->sessions; }
    /// Null unless the caller is on the thread of one of its sessions.
    SessionCore* callersSession() const;
    void claim(const std::string& clientId);
    void removeTemporary(const jms::Destination& destination);
    void releaseIfUnused();

    const HomeProcess home_;
    const bool cloned_;
    const bool reportsLosses_;
    const std::chrono::seconds sendTimeout_;
    /// The BROKERPUBQ of its temporary topics.
    const std::string temporaryAnchor_;
    const std::shared_ptr<Notifier> notifier_ = std::make_shared<Notifier>();
    UnreportedFailure unreported_;
    Observation observation_;

    Lifecycle lifecycle_;
    std::atomic<bool> started_ = false;
    std::atomic<bool> mayLackStart_ = true;
    std::atomic<int> listeners_ = 0;
    std::atomic<bool> failed_ = false;
    std::atomic<bool> used_ = false;
    std::atomic<int> contexts_ = 0;
    Guarded<State> state_;

    /// Last, so that it stops reporting events before the rest is destroyed.
    std::unique_ptr<ProviderConnection> provider_;
};

} // namespace orchard::api
