#include "subscriptions/resumer.hpp"

#include "subscriptions/history.hpp"

namespace orchard::core {
namespace {

/// A subscription that release 1.0 stored does not say which part of its name is the anchor.
bool hasJmsName(const Definition& subscription, std::string_view jmsName) {
    const std::string_view name = subscription.name;
    if (subscription.state.jmsNameLength > 0) {
        return name.substr(0, subscription.state.jmsNameLength) == jmsName;
    }
    // It is asked of every subscription whose name starts so, and must therefore not allocate.
    return name == jmsName ||
           (name.starts_with(jmsName) && name.substr(jmsName.size()) == subscription.text(Attr::TOPICOBJ));
}

/// Merging takes one turn.
constexpr std::size_t mostMerged = 5000;

/// Leaves `into` with one copy of each publication that either queue had, in the order in which they were published.
void mergeBacklogs(Environment& env, Queue& from, Queue& into) {
    std::map<BodyId, Entry> merged;
    for (Queue* queue : {&into, &from}) {
        while (const std::optional<Queue::Position> first = queue->finder().unheldFrom(0)) {
            merged.try_emplace((*first)->second.message->id, (*first)->second.copy());
            queue->remove(*first);
        }
    }
    UnitOfWork work(env);
    for (auto& [id, entry] : merged) {
        work.stage({into.shared_from_this(), std::move(entry)});
    }
    work.commit();
}

} // namespace

Attachments::Resumer::Resumer(Attachments& owner, const Peer& peer, SubscribeRequest& request)
    : owner_(owner), subscriptions_(owner.subscriptions_), peer_(peer), principal_(peer.principal), request_(request),
      wanted_(request.wanted), isOwnClient_(peer.isOrchardClient()),
      change_(!request.terms ? Change::Replace
              : request.terms->change == Change::Never && !request.wanted.is(Attr::DURABLE, "YES")
                  ? Change::IfEmpty
                  : request.terms->change),
      // IBM's JMS client has none of the options, so it must not take away those of a clone in C++.
      mayChange_(request.terms ? isOwnClient_ && change_ != Change::Never : request.mayAlter) {}

SubscriptionUser Attachments::Resumer::userOf(const Subscription& joined) const {
    if (!request_.terms || wanted_.name.empty() || change_ == Change::Never) {
        return {&peer_};
    }
    // IBM's client has got its selector, and is content with the options that it has found.
    return mayChange_ ? SubscriptionUser{&peer_, versionOf(wanted_), std::make_shared<Definition>(wanted_)}
                      : SubscriptionUser{&peer_, currentVersion(joined.definition()),
                                         std::make_shared<Definition>(joined.definition())};
}

std::shared_ptr<Subscription> Attachments::Resumer::resume() {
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
            owner_.lifecycle_.rename(*joined, name);
        }
        return joined;
    }
    if (change_ == Change::Never) {
        throw Refusal(Reason::NoSubscription, "there is no subscription '{}', and SUBCHANGE(NEVER) makes none", name);
    }
    if (!request_.mayCreate) {
        throw Refusal(Reason::NoSubscription, "there is no subscription '{}'{}", name,
                      request_.terms ? ": it expired or was deleted while the connection was lost, and gets no "
                                       "publications until a new consumer makes it again"
                                     : "");
    }
    return nullptr;
}

/// The same subscription under a name that lacks its anchor, as Orchard's client of release 1.0 spelt it.
Subscription* Attachments::Resumer::findUnsuffixed() const {
    if (request_.jmsName.empty() || request_.jmsName == wanted_.name || !wanted_.is(Attr::DURABLE, "YES")) {
        return nullptr;
    }
    Subscription* found = subscriptions_.find(request_.jmsName);
    return found != nullptr && found->definition().is(Attr::TOPICOBJ, wanted_.text(Attr::TOPICOBJ)) ? found : nullptr;
}

/// To IBM's client, each BROKERPUBQ has subscriptions of its own. Ours agrees, except in two cases: the whole topic is
/// the same, or BROKERPUBQ has just been added or dropped while messages wait, which suggests an unset variable.
Subscription* Attachments::Resumer::findUnderOtherAnchor() {
    if (!isOwnClient_ || !request_.terms || request_.jmsName.empty() || !wanted_.is(Attr::DURABLE, "YES")) {
        return nullptr;
    }
    Subscription* candidate = nullptr;
    for (Subscription* each : subscriptions_.withPrefix(request_.jmsName)) {
        const Definition& other = each->definition();
        if (!hasJmsName(other, request_.jmsName)) {
            continue;
        }
        if (other.state.topic ==
            owner_.topicObjects_.wholeTopic(wanted_.text(Attr::TOPICOBJ), wanted_.text(Attr::TOPICSTR))) {
            return each;
        }
        const Queue* queue = subscriptions_.managedQueueOf(*each);
        if ((other.name == request_.jmsName || wanted_.name == request_.jmsName) &&
            (change_ == Change::Replace || !each->status.users.empty() ||
             (queue != nullptr && queue->status().depth > 0))) {
            candidate = each;
        }
    }
    return request_.mayAlter && change_ != Change::Never ? candidate : nullptr;
}

std::shared_ptr<Subscription> Attachments::Resumer::rejoin(Subscription& existing) {
    requireMayJoin(existing);
    if (change_ == Change::Never) {
        requireSameQueue(existing);
    } else if (request_.terms || request_.mayAlter) {
        const std::optional<Fixed> changed = compare(existing);
        const bool updates = changed && changed->isSelector() && change_ == Change::Update;
        if (!request_.mayAlter) {
            takeBack(existing, changed);
        } else if (!changed || updates) {
            alter(existing);
        } else if (!request_.terms || !changed->replaces) {
            throw notAlterable(existing, *changed);
        } else if (!existing.status.users.empty()) {
            throw inUse(existing, fmt::format(" with {}, but {} was asked for", summary(existing.definition()),
                                              summary(wanted_)));
        } else {
            requireNoBacklog(existing, *changed);
            return supersede(existing);
        }
    } else if (!wanted_.text(Attr::DEST).empty()) {
        requireSameQueue(existing);
    }
    return existing.shared_from_this();
}

void Attachments::Resumer::requireMayJoin(const Subscription& existing) const {
    const Definition& before = existing.definition();
    if (!request_.mayResume && !request_.mayAlter) {
        throw Refusal(Reason::SubAlreadyExists, "subscription {} already exists", existing.label());
    }
    requireMayResume(existing);
    if (request_.terms && before.state.isShared != wanted_.state.isShared) {
        throw Refusal(Reason::SubAlreadyExists,
                      "subscription {} exists as {} one; unsubscribe first, or use another name", existing.label(),
                      before.state.isShared ? "a shared" : "an unshared");
    }
    const Sharing sharing = request_.terms ? request_.terms->sharing : Sharing::Exclusive;
    if (!existing.status.users.empty() && (sharing == Sharing::Exclusive || sharing != existing.status.sharing)) {
        throw inUse(existing,
                    sharing == Sharing::Shared ? "" : "; to share it, all its consumers need CLONESUP(ENABLED)");
    }
}

void Attachments::Resumer::requireMayResume(const Subscription& existing) const {
    const std::string_view owner = existing.definition().text(Attr::SUBUSER);
    if (owner == principal_.user || principal_.isSystem) {
        // Authority that was taken away also ends the use of what was made with it.
        if (!owner_.authorizer_.allowsTopic(principal_, Right::Resume, existing.settings().stem())) {
            owner_.authorizer_.requireSubscription(principal_, Right::Subscribe, existing.settings());
        }
        return;
    }
    if (existing.definition().is(Attr::VARUSER, "FIXED")) {
        throw Refusal(Reason::IdentityMismatch, "subscription {} has VARUSER(FIXED) and belongs to {}",
                      existing.label(), owner);
    }
    owner_.authorizer_.requireSubscription(principal_, Right::Resume, existing.settings());
}

void Attachments::Resumer::requireSameQueue(const Subscription& existing) const {
    const SubscriptionSettings& settings = existing.settings();
    if (wanted_.is(Attr::DESTCLAS, "MANAGED") ? !settings.managed : !wanted_.is(Attr::DEST, settings.queue)) {
        throw Refusal(Reason::DestClassNotAlterable,
                      "subscription {} delivers to {}, and the consumer would read another", existing.label(),
                      settings.managed ? "a queue of its own" : fmt::format("queue {}", settings.queue));
    }
}

std::optional<Fixed> Attachments::Resumer::compare(const Subscription& existing) {
    const Definition& before = existing.definition();
    const bool namesSameTopic = wanted_.is(Attr::TOPICOBJ, before.text(Attr::TOPICOBJ)) &&
                                wanted_.is(Attr::TOPICSTR, before.text(Attr::TOPICSTR));
    if (namesSameTopic && !before.text(Attr::TOPICOBJ).empty() &&
        owner_.topicObjects_.find(before.text(Attr::TOPICOBJ)) == nullptr) {
        // Its anchor is between DELETE and DEFINE, and will take it along.
        owner_.checks_.place(wanted_, existing.settings().topic);
    } else {
        owner_.checks_.locate(wanted_);
    }
    if (match::isSameSelector(before.text(Attr::SELECTOR), wanted_.text(Attr::SELECTOR))) {
        wanted_.set(Attr::SELECTOR, before.text(Attr::SELECTOR));
    }
    if (wanted_.state.topic != before.state.topic || wanted_.text(Attr::SELECTOR) != before.text(Attr::SELECTOR)) {
        owner_.authorizer_.requireSubscription(principal_, Right::Subscribe, SubscriptionSettings::of(wanted_));
    }
    owner_.checks_.requireDestination(principal_, wanted_);
    return firstDifference(before, wanted_, wanted_.state.topic == before.state.topic);
}

/// A client that reconnects comes back to the subscription as it is now, with a selector updated meanwhile.
void Attachments::Resumer::takeBack(Subscription& existing, const std::optional<Fixed>& changed) {
    const Definition& before = existing.definition();
    if (changed && !changed->isSelector()) {
        throw Refusal(changed->reason, "subscription {} was changed to {} while the connection was lost",
                      existing.label(), summary(before));
    }
    // An old clone may have undone its change while no new one was connected. Then the change is made again.
    if (mayChange_ && (!changed || change_ == Change::Update) &&
        ageOf(before, versionOf(wanted_)) < ageOf(before, currentVersion(before))) {
        owner_.adopt(existing, wanted_);
    }
}

void Attachments::Resumer::alter(Subscription& existing) {
    // Release 1.0 left a subscription behind when its anchor moved.
    if (wanted_.state.topic != existing.settings().topic) {
        owner_.lifecycle_.moveTo(existing, wanted_.state.topic);
    }
    if (!mayChange_) {
        return;
    }
    const int age = ageOf(existing.definition(), versionOf(wanted_));
    const bool isOutdated =
        age != unknownAge && std::ranges::any_of(existing.status.users, [&](const SubscriptionUser& user) {
            return ageOf(existing.definition(), user.version) < age;
        });
    if (isOutdated) {
        owner_.env_.info("{} asks for a former selector or options of {}, and joins the newer clones with {}",
                         peer_.describe(), existing.label(), summary(existing.definition()));
    } else {
        owner_.adopt(existing, wanted_);
    }
}

void Attachments::Resumer::requireNoBacklog(Subscription& existing, const Fixed& changed) {
    const Queue* queue = subscriptions_.managedQueueOf(existing);
    if (change_ == Change::Replace || queue == nullptr || queue->status().depth == 0) {
        return;
    }
    const std::size_t depth = queue->status().depth;
    const std::string text =
        fmt::format("subscription {} has {} and a backlog of {}{}, but {} was asked for. Nothing was changed. If the "
                    "change is meant, {}SUBCHANGE(REPLACE) sets it aside on queue {}, as does orchard receive "
                    "--replace. To look at the backlog, give the subscription's name to orchard browse --subscription",
                    existing.label(), summary(existing.definition()), depth, depth == 1 ? " message" : " messages",
                    summary(wanted_), changed.isSelector() ? "SUBCHANGE(UPDATE) keeps the backlog, and " : "",
                    DeadLetters::retiredName(existing));
    owner_.env_.warn("refused {}: {}", peer_.describe(), text);
    throw Refusal(changed.reason, text);
}

std::shared_ptr<Subscription> Attachments::Resumer::supersede(Subscription& existing) {
    // Whatever can refuse the new one comes before the old one goes.
    owner_.checks_.prepare(principal_, wanted_);
    Definition definition = wanted_;
    for (const Attr administered : {Attr::BOTHRESH, Attr::BOQNAME, Attr::FULLACT, Attr::IDLETIME}) {
        definition.set(administered, existing.definition().text(administered));
    }
    std::shared_ptr<Subscription> replacement =
        owner_.lifecycle_.create(std::move(definition), {!request_.newPublicationsOnly, request_.marksCopies});
    owner_.retire(existing, *replacement);
    return replacement;
}

/// Release 1.0 gave clones in C++ and in Java a subscription each, and both may have a backlog.
void Attachments::Resumer::absorb(Subscription& duplicate, Subscription& survivor) {
    Queue* from = subscriptions_.managedQueueOf(duplicate);
    if (from == nullptr || !duplicate.status.users.empty() || duplicate.settings().topic != survivor.settings().topic ||
        duplicate.definition().state.isShared != survivor.definition().state.isShared) {
        return;
    }
    try {
        requireMayResume(duplicate);
    } catch (const Refusal&) {
        return;
    }
    // What another selector has chosen is only set aside.
    if (Queue* into = subscriptions_.managedQueueOf(survivor);
        into != nullptr && from->status().depth > 0 &&
        !firstDifference(duplicate.definition(), survivor.definition(), true)) {
        if (from->status().depth + into->status().depth <= mostMerged) {
            mergeBacklogs(owner_.env_, *from, *into);
        } else {
            owner_.env_.warn("the backlogs of {} and {} are not merged, because they have more than {} messages; the "
                             "first is set aside, and may repeat publications of the second",
                             duplicate.label(), survivor.label(), mostMerged);
        }
    }
    owner_.retire(duplicate, survivor);
}

} // namespace orchard::core
