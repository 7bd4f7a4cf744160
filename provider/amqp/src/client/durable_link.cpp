#include "client/durable_link.hpp"

#include "client/management.hpp"
#include "client/sources.hpp"

#include <api/text.hpp>

namespace orchard::amqp {
namespace {

using api::SubChange;

std::string artemisQueueOf(const Transport& transport, const std::string& name) {
    return transport.clientId().empty() ? name + ":global" : transport.clientId() + "." + name;
}

/// Artemis reads a link's name only up to a bar, so each can be unique.
std::string uniqueLinkName(Transport& transport, const std::string& stem) {
    return fmt::format("{}|{}", stem, transport.nextNumber());
}

} // namespace

/// Artemis does not tell a subscription's topic. So this asks for the wanted topic with the filters that were found,
/// while the durable link is attached: Artemis replaces no subscription that has a consumer, and its answer shows
/// whether it would have.
class DurableLink::Probe final : public Link {
public:
    explicit Probe(DurableLink& owner)
        : Link{owner.channel(), {.receives = true, .durable = true, .attempt = owner.terms().attempt}}, owner_{owner} {}

    void start() {
        attachAs(uniqueLinkName(transport(), owner_.name_), [this](pn_terminus_t* source) {
            describeSource(source, transport(), {owner_.wanted_.address, owner_.found_.selector, owner_.found_.noLocal},
                           {.kind = NodeKind::Topic, .shared = true, .durable = true});
        });
    }
    void stop() { giveUp(nullptr); }

private:
    void answered() override {
        stop();
        owner_.compare(true);
    }

    void refused(const Condition& condition) override {
        stop();
        if (condition.reason == Reason::SubscriptionInUse) {
            // An unshared subscription that matches is refused only for its limit of one consumer.
            owner_.compare(condition.text.find(artemisConsumerLimit) != std::string::npos);
        } else {
            owner_.leave(condition.failureOf(terms().attempt));
        }
    }

    DurableLink& owner_;
};

DurableLink::DurableLink(Channel& channel, const jms::Destination& topic, const jms::SubscriptionOptions& options,
                         std::function<void()> onEnd)
    : ReceiverLink{channel, consumerTerms(channel.transport(), topic, options), std::move(onEnd)}, name_{options.name},
      wanted_{definitionOf(transport(), topic, options)},
      change_{transport().factory().choice<SubChange>(api::Property::SubChange)},
      probe_{std::make_unique<Probe>(*this)} {
    if (!transport().broker().isArtemis && transport().clientId().empty() && change_ != SubChange::Replace) {
        refuse(terms().attempt, "a durable subscription with neither a client id nor SUBCHANGE(REPLACE)");
    }
}

DurableLink::~DurableLink() = default;

void DurableLink::open(Lock& lock) {
    channel().retrying(lock, [&] {
        try {
            return openNow(lock);
        } catch (const jms::JMSException&) {
            if (!difference_) {
                throw;
            }
        }
        if (change_ != SubChange::Replace) {
            requireNoBacklog(lock, *difference_);
        }
        replaces_ = true;
        openNow(lock);
    });
}

void DurableLink::attach() {
    const bool isArtemis = transport().broker().isArtemis, isGlobal = transport().clientId().empty();
    difference_.reset();
    // The JMS mapping finds a subscription without a client id by a capability of the link, which Proton cannot send.
    if (std::exchange(replaces_, false) || (isGlobal && !isArtemis)) {
        return define();
    }
    // Artemis puts the container id before the name, and reads what follows two colons as a queue's whole name.
    const std::string stem = isGlobal ? "::" + artemisQueueOf(transport(), name_) : name_;
    step_ = Step::Resuming;
    attachAs(isArtemis ? uniqueLinkName(transport(), stem) : terms().name,
             [](pn_terminus_t* source) { pn_terminus_set_type(source, PN_UNSPECIFIED); });
}

void DurableLink::define() {
    step_ = Step::Defining;
    Link::attach();
}

void DurableLink::answered() {
    if (step_ == Step::Defining || change_ == SubChange::Never) {
        return accept();
    }
    found_ = Definition::of(pn_link_remote_source(get()));
    transport().broker().isArtemis ? probe_->start() : compare(found_.address == wanted_.address);
}

void DurableLink::refused(const Condition& condition) {
    if (step_ == Step::Leaving) {
        return giveUp(std::exchange(causeOfLeaving_, nullptr));
    }
    if (step_ == Step::Defining || condition.reason != Reason::UnknownObjectName) {
        return Link::refused(condition);
    }
    if (change_ == SubChange::Never || isReturning()) {
        const char* why = isReturning() ? ": it was deleted while this consumer was not attached, and gets no "
                                          "publications until a new consumer makes it again"
                                        : ", and SUBCHANGE(NEVER) makes none";
        return giveUp(failure(Reason::NoSubscription, fmt::format("{}: there is no subscription {}{}", terms().attempt,
                                                                  api::quote(name_), why)));
    }
    giveUp(nullptr);
    transport().flush(); // The next link may have the same name.
    define();
}

void DurableLink::compare(bool hasSameTopic) {
    if (!isAttaching()) {
        return;
    }
    if (transport().broker().isArtemis) { // It gave the name of the subscription's queue.
        found_.address = hasSameTopic ? wanted_.address : "";
    }
    // As on a queue manager, a consumer that reconnects takes the selector as it is now.
    if (hasSameTopic && found_.noLocal == wanted_.noLocal && (isReturning() || found_.hasSelectorOf(wanted_))) {
        return accept();
    }
    difference_ = hasSameTopic ? Reason::SelectorNotAlterable : Reason::TopicNotAlterable;
    leave(failure(*difference_,
                  describeMismatch(isReturning() ? " since it was changed while the connection was lost" : "")));
}

/// It stays attaching until the broker has let go, since a subscription that has a consumer cannot be replaced.
void DurableLink::leave(std::exception_ptr cause) {
    if (isAttaching()) {
        step_ = Step::Leaving;
        causeOfLeaving_ = std::move(cause);
        pn_link_detach(get());
    }
}

void DurableLink::ended() {
    probe_->stop();
    ReceiverLink::ended();
}

std::string DurableLink::describeMismatch(const std::string& state) const {
    return fmt::format("{}: subscription {} has {}{}, but {} was asked for", terms().attempt, api::quote(name_),
                       found_.summary(), state, wanted_.summary());
}

/// An empty drain does not prove that there is no backlog: messages may be delayed or in a transaction.
///
/// Management's updateQueue cannot stand in for the replacement that follows: Artemis 2.57 applies its new filter, but
/// goes on telling links the old one.
void DurableLink::requireNoBacklog(Lock& lock, Reason reason) {
    const std::string remedy = ". Nothing was changed. If the change is meant, SUBCHANGE(REPLACE) or --replace makes "
                               "it and discards the backlog. SUBCHANGE(NEVER) reads the subscription as it is";
    if (!transport().broker().isArtemis) {
        fail(reason, describeMismatch(" and perhaps a backlog, which AMQP cannot count") + remedy);
    }
    QueueStatus status;
    try {
        status = inquireQueue(lock, channel(), artemisQueueOf(transport(), name_));
    } catch (const jms::JMSException& error) {
        transport().requireWorking();
        fail(reason, "{}{}. To count the backlog, this user needs Artemis's permission manage ({})",
             describeMismatch(" and perhaps a backlog"), remedy, error.what());
    }
    found_.address = status.address;
    if (status.consumers > 0) {
        fail(Reason::SubscriptionInUse, describeMismatch(" and is in use"));
    }
    if (status.messages != 0) {
        fail(reason, describeMismatch(fmt::format(" and a backlog of {} message{}", status.messages,
                                                  status.messages == 1 ? "" : "s")) +
                         remedy);
    }
}

} // namespace orchard::amqp
