#include "resumer.hpp"

#include "core/queue_manager.hpp"
#include "fixed_attributes.hpp"
#include "statements.hpp"

namespace orchard::core {
namespace {

/// A subscription that release 1.0 stored does not say which part of its name is the anchor.
bool hasJmsName(const Definition& subscription, std::string_view jmsName) {
    const std::string_view stated = subscription.text("_JMSNAME");
    return stated.empty() ? subscription.name == jmsName ||
                                subscription.name == std::string(jmsName).append(subscription.text("TOPICOBJ"))
                          : stated == jmsName;
}

/// Leaves `into` with one copy of each publication that either queue had, in the order in which they were published.
void mergeBacklogs(QueueManager& manager, Queue& from, Queue& into) {
    std::map<BodyId, Entry> merged;
    for (Queue* queue : {&into, &from}) {
        while (const std::optional<Queue::Position> first = queue->unheldFrom(0)) {
            merged.try_emplace((*first)->second.message->id, (*first)->second.copy());
            queue->remove(*first);
        }
    }
    UnitOfWork work(manager);
    for (auto& [id, entry] : merged) {
        work.stage({into.shared_from_this(), std::move(entry)});
    }
    work.commit();
}

} // namespace

Resumer::Resumer(QueueManager& manager, const Session& session, SubscribeRequest& request)
    : manager_(manager), subscriptions_(manager.subscriptions()), session_(session),
      principal_(session.peer().principal), request_(request), wanted_(request.wanted),
      isOwnClient_(!session.peer().connectionKey.empty()),
      change_(!request.terms                                                                   ? Change::Replace
              : request.terms->change == Change::Never && !request.wanted.is("DURABLE", "YES") ? Change::IfEmpty
                                                                                               : request.terms->change),
      // IBM's JMS client has none of the options, so it must not take away those of a clone in C++.
      hasSay_(request.terms ? isOwnClient_ && change_ != Change::Never : request.mayAlter) {}

SubscriptionUser Resumer::userOf(const Subscription& joined) const {
    if (!request_.terms || wanted_.name.empty() || change_ == Change::Never) {
        return {&session_};
    }
    // IBM's client has got its selector, and is content with the options that it has found.
    return hasSay_ ? SubscriptionUser{&session_, statementOf(wanted_), std::make_shared<Definition>(wanted_)}
                   : SubscriptionUser{&session_, currentStatement(joined.definition()),
                                      std::make_shared<Definition>(joined.definition())};
}

std::shared_ptr<Subscription> Resumer::resume() {
    Subscription* existing = subscriptions_.find(wanted_.name);
    const std::string name = wanted_.name;
    Subscription* unsuffixed = findUnsuffixed();
    if (existing != nullptr) {
        std::shared_ptr<Subscription> joined = rejoin(*existing);
        if (unsuffixed != nullptr && request_.terms) {
            absorb(*unsuffixed, *joined);
        }
        return joined;
    }
    existing = unsuffixed != nullptr ? unsuffixed : findUnderOtherAnchor();
    if (existing != nullptr) {
        std::shared_ptr<Subscription> joined = rejoin(*existing);
        // It takes the name under which IBM's client looks for it.
        if (request_.terms && joined->definition().name != name && name != request_.jmsName) {
            subscriptions_.rename(*joined, name);
        }
        return joined;
    }
    if (change_ == Change::Never) {
        throw Refusal(Reason::NoSubscription,
                      "there is no subscription '" + name + "', and SUBCHANGE(NEVER) makes none");
    }
    if (!request_.mayCreate) {
        throw Refusal(Reason::NoSubscription,
                      "there is no subscription '" + name + "'" +
                          (request_.terms ? ": it expired or was deleted while the connection was lost, and gets no "
                                            "publications until a new consumer makes it again"
                                          : ""));
    }
    return nullptr;
}

/// The same subscription under a name that lacks its anchor, as Orchard's client of release 1.0 spelt it.
Subscription* Resumer::findUnsuffixed() const {
    if (request_.jmsName.empty() || request_.jmsName == wanted_.name || !wanted_.is("DURABLE", "YES")) {
        return nullptr;
    }
    Subscription* found = subscriptions_.find(request_.jmsName);
    return found != nullptr && found->definition().is("TOPICOBJ", wanted_.text("TOPICOBJ")) ? found : nullptr;
}

/// To IBM's client, each BROKERPUBQ has subscriptions of its own. Ours agrees, unless the topic is the same after all,
/// or an anchor has just come or gone while messages wait: that is more likely an empty variable.
Subscription* Resumer::findUnderOtherAnchor() {
    if (!isOwnClient_ || !request_.terms || request_.jmsName.empty() || !wanted_.is("DURABLE", "YES")) {
        return nullptr;
    }
    Subscription* forsaken = nullptr;
    for (Subscription* each : subscriptions_.withPrefix(request_.jmsName)) {
        const Definition& other = each->definition();
        if (!hasJmsName(other, request_.jmsName)) {
            continue;
        }
        if (other.text("_TOPIC") == manager_.objects().wholeTopic(wanted_.text("TOPICOBJ"), wanted_.text("TOPICSTR"))) {
            return each;
        }
        const Queue* queue = subscriptions_.managedQueueOf(*each);
        if ((other.name == request_.jmsName || wanted_.name == request_.jmsName) &&
            (change_ == Change::Replace || !each->status.users.empty() ||
             (queue != nullptr && queue->status().depth > 0))) {
            forsaken = each;
        }
    }
    return request_.mayAlter && change_ != Change::Never ? forsaken : nullptr;
}

std::shared_ptr<Subscription> Resumer::rejoin(Subscription& existing) {
    requireMayJoin(existing);
    if (change_ == Change::Never) {
        requireSameQueue(existing);
    } else if (request_.terms || request_.mayAlter) {
        const Fixed* changed = compare(existing);
        const bool updates = changed != nullptr && changed->attribute == "SELECTOR" && change_ == Change::Update;
        if (!request_.mayAlter) {
            takeBack(existing, changed);
        } else if (changed == nullptr || updates) {
            alter(existing);
        } else if (!request_.terms || !changed->replaces) {
            throw notAlterable(existing, *changed);
        } else if (!existing.status.users.empty()) {
            throw inUse(existing,
                        " with " + summary(existing.definition()) + ", but " + summary(wanted_) + " was asked for");
        } else {
            requireNoBacklog(existing, *changed);
            return supersede(existing);
        }
    }
    return existing.shared_from_this();
}

void Resumer::requireMayJoin(const Subscription& existing) const {
    const Definition& before = existing.definition();
    if (!request_.mayResume && !request_.mayAlter) {
        throw Refusal(Reason::SubAlreadyExists, "subscription " + existing.label() + " already exists");
    }
    requireMayResume(existing);
    if (request_.terms && before.text("_SHARED") != wanted_.text("_SHARED")) {
        throw Refusal(Reason::SubAlreadyExists, "subscription " + existing.label() + " exists as " +
                                                    (before.is("_SHARED", "YES") ? "a shared" : "an unshared") +
                                                    " one; unsubscribe first, or use another name");
    }
    const Sharing sharing = request_.terms ? request_.terms->sharing : Sharing::Exclusive;
    if (!existing.status.users.empty() && (sharing == Sharing::Exclusive || sharing != existing.status.sharing)) {
        throw inUse(existing,
                    sharing == Sharing::Shared ? "" : "; to share it, all its consumers need CLONESUP(ENABLED)");
    }
}

void Resumer::requireMayResume(const Subscription& existing) const {
    const std::string_view owner = existing.definition().text("SUBUSER");
    if (owner == principal_.user || principal_.isSystem) {
        // Authority that was taken away also ends the use of what was made with it.
        if (!manager_.allowsTopic(principal_, Right::Resume, existing.settings().stem())) {
            manager_.authorizeSubscription(principal_, Right::Subscribe, existing.settings());
        }
        return;
    }
    if (existing.definition().is("VARUSER", "FIXED")) {
        throw Refusal(Reason::IdentityMismatch,
                      "subscription " + existing.label() + " has VARUSER(FIXED) and belongs to " + std::string(owner));
    }
    manager_.authorizeSubscription(principal_, Right::Resume, existing.settings());
}

void Resumer::requireSameQueue(const Subscription& existing) const {
    const SubscriptionSettings& settings = existing.settings();
    if (wanted_.is("DESTCLAS", "MANAGED") ? !settings.managed : !wanted_.is("DEST", settings.queue)) {
        throw Refusal(Reason::DestClassNotAlterable,
                      "subscription " + existing.label() + " delivers to " +
                          (settings.managed ? "a queue of its own" : "queue " + settings.queue) +
                          ", and the consumer would read another");
    }
}

const Fixed* Resumer::compare(const Subscription& existing) {
    const Definition& before = existing.definition();
    const bool namesSameTopic =
        wanted_.is("TOPICOBJ", before.text("TOPICOBJ")) && wanted_.is("TOPICSTR", before.text("TOPICSTR"));
    if (namesSameTopic && !before.text("TOPICOBJ").empty() &&
        manager_.objects().findTopic(before.text("TOPICOBJ")) == nullptr) {
        // Its anchor is between DELETE and DEFINE, and will take it along.
        subscriptions_.place(wanted_, existing.settings().topic);
    } else {
        subscriptions_.locate(wanted_);
    }
    if (isSameSelector(before.text("SELECTOR"), wanted_.text("SELECTOR"))) {
        wanted_.set("SELECTOR", before.text("SELECTOR"));
    }
    if (wanted_.text("_TOPIC") != before.text("_TOPIC") || wanted_.text("SELECTOR") != before.text("SELECTOR")) {
        manager_.authorizeSubscription(principal_, Right::Subscribe, SubscriptionSettings::of(wanted_));
    }
    subscriptions_.requireDestination(principal_, wanted_);
    return firstDifference(before, wanted_, wanted_.text("_TOPIC") == before.text("_TOPIC"));
}

/// A client that reconnects comes back to the subscription as it is now, with a selector updated meanwhile.
void Resumer::takeBack(Subscription& existing, const Fixed* changed) {
    const Definition& before = existing.definition();
    if (changed != nullptr && changed->attribute != "SELECTOR") {
        throw Refusal(changed->reason, "subscription " + existing.label() + " was changed to " + summary(before) +
                                           " while the connection was lost");
    }
    // Unless an old clone has turned it back, because no new one was connected at that moment.
    if (hasSay_ && (changed == nullptr || change_ == Change::Update) &&
        ageOf(before, statementOf(wanted_)) < ageOf(before, currentStatement(before))) {
        subscriptions_.adopt(existing, wanted_);
    }
}

void Resumer::alter(Subscription& existing) {
    // Release 1.0 left a subscription behind when its anchor moved.
    if (wanted_.text("_TOPIC") != existing.settings().topic) {
        subscriptions_.moveTo(existing, std::string(wanted_.text("_TOPIC")));
    }
    if (!hasSay_) {
        return;
    }
    const int age = ageOf(existing.definition(), statementOf(wanted_));
    const bool isOvertaken =
        age != unknownAge && std::ranges::any_of(existing.status.users, [&](const SubscriptionUser& user) {
            return ageOf(existing.definition(), user.statement) < age;
        });
    if (isOvertaken) {
        manager_.context().log(Severity::Info, session_.describe() + " asks for a former selector or options of " +
                                                   existing.label() + ", and joins the newer clones with " +
                                                   summary(existing.definition()));
    } else {
        subscriptions_.adopt(existing, wanted_);
    }
}

void Resumer::requireNoBacklog(Subscription& existing, const Fixed& changed) {
    const Queue* queue = subscriptions_.managedQueueOf(existing);
    if (change_ == Change::Replace || queue == nullptr || queue->status().depth == 0) {
        return;
    }
    const std::size_t depth = queue->status().depth;
    const std::string text = "subscription " + existing.label() + " has " + summary(existing.definition()) +
                             " and a backlog of " + std::to_string(depth) + (depth == 1 ? " message" : " messages") +
                             ", but " + summary(wanted_) +
                             " was asked for. Nothing was changed. If the change is meant, " +
                             (changed.attribute == "SELECTOR" ? "SUBCHANGE(UPDATE) keeps the backlog, and " : "") +
                             "SUBCHANGE(REPLACE) or --replace sets it aside on queue " +
                             DeadLetters::retiredName(existing) + ". To look at it, use orchard browse --subscription";
    manager_.context().log(Severity::Warning, "refused " + session_.describe() + ": " + text);
    throw Refusal(changed.reason, text);
}

std::shared_ptr<Subscription> Resumer::supersede(Subscription& existing) {
    // Whatever can refuse the new one comes before the old one goes.
    subscriptions_.prepare(principal_, wanted_);
    Definition definition = wanted_;
    for (const std::string_view administered : {"BOTHRESH", "BOQNAME", "FULLACT", "IDLETIME"}) {
        definition.set(administered, existing.definition().text(administered));
    }
    std::shared_ptr<Subscription> replacement =
        subscriptions_.create(std::move(definition), !request_.newPublicationsOnly);
    retire(existing, *replacement);
    return replacement;
}

/// Release 1.0 gave clones in C++ and in Java a subscription each, and both may have a backlog.
void Resumer::absorb(Subscription& twin, Subscription& survivor) {
    Queue* from = subscriptions_.managedQueueOf(twin);
    if (from == nullptr || !twin.status.users.empty() || twin.settings().topic != survivor.settings().topic ||
        twin.definition().text("_SHARED") != survivor.definition().text("_SHARED")) {
        return;
    }
    try {
        requireMayResume(twin);
    } catch (const Refusal&) {
        return;
    }
    // What another selector has chosen is only set aside.
    if (Queue* into = subscriptions_.managedQueueOf(survivor);
        into != nullptr && firstDifference(twin.definition(), survivor.definition(), true) == nullptr) {
        mergeBacklogs(manager_, *from, *into);
    }
    retire(twin, survivor);
}

void Resumer::retire(Subscription& former, Subscription& successor) {
    std::string text = "subscription " + former.label() + " with " + summary(former.definition()) + " is replaced by " +
                       successor.label() + " with " + summary(successor.definition());
    if (Queue* queue = subscriptions_.managedQueueOf(former)) {
        if (queue->status().depth > 0) {
            manager_.deadLetters().retire(former, *queue);
            text += "; messages set aside on queue " + queue->name() + ": " + std::to_string(queue->status().depth) +
                    "; orchard replay gives them to the new one";
        }
        if (Queue* next = subscriptions_.managedQueueOf(successor)) { // Its figures go on from the former's.
            const Removals removed = std::exchange(queue->status().removed, {});
            std::ranges::transform(removed.counts, next->status().removed.counts, next->status().removed.counts.begin(),
                                   std::plus());
        }
    }
    Definition heir = successor.definition();
    noteFormerName(heir, former.definition());
    subscriptions_.redefine(successor, std::move(heir));
    subscriptions_.erase(former);
    manager_.context().log(Severity::Warning, text);
}

} // namespace orchard::core
