#include "standard/subscription.hpp"

#include <match/selector.hpp>
#include <wire/no_local.hpp>

namespace orchard::mq::standard {
namespace {

using api::Property;
using api::SubChange;
namespace option = wire::subscribeOption;
namespace spi = wire::spi;

/// IBM's client marks a shared subscription with this user data.
constexpr std::string_view sharedMark = "Shared Subscription";

std::string withDoubledQuotes(std::string_view text) {
    std::string doubled;
    for (const char each : text) {
        doubled.append(each == '\'' ? 2 : 1, each);
    }
    return doubled;
}

spi::Subscribe byName(std::string name) {
    spi::Subscribe subscribe;
    subscribe.call.name = std::move(name);
    wire::SubscriptionDescriptor& descriptor = subscribe.call.descriptor;
    descriptor.options = option::resume | option::durable | option::managed | option::anyUser;
    descriptor.alternateSecurityId.raw.fill(' ');
    descriptor.namePlace.bufferSize = roomForString;
    return subscribe;
}

} // namespace

Subscription::Subscription(const Lock& lock, Session& session, const jms::Destination& topic,
                           const jms::SubscriptionOptions& options, std::string attempt)
    : session_{session}, options_{options}, attempt_{std::move(attempt)},
      change_{session.factory().choice<SubChange>(Property::SubChange)},
      clientId_{session.transport(lock).identity().clientId},
      connectionId_{wire::toHex(session.facts(lock).connectionId.view())} {
    const bool isCloned = options.durable && session.factory().flag(Property::CloneSupp);
    if (options.queue && (options.shared || isCloned)) {
        refuse(attempt_, "a shared or cloned subscription with a queue of the program's choice");
    }
    if (options.shared && !options.userData.empty()) {
        refuse(attempt_, "user data on a shared subscription");
    }
    if (options.shared) {
        session.requireJms2(lock, attempt_, "a shared subscription");
    }
    wanted_ = {.call = subscribeCallFor(session.factory(), topic, options),
               .admitsOthers = options.shared || isCloned,
               .isShared = options.shared,
               .isNamed = !options.name.empty(),
               .openOptions = wire::openOption::inputAsDefined | wire::openOption::browse | wire::openOption::inquire |
                              quiesceOption(session.factory(), topic)};
    wire::SubscribeCall& call = wanted_.call;
    wire::SubscriptionDescriptor& descriptor = call.descriptor;
    descriptor.alternateSecurityId.raw.fill(' ');
    descriptor.topicPlace.bufferSize = roomForString;
    descriptor.selectorPlace.bufferSize = descriptor.resolvedTopicPlace.bufferSize = roomForString;
    if (wanted_.isNamed) {
        descriptor.namePlace.bufferSize = roomForString;
        descriptor.options = (descriptor.options & ~option::resume) | option::alter;
    }
    if (options.shared) {
        call.userData = sharedMark;
    }
    if (options.noLocal && !clientId_.empty()) {
        call.selector = wire::withNoLocal(options.selector, withDoubledQuotes(clientId_));
    }
    const auto allowed = api::DestinationAccess::data(topic).settings.choice<api::Allowed>(Property::ReadAheadAllowed);
    if (allowed == api::Allowed::No) {
        descriptor.options |= option::noReadAhead;
        wanted_.openOptions |= wire::openOption::noReadAhead;
    } else if (allowed == api::Allowed::Yes && endsWithConsumer() && session.calls(lock).isShared()) {
        descriptor.options |= option::readAhead;
        wanted_.openOptions |= wire::openOption::readAhead;
    }
}

Subscription::Handles Subscription::open(Lock& lock) {
    if (wanted_.isNamed) {
        wanted_.call.name = subscriptionName(session_.transport(lock), options_.name, options_.durable);
    }
    const bool isReturning = openedAt_.has_value();
    std::optional<Handles> handles;
    // The call that IBM's client makes would replace a subscription that differs, and discard its backlog.
    if (options_.durable && (change_ != SubChange::Replace || isReturning)) {
        handles = resume(lock);
        if (!handles && (isReturning || change_ == SubChange::Never)) {
            fail(Reason::NoSubscription, "{}: there is no subscription {}{}", attempt_, api::quote(wanted_.call.name),
                 isReturning ? " on the queue manager that the connection has returned to"
                             : ", and SUBCHANGE(NEVER) makes none");
        }
    }
    if (!handles) {
        spi::Subscribe call = wanted_;
        if (isReturning && options_.expiry.count() > 0) {
            call.call.descriptor.expiry =
                std::chrono::ceil<Tenths>(*openedAt_ + options_.expiry - Clock::now()).count();
            if (call.call.descriptor.expiry <= 0) {
                fail(Reason::NoSubscription, attempt_ + ": the subscription has expired");
            }
        }
        handles = subscribe(lock, call);
        joinedTopic_ = call.call.resolvedTopic;
    }
    openedAt_ = openedAt_.value_or(Clock::now());
    return *handles;
}

/// JMS has no subscription with a provided queue, so that is made with the plain MQSUB.
Subscription::Handles Subscription::subscribe(Lock& lock, spi::Subscribe& call) {
    Calls& calls = session_.calls(lock);
    if (!options_.queue) {
        const std::int32_t queue = calls.subscribe(lock, call, attempt_);
        return {call.call.subscriptionHandle, queue, call.readAhead};
    }
    const std::int32_t access = wanted_.openOptions | wire::openOption::output;
    const std::int32_t queue =
        calls.open(lock, destinationOpen(session_.factory(), *options_.queue, access), attempt_).handle;
    const Result result = session_.conversation(lock).call(
        lock, call.call.type, queue, [&](wire::Writer& writer) { write(writer, call.call); },
        [&](wire::Reader& reply) { call.call = wire::readSubscribeCall(reply); });
    if (result.failed()) {
        calls.close(lock, queue);
        result.require(attempt_);
    }
    return {call.call.subscriptionHandle, queue, wire::readAhead::no};
}

/// The reply describes the subscription, but gives its topic only as the resolved string. The call names no topic or
/// selector, so that a mere echo cannot pass for agreement.
std::optional<Subscription::Handles> Subscription::resume(Lock& lock) {
    spi::Subscribe call = wanted_;
    call.call = byName(wanted_.call.name).call;
    wire::SubscriptionDescriptor& descriptor = call.call.descriptor;
    descriptor.options = option::resume | (wanted_.call.descriptor.options &
                                           (option::durable | option::managed | option::anyUser | option::fixedUser |
                                            option::failIfQuiescing | option::noReadAhead));
    descriptor.topicPlace.bufferSize = descriptor.selectorPlace.bufferSize = roomForString;
    descriptor.userDataPlace.bufferSize = descriptor.resolvedTopicPlace.bufferSize = roomForString;
    // The handles are not declared before the call: g++ 12 drops the initialisation of a struct that a call assigns to,
    // even if that throws.
    try {
        const Handles handles = subscribe(lock, call);
        try {
            requireSame(lock, call.call);
        } catch (const jms::JMSException&) {
            close(lock, handles);
            throw;
        }
        return handles;
    } catch (const jms::JMSException& error) {
        return error.reason() == static_cast<int>(Reason::NoSubscription) ? std::nullopt : throw;
    }
}

/// No call gives an anchor's topic string, so a subscription is made for a moment, to see where it lands.
std::string Subscription::resolveTopic(Lock& lock) {
    const wire::SubscribeCall& wanted = wanted_.call;
    if (wanted.descriptor.topicObject.view().empty()) {
        return wanted.topic;
    }
    spi::Subscribe trial{.openOptions = wanted_.openOptions};
    trial.call.topic = wanted.topic;
    trial.call.descriptor = {.options =
                                 option::create | option::managed | option::newPublicationsOnly |
                                 (wanted.descriptor.options & (option::characterWildcards | option::topicWildcards)),
                             .topicObject = wanted.descriptor.topicObject};
    trial.call.descriptor.resolvedTopicPlace.bufferSize = roomForString;
    const std::int32_t queue = session_.calls(lock).subscribe(lock, trial, attempt_);
    close(lock, {trial.call.subscriptionHandle, queue});
    return trial.call.resolvedTopic;
}

void Subscription::requireSame(Lock& lock, const wire::SubscribeCall& found) {
    const wire::SubscribeCall& wanted = wanted_.call;
    const wire::SubscriptionDescriptor &is = found.descriptor, &asked = wanted.descriptor;
    if (change_ == SubChange::Never) {
        return;
    }
    const auto refuseIf = [&](bool differs, Reason reason, const std::string& what) {
        if (differs) {
            fail(reason, "{}: subscription {} has {}. Nothing was changed. {}", attempt_, api::quote(wanted.name), what,
                 openedAt_ ? "It was replaced while the connection was lost"
                           : "If the change is meant, set SUBCHANGE(REPLACE), with which this queue manager discards "
                             "the backlog of another topic or selector");
        }
    };
    // It may have stayed behind when its anchor moved, which is no reason to end a consumer that had it.
    refuseIf(found.resolvedTopic != joinedTopic_ && found.resolvedTopic != resolveTopic(lock),
             Reason::TopicNotAlterable, "the topic " + api::quote(found.resolvedTopic));
    joinedTopic_ = found.resolvedTopic;
    refuseIf(!match::isSameSelector(found.selector, wanted.selector), Reason::SelectorNotAlterable,
             found.selector.empty() ? "no selector" : "the selector " + api::quote(found.selector));
    refuseIf(is.level != asked.level, Reason::SublevelNotAlterable, fmt::format("level {}", is.level));
    const auto differsIn = [&](std::int32_t bits) { return wire::has(is.options ^ asked.options, bits); };
    refuseIf(differsIn(option::characterWildcards), Reason::TopicNotAlterable, "another scheme of wildcards");
    refuseIf(is.expiry != asked.expiry, Reason::SubAlreadyExists, "another expiry");
    const bool setsIdentity = wire::has(asked.options, option::setIdentity);
    refuseIf(differsIn(option::onRequest | option::scopeQueueManager) ||
                 wire::has(is.options & ~asked.options, option::anyUser | option::fixedUser) ||
                 is.priority != asked.priority || (!options_.shared && found.userData != wanted.userData) ||
                 (wire::has(asked.options, option::setCorrelationId) && is.correlationId != asked.correlationId) ||
                 (setsIdentity && (is.applicationIdentity.view() != asked.applicationIdentity.view() ||
                                   is.accountingToken != asked.accountingToken)),
             Reason::SubAlreadyExists, "other options");
}

void Subscription::close(Lock& lock, const Handles& handles) {
    for (const std::int32_t handle : {handles.subscription, handles.queue}) {
        if (handle > 0) {
            session_.calls(lock).close(lock, handle);
        }
    }
}

bool Subscription::isLocal(const Arrival& arrival) const try {
    if (!options_.noLocal) {
        return false;
    }
    wire::MessageParts parts = wire::takeAllApart(arrival.descriptor, arrival.data);
    while (const std::optional<std::string_view> folder = parts.folders.next()) {
        if (clientId_.empty() ? folder->starts_with("<jms>") && findElement(*folder, "Uci") == connectionId_
                              : folder->starts_with("<usr>") && findElement(*folder, "XMSC_CLIENT_ID") == clientId_) {
            return true;
        }
    }
    return false;
} catch (const wire::WireError&) {
    return false; // This client's own headers are well formed.
}

void Subscription::remove(Lock& lock, Session& session, const std::string& name) {
    const std::string attempt = "cannot unsubscribe " + api::quote(name);
    Calls& calls = session.calls(lock);
    bool mayBeGone = false;
    session.retrying(lock, [&] {
        spi::Subscribe subscribe = byName(subscriptionName(session.transport(lock), name, true));
        subscribe.openOptions = wire::openOption::inputShared;
        std::int32_t queue = 0;
        try {
            queue = calls.subscribe(lock, subscribe, attempt);
        } catch (const jms::InvalidDestinationException&) {
            return mayBeGone ? void() : throw;
        }
        mayBeGone = true;
        const std::int32_t handle = subscribe.call.subscriptionHandle;
        const Result result = calls.close(lock, handle, wire::closeOption::removeSubscription);
        if (result.failed()) {
            calls.close(lock, handle);
        }
        if (queue > 0) {
            calls.close(lock, queue);
        }
        result.require(attempt);
    });
}

} // namespace orchard::mq::standard
