#include "calls/calls.hpp"

#include "wire/no_local.hpp"

namespace orchard::server {
namespace {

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
    const auto choose = [&](core::Attr attribute, std::int32_t bit, const char* with, const char* without) {
        wanted.set(attribute, has(descriptor.options, bit) ? with : without);
    };
    wanted.set(Attr::TOPICOBJ, descriptor.topicObject.view());
    wanted.set(Attr::TOPICSTR, body.topic);
    wanted.set(Attr::SELECTOR, body.selector);
    wanted.set(Attr::SUBLEVEL, descriptor.level);
    wanted.set(Attr::USERDATA, body.userData);
    choose(Attr::DURABLE, option::durable, "YES", "NO");
    choose(Attr::DESTCLAS, option::managed, "MANAGED", "PROVIDED");
    choose(Attr::WSCHEMA, option::characterWildcards, "CHAR", "TOPIC");
    choose(Attr::REQONLY, option::onRequest, "YES", "NO");
    choose(Attr::SUBSCOPE, option::scopeQueueManager, "QMGR", "ALL");
    choose(Attr::VARUSER, option::anyUser, "ANY", "FIXED");
    wanted.state.isGrouped = has(descriptor.options, option::group);
    if (has(descriptor.options, option::setCorrelationId)) {
        wanted.set(Attr::DESTCORL, wire::toHex(descriptor.correlationId.view()));
    }
    if (has(descriptor.options, option::setIdentity)) {
        wanted.set(Attr::PUBAPPID, descriptor.applicationIdentity.view());
        wanted.set(Attr::PUBACCT, wire::toHex(descriptor.accountingToken.view()));
    }
    if (descriptor.priority != wire::priority::asPublished) {
        wanted.set(Attr::PUBPRTY, descriptor.priority >= 0 ? std::to_string(descriptor.priority) : "ASQDEF");
    }
    if (descriptor.expiry != wire::unlimited) {
        wanted.set(Attr::EXPIRY, descriptor.expiry);
    }
    return wanted;
}

/// A call that only resumes is told what the subscription is, as far as it has room for the strings. IBM documents
/// that its topic fields stay unchanged, so only the resolved string tells the topic.
void describeResumed(const core::Definition& found, wire::SubscribeCall& body) {
    wire::SubscriptionDescriptor& descriptor = body.descriptor;
    const auto ifRoom = [](const wire::StringPlace& place, std::string& field, std::string_view text) {
        if (std::cmp_less_equal(text.size(), place.bufferSize)) {
            field = text;
        }
    };
    const std::string_view selector = found.text(Attr::SELECTOR), origin = found.state.rare->excludedOrigin.view();
    ifRoom(descriptor.selectorPlace, body.selector,
           origin.empty() ? std::string(selector) : wire::withNoLocal(selector, origin));
    ifRoom(descriptor.userDataPlace, body.userData, found.text(Attr::USERDATA));
    descriptor.expiry =
        static_cast<std::int32_t>(api::parseInteger(found.text(Attr::EXPIRY)).value_or(wire::unlimited));
    descriptor.level = static_cast<std::int32_t>(found.number(Attr::SUBLEVEL));
    descriptor.priority = found.is(Attr::PUBPRTY, "ASQDEF")
                              ? wire::priority::asDefined
                              : static_cast<std::int32_t>(
                                    api::parseInteger(found.text(Attr::PUBPRTY)).value_or(wire::priority::asPublished));
    descriptor.correlationId = wire::Id::from(wire::fromHex(found.text(Attr::DESTCORL)).value_or(""));
    descriptor.applicationIdentity = found.text(Attr::PUBAPPID);
    descriptor.accountingToken = wire::Octets<32>::from(wire::fromHex(found.text(Attr::PUBACCT)).value_or(""));
    descriptor.options &= ~(option::anyUser | option::fixedUser);
    descriptor.options |= (found.is(Attr::VARUSER, "ANY") ? option::anyUser : option::fixedUser) |
                          (found.is(Attr::WSCHEMA, "CHAR") ? option::characterWildcards : option::topicWildcards) |
                          (found.is(Attr::REQONLY, "YES") ? option::onRequest : 0) |
                          (found.is(Attr::SUBSCOPE, "QMGR") ? option::scopeQueueManager : 0);
}

} // namespace

std::string withoutAnchor(std::string_view name, std::string_view anchor) {
    return std::string(name.substr(0, name.size() - (name.ends_with(anchor) ? anchor.size() : 0)));
}

core::BatchNumber subscribeWith(Conversation& conversation, wire::SubscribeCall& body, wire::CallHeader& result) {
    const std::int32_t providedQueue = result.handle;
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
        request.wanted.set(Attr::DEST, queue.name);
        if (has(options, option::setIdentity)) {
            conversation.manager().authorizer().require(session.peer().principal, core::Right::SetIdentity, queue.kind,
                                                        queue.name);
        }
    }
    // Outside JMS, a subscription's copies are known by their CorrelId, which is its SUBID unless it chose one.
    const bool isJms = request.terms.has_value();
    request.marksCopies = !isJms && !has(options, option::group);
    const core::Session::Subscribed made =
        conversation.traced([&] { return session.subscribe(std::move(request)); },
                            [&] {
                                return Activity{.operation = wire::pcf::Operation::Subscribe,
                                                .object = body.descriptor.topicObject.str(),
                                                .topic = body.topic};
                            });
    const core::BatchNumber granted = conversation.engine().grants().admitSubscriber(conversation, made);

    // Orchard's client learns the SUBID instead, to know the subscription again after a reconnection.
    if (!isJms || conversation.terms().isOrchard) {
        const std::string_view digits =
            made.subscription.subscription->definition().text(isJms ? Attr::SUBID : Attr::DESTCORL);
        body.descriptor.correlationId = wire::Id::from(wire::fromHex(digits).value_or(""));
    }
    if (!conversation.terms().isOrchard && !has(options, option::create | option::alter)) {
        describeResumed(made.subscription.subscription->definition(), body);
    }
    body.subscriptionHandle = made.subscription.number;
    body.resolvedTopic = made.subscription.topic;
    result.handle = made.queue != nullptr ? made.queue->number : providedQueue;
    return std::max(made.batch, granted);
}

void subscribe(Conversation& conversation, Call& call) {
    wire::SubscribeCall body = wire::readSubscribeCall(call.body);
    conversation.answer(
        call, [&](wire::CallHeader& result) { return subscribeWith(conversation, body, result); },
        [&](wire::Writer& writer) { write(writer, body); });
}

} // namespace orchard::server
