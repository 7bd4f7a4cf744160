#include "client/objects.hpp"

#include <wire/subscription_name.hpp>

namespace orchard::mq {
namespace {

using api::DestinationAccess;
using api::Property;
using wire::SegmentType;

void requireFits(const char* option, std::string_view value, std::size_t most) {
    if (value.size() > most) {
        throw jms::IllegalArgumentException(
            fmt::format("a subscription's {} has up to {} bytes, and {} has more", option, most, api::quote(value)));
    }
}

} // namespace

std::int32_t quiesceOption(const api::Settings& factory, const jms::Destination& destination) {
    return settingsFor(Property::FailIfQuiesce, factory, destination).flag(Property::FailIfQuiesce)
               ? wire::openOption::failIfQuiescing
               : 0;
}

wire::OpenCall openCallFor(const api::Settings& factory, const jms::Destination& destination, std::int32_t options) {
    const api::DestinationData& data = DestinationAccess::data(destination);
    wire::OpenCall call{.options = options | quiesceOption(factory, destination)};
    wire::ObjectDescriptor& descriptor = call.object.descriptor;
    if (data.kind == api::ObjectKind::Topic) {
        descriptor.type = wire::object::topic;
        descriptor.name = anchorOf(factory, destination);
        call.object.topic = data.name;
    } else {
        descriptor.name = data.name;
        descriptor.queueManager = data.settings.text(Property::QManager);
    }
    return call;
}

wire::SubscribeCall subscribeCallFor(const api::Settings& factory, const jms::Destination& topic,
                                     const jms::SubscriptionOptions& options) {
    requireFits("group", options.group, sizeof(wire::Id));
    requireFits("correlation id", options.correlationId, sizeof(wire::Id));
    requireFits("application identity", options.applicationIdentity, sizeof(wire::Descriptor::applicationIdentity));
    requireFits("accounting token", options.accountingToken, sizeof(wire::Descriptor::accountingToken));
    using namespace wire::subscribeOption;
    const bool byCharacter =
        options.characterWildcards ||
        settingsFor(Property::WildcardFormat, factory, topic).choice<api::WildcardFormat>(Property::WildcardFormat) ==
            api::WildcardFormat::CharOnly;
    const auto bitsIf = [](bool wanted, std::int32_t bits) { return wanted ? bits : 0; };
    wire::SubscribeCall call;
    call.topic = DestinationAccess::data(topic).name;
    call.userData = options.userData;
    call.selector = options.selector;
    call.descriptor.topicObject = anchorOf(factory, topic);
    call.descriptor.level = options.level;
    call.descriptor.correlationId = wire::Id::from(options.group.empty() ? options.correlationId : options.group);
    call.descriptor.applicationIdentity = options.applicationIdentity;
    call.descriptor.accountingToken = wire::Octets<32>::from(options.accountingToken);
    call.descriptor.priority = options.priority.value_or(wire::priority::asPublished);
    call.descriptor.expiry =
        options.expiry.count() > 0 ? std::chrono::ceil<Tenths>(options.expiry).count() : wire::unlimited;
    call.descriptor.options =
        create | quiesceOption(factory, topic) | (byCharacter ? characterWildcards : topicWildcards) |
        bitsIf(!options.name.empty(), resume | (options.fixedUser ? fixedUser : anyUser)) |
        bitsIf(options.durable, durable) | bitsIf(!options.queue, managed) |
        bitsIf(!options.group.empty(), group | setCorrelationId) |
        bitsIf(options.newPublicationsOnly, newPublicationsOnly) | bitsIf(options.publicationsOnRequest, onRequest) |
        bitsIf(options.queueManagerScope, scopeQueueManager) |
        bitsIf(!options.correlationId.empty(), setCorrelationId) |
        bitsIf(!options.applicationIdentity.empty() || !options.accountingToken.empty(), setIdentity);
    return call;
}

std::string factoryAnchor(const api::Settings& factory) {
    return anchorOf(factory, jms::Topic{"without an anchor of its own"});
}

std::string subscriptionName(const Transport& transport, std::string_view name, bool durable) {
    return wire::jmsSubscriptionName(transport.peer().queueManager.view(), transport.identity().clientId, name,
                                     durable) +
           factoryAnchor(transport.factory());
}

void addPublishOptions(wire::PutOptions& options, const jms::PublishOptions& publish) {
    options.options |= (publish.retain ? wire::putOption::retain : 0) |
                       (publish.queueManagerScope ? wire::putOption::scopeQueueManager : 0);
    if (publish.level != options.publicationLevel) {
        options.version = 3;
        options.publicationLevel = publish.level;
    }
}

Opened openObject(Lock& lock, Conversation& conversation, const wire::OpenCall& call, const std::string& attempt) {
    Opened opened;
    const auto writeBody = [&](wire::Writer& writer) { write(writer, conversation.suited(call)); };
    const auto readBody = [&](wire::Reader& reply) { opened.reply = wire::readOpenCall(reply); };
    opened.handle = conversation.call(lock, SegmentType::Open, 0, writeBody, readBody).require(attempt);
    return opened;
}

void Target::open(Lock& lock, Conversation& conversation) {
    const Opened opened = openObject(lock, conversation, call, attempt);
    handle = opened.handle;
    defaults = opened.reply.defaults;
    epoch = conversation.epoch();
}

Subscribed subscribe(Lock& lock, Conversation& conversation, const wire::SubscribeCall& call,
                     std::int32_t providedQueue, const std::string& attempt) {
    Subscribed handles;
    const auto writeBody = [&](wire::Writer& writer) { write(writer, call); };
    const auto readBody = [&](wire::Reader& reply) {
        const wire::SubscribeCall answer = wire::readSubscribeCall(reply);
        handles.subscription = answer.subscriptionHandle;
        handles.id = answer.descriptor.correlationId;
    };
    handles.queue = conversation.call(lock, call.type, providedQueue, writeBody, readBody).require(attempt);
    return handles;
}

int requestPublications(Lock& lock, Conversation& conversation, std::int32_t subscription,
                        const jms::Destination& topic) {
    wire::PublicationRequest request;
    const auto writeBody = [&](wire::Writer& writer) {
        writer.int32(1);
        writer.write(request);
    };
    const auto readBody = [&](wire::Reader& reply) {
        reply.int32();
        request = reply.read<wire::PublicationRequest>();
    };
    const Result result = conversation.call(lock, SegmentType::RequestPublications, subscription, writeBody, readBody);
    if (result.header.reason != Reason::NoRetainedMsg) {
        result.require("cannot request the publications of " + topic.toString());
    }
    return request.publications;
}

void closeHandles(Lock& lock, Conversation& conversation, std::initializer_list<std::int32_t> handles) {
    completes([&] {
        Conversation::Ticket last = 0;
        for (const std::int32_t handle : handles) {
            if (handle > 0) {
                last = conversation.post(SegmentType::Close, handle, [](wire::Writer& writer) { writer.int32(0); });
            }
        }
        conversation.await(lock, last);
    });
}

} // namespace orchard::mq
