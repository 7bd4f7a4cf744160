#include "calls/calls.hpp"

#include "calls/served_options.hpp"

namespace orchard::server {
namespace {

using core::Refusal;
using wire::has;
using wire::Reason;
namespace option = wire::subscribeOption;

void requireSound(const wire::SubscriptionDescriptor& descriptor) {
    requireServedSubscribe(descriptor.options);
    if (has(descriptor.options, option::alternateUser)) {
        throw Refusal(Reason::NotAuthorized, "alternate user authority is not supported");
    }
    if (!has(descriptor.options, option::create | option::resume | option::alter)) {
        throw Refusal(Reason::OptionsError, "a subscribe call must create, resume or alter");
    }
    if (descriptor.level < 0 || descriptor.level > 9) {
        throw Refusal(Reason::OptionsError, "a subscription level is from 0 to 9");
    }
    if (descriptor.priority < wire::priority::asPublished || descriptor.priority > wire::priority::highest) {
        throw Refusal(Reason::PriorityError, "a subscription's priority is from 0 to 9");
    }
    if (descriptor.expiry <= 0 && descriptor.expiry != wire::unlimited) {
        throw Refusal(Reason::ExpiryError, "a subscription's expiry must be above 0");
    }
}

core::Definition definitionOf(const wire::SubscribeCall& body) {
    const wire::SubscriptionDescriptor& descriptor = body.descriptor;
    core::Definition wanted{core::ObjectKind::Subscription, body.name, {}};
    const auto choose = [&](std::string_view attribute, std::int32_t bit, const char* with, const char* without) {
        wanted.set(attribute, has(descriptor.options, bit) ? with : without);
    };
    wanted.set("TOPICOBJ", descriptor.topicObject.view());
    wanted.set("TOPICSTR", body.topic);
    wanted.set("SELECTOR", body.selector);
    wanted.set("SUBLEVEL", descriptor.level);
    wanted.set("USERDATA", body.userData);
    choose("DURABLE", option::durable, "YES", "NO");
    choose("DESTCLAS", option::managed, "MANAGED", "PROVIDED");
    choose("WSCHEMA", option::characterWildcards, "CHAR", "TOPIC");
    choose("REQONLY", option::onRequest, "YES", "NO");
    choose("SUBSCOPE", option::scopeQueueManager, "QMGR", "ALL");
    choose("VARUSER", option::anyUser, "ANY", "FIXED");
    choose("_GROUPED", option::group, "YES", "");
    if (has(descriptor.options, option::setCorrelationId)) {
        wanted.set("DESTCORL", wire::toHex(descriptor.correlationId.view()));
    }
    if (has(descriptor.options, option::setIdentity)) {
        wanted.set("PUBAPPID", descriptor.applicationIdentity.view());
        wanted.set("PUBACCT", wire::toHex(descriptor.accountingToken.view()));
    }
    if (descriptor.priority != wire::priority::asPublished) {
        wanted.set("PUBPRTY", descriptor.priority >= 0 ? std::to_string(descriptor.priority) : "ASQDEF");
    }
    if (descriptor.expiry != wire::unlimited) {
        wanted.set("EXPIRY", descriptor.expiry);
    }
    return wanted;
}

} // namespace

std::string withoutAnchor(std::string_view name, std::string_view anchor) {
    return std::string(name.substr(0, name.size() - (name.ends_with(anchor) ? anchor.size() : 0)));
}

std::int32_t subscribeWith(Conversation& conversation, wire::SubscribeCall& body, std::int32_t providedQueue) {
    core::Session& session = conversation.session();
    const std::int32_t options = body.descriptor.options;
    core::SubscribeRequest request{.wanted = definitionOf(body),
                                   .mayCreate = has(options, option::create),
                                   .mayResume = has(options, option::resume),
                                   .mayAlter = has(options, option::alter),
                                   .newPublicationsOnly = has(options, option::newPublicationsOnly)};
    conversation.dialect().prepareSubscribe(request);
    conversation.checkQuiescing(options);
    requireSound(body.descriptor);
    if (!has(options, option::managed) && providedQueue > 0) {
        const core::Handle& queue = session.handle(providedQueue);
        request.wanted.set("DEST", queue.name);
        if (has(options, option::setIdentity)) {
            conversation.manager().authorize(session.peer().principal, core::Right::SetIdentity, queue.kind,
                                             queue.name);
        }
    }
    // Outside JMS, a subscription's copies are known by their CorrelId, which is its SUBID unless it chose one.
    const bool isJms = request.terms.has_value();
    if (!isJms && !has(options, option::group)) {
        request.wanted.set("_MARKS", "YES");
    }
    const core::Session::Subscribed made = session.subscribe(std::move(request));
    conversation.engine().grants().admitSubscriber(conversation, made);
    // Another conversation may have made it a moment ago.
    if (made.subscription.subscription->settings().durable) {
        conversation.dependOn(conversation.engine().journal().latest());
    }
    // Orchard's client learns the SUBID instead, to know the subscription again after a reconnection.
    if (!isJms || conversation.terms().isOrchard) {
        const std::string_view digits = made.subscription.subscription->definition().text(isJms ? "SUBID" : "DESTCORL");
        body.descriptor.correlationId = wire::Id::from(wire::fromHex(digits).value_or(""));
    }
    body.subscriptionHandle = made.subscription.number;
    body.resolvedTopic = made.subscription.topic;
    return made.queue != nullptr ? made.queue->number : providedQueue;
}

void subscribe(Conversation& conversation, Call& call) {
    wire::SubscribeCall body = wire::readSubscribeCall(call.body);
    conversation.answer(
        call, [&](wire::CallHeader& result) { result.handle = subscribeWith(conversation, body, call.handle); },
        [&](wire::Writer& writer) { write(writer, body); });
}

} // namespace orchard::server
