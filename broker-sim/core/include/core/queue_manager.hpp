#pragma once

#include "core/commands/message_commands.hpp"
#include "core/commands/object_commands.hpp"
#include "core/routing/reports.hpp"
#include "core/routing/streaming.hpp"
#include "core/routing/triggers.hpp"
#include "core/security/admission_rules.hpp"
#include "core/subscriptions/subscription_commands.hpp"

namespace orchard::core {

/// The whole state of a queue manager, with no socket, thread or clock. It owns the parts and joins them; none of them
/// knows it. One thread drives it: that sets the time, makes operations, calls dispatch(), and carries the journal's
/// batches to the store.
class QueueManager {
public:
    /// Recovers from the store. Throws StoreError.
    QueueManager(Store& store, const CoreOptions& options);
    QueueManager(const QueueManager&) = delete;
    QueueManager& operator=(const QueueManager&) = delete;
    ~QueueManager();

    const std::string& name() const { return env_.name; }
    const std::set<Session*>& sessions() const { return sessionServices_.sessions; }
    bool isDiskNearlyFull() const { return store_.isNearlyFull(); }
    Environment& env() { return env_; }
    Journal& journal() { return journal_; }
    MessagePool& messages() { return messages_; }
    Events& events() { return events_; }
    Objects& objects() { return objects_; }
    Queues& queues() { return queues_; }
    Resolver& resolver() { return resolver_; }
    TopicTree& topics() { return topics_; }
    TopicObjects& topicObjects() { return topicObjects_; }
    Subscriptions& subscriptions() { return subscriptions_; }
    Authorizer& authorizer() { return authorizer_; }
    Security& security() { return security_; }
    AdmissionRules& admissionRules() { return admissionRules_; }
    DeadLetters& deadLetters() { return deadLetters_; }
    RetainedPublications& retained() { return retained_; }
    Router& router() { return router_; }
    DirectPuts& directPuts() { return directPuts_; }
    Reports& reports() { return reports_; }
    Branches& branches() { return branches_; }
    SubscriptionChecks& subscriptionChecks() { return subscriptionChecks_; }
    SubscriptionLifecycle& subscriptionLifecycle() { return subscriptionLifecycle_; }
    SubscriptionCommands& subscriptionCommands() { return subscriptionCommands_; }
    SessionServices& sessionServices() { return sessionServices_; }
    ObjectCommands& objectCommands() { return objectCommands_; }
    MessageCommands& messageCommands() { return messageCommands_; }

    /// Runs the waiting commands, puts the waiting events and trigger messages, and offers messages to consumers.
    void dispatch();
    void deliverEvents() { events_.deliver(env_, std::bind_front(&DirectPuts::putEvent, &directPuts_)); }
    bool needsDispatch() const {
        return !sessionServices_.commands.empty() || queues_.needDispatch() || events_.isWaiting() ||
               triggers_.isWaiting();
    }
    /// The oldest batch that was taken from the journal is on disk.
    void markSynced();
    /// Stores how the clock stands, so that the next start can go on from there.
    void saveClock() { journal_.write(record::clock, {}, env_.clock.encode(store_.sharedTime())); }

    /// Before a stop: closes what ended sessions have left open.
    void finishClosing() { closingSessions_.finish(queues_.pager()); }

    /// Carries out commands. Its answers go through DirectPuts::putOwn().
    std::function<void(const Command&)> onCommand;
    /// Told of a topic or pattern within `$SYS/MQ` before it is subscribed to or displayed. It may publish.
    std::function<void(std::string_view topic)> onAdminTopicInterest;
    void noteInterest(std::string_view topic) const;

private:
    void recover();
    void follow(const Definition& object, bool removed);
    void watchRetained();

    // Each part is given only parts that stand above it here.
    Store& store_;
    Environment env_;
    Journal journal_;
    MessagePool messages_{store_, journal_, env_.memory};
    Events events_;
    Objects objects_{journal_, env_.memory};
    Queues queues_{env_, store_, journal_, messages_, events_, objects_};
    Resolver resolver_{env_, objects_, queues_};
    TopicTree topics_{env_};
    TopicObjects topicObjects_{objects_, topics_};
    Subscriptions subscriptions_{env_, objects_, resolver_};
    Authorizer authorizer_{env_, topics_};
    Security security_{env_, journal_, objects_, authorizer_};
    AdmissionRules admissionRules_{env_, objects_, security_};
    DeadLetters deadLetters_{env_, messages_, objects_, queues_, resolver_, topics_, subscriptions_};
    Copier copier_{env_, messages_, objects_};
    RetainedPublications retained_{env_, queues_, topics_, subscriptions_, copier_};
    Router router_{env_, queues_.services(), topics_, subscriptions_, copier_, retained_, deadLetters_};
    FrameRouter frameRouter_{env_, objects_, topics_, subscriptions_};
    DirectPuts directPuts_{env_, objects_, resolver_, topicObjects_, authorizer_, router_};
    /// In this order, so that a message which STREAMQ refuses gets no report.
    Streaming streaming_{queues_.services(), router_, directPuts_};
    Reports reports_{queues_.services(), router_, directPuts_, deadLetters_};
    Triggers triggers_{queues_, router_, deadLetters_};
    SubscriptionChecks subscriptionChecks_{env_, objects_, queues_, resolver_, topics_, topicObjects_, authorizer_};
    SubscriptionLifecycle subscriptionLifecycle_{
        env_, journal_, objects_, queues_, topics_, subscriptions_, subscriptionChecks_, retained_};
    Attachments attachments_{env_,         topicObjects_,       subscriptions_,        authorizer_,
                             deadLetters_, subscriptionChecks_, subscriptionLifecycle_};
    SubscriptionCommands subscriptionCommands_{env_.clock, subscriptions_, authorizer_, subscriptionChecks_,
                                               subscriptionLifecycle_};
    Opener opener_{env_,          objects_,       queues_,     resolver_,   topics_,
                   topicObjects_, subscriptions_, authorizer_, attachments_};
    Branches branches_{queues_, retained_, authorizer_};
    SessionServices sessionServices_{
        env_,    journal_,     messages_, events_,   objects_,         authorizer_,        retained_,
        router_, frameRouter_, opener_,   branches_, closingSessions_, unattendedSessions_};
    LongJobs closingSessions_{queues_.services()};
    LongJobs unattendedSessions_{queues_.services()};
    ObjectCommands objectCommands_{env_,
                                   objects_,
                                   queues_,
                                   topics_,
                                   topicObjects_,
                                   subscriptions_,
                                   authorizer_,
                                   subscriptionChecks_,
                                   subscriptionLifecycle_,
                                   sessionServices_};
    MessageCommands messageCommands_{env_, queues_, resolver_, subscriptions_, authorizer_, topics_, retained_};
    Alarm watchingRetained_{env_.clock.alarms, [this] { watchRetained(); }};
    Connection following_ = objects_.changed.connect(std::bind_front(&QueueManager::follow, this));
    Connection followingInterest_ = subscriptions_.listed.connect([this](const Subscription& added, bool exists) {
        if (exists) {
            noteInterest(added.settings().topic);
        }
    });
};

} // namespace orchard::core
