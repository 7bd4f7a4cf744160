#include "client/sources.hpp"

#include "mapping/selectors.hpp"

#include <api/amqp_settings.hpp>
#include <api/text.hpp>
#include <match/selector.hpp>

namespace orchard::amqp {
namespace {

void checkSelector(const std::string& selector, const std::string& attempt) try {
    [[maybe_unused]] const match::Selector parsed{selector};
} catch (const match::SelectorError& error) {
    fail(Reason::SelectorSyntaxError, attempt + ": " + error.what());
}

void checkOptions(const Transport& transport, const jms::SubscriptionOptions& options, const std::string& attempt) {
    const char* beyond = options.queue                                       ? "queue"
                         : !options.group.empty()                            ? "group"
                         : options.publicationsOnRequest                     ? "publicationsOnRequest"
                         : options.level != jms::SubscriptionOptions{}.level ? "level"
                         : options.queueManagerScope                         ? "queueManagerScope"
                         : !options.userData.empty()                         ? "userData"
                         : options.fixedUser                                 ? "fixedUser"
                         : options.expiry.count() != 0                       ? "expiry"
                         : options.priority                                  ? "priority"
                         : !options.correlationId.empty()                    ? "correlationId"
                         : !options.applicationIdentity.empty()              ? "applicationIdentity"
                         : !options.accountingToken.empty()                  ? "accountingToken"
                                                                             : nullptr;
    if (beyond != nullptr) {
        refuse(attempt, fmt::format("the subscription option {}", beyond));
    }
    // Artemis names a subscription's queue like this, and may add to it after a colon. It keeps only what is before a
    // bar or after two colons, which could be the name of somebody else's subscription.
    const std::string queue = transport.clientId() + "." + options.name + ":";
    if (!options.name.empty() &&
        (queue.find_first_of(std::string{'|', '\0'}) != std::string::npos || queue.find("::") != std::string::npos)) {
        fail(Reason::SubNameError,
             "{}: with PROVIDER amqp neither the subscription's name, {}, nor the client id can hold |, :: or a NUL, "
             "and the name cannot end in :",
             attempt, api::quote(options.name));
    }
    checkSelector(options.selector, attempt);
}

/// The links of a shared subscription need names of their own, so the JMS mapping adds to its name after a bar.
std::string sharedLinkName(Transport& transport, const jms::SubscriptionOptions& options) {
    const bool global = transport.clientId().empty();
    const char* durability = options.durable ? "" : global ? "-volatile" : "volatile";
    return fmt::format("{}|{}{}{}", options.name, global ? "global" : "", durability, transport.nextNumber());
}

/// A link with no source is attached to the durable subscription that has its name.
Link::Terms lookupTerms(const std::string& linkName, const std::string& attempt) {
    return {
        .receives = true, .name = linkName, .durable = true, .attempt = attempt, .describe = [](pn_terminus_t* source) {
            pn_terminus_set_type(source, PN_UNSPECIFIED);
        }};
}

bool attachIfThere(Lock& lock, Link& lookup) try {
    lookup.openNow(lock);
    return true;
} catch (const jms::InvalidDestinationException&) {
    return false;
}

void deleteSubscription(Lock& lock, Channel& channel, const Link::Terms& terms) {
    bool mayBeGone = false;
    channel.retrying(lock, [&] {
        Link lookup{channel, terms};
        if (!attachIfThere(lock, lookup)) {
            return mayBeGone ? void() : fail(Reason::NoSubscription, terms.attempt + ": there is no such subscription");
        }
        mayBeGone = true;
        lookup.deleteNode(lock);
        // Artemis keeps a shared subscription that has consumers, and reports no error.
        if (attachIfThere(lock, lookup)) {
            lookup.close(lock);
            fail(Reason::SubscriptionInUse,
                 terms.attempt + ": the broker kept it; it has consumers, or this user may not delete it");
        }
    });
}

struct IgnoredEvents final : api::ConnectionEvents {
    void connectionLost() override {}
    void connectionRestored() override {}
    void connectionFailed(std::exception_ptr) override {}
};

/// The JMS mapping asks for a subscription without a client id by a capability of the link, which Proton cannot send.
/// Artemis also finds it by its queue's whole name, on a connection whose container id is empty.
void deleteGlobalSubscription(const Transport& beside, const std::string& address, const std::string& name,
                              const std::string& attempt) {
    api::Settings factory = beside.factory();
    factory.set(api::Property::ConnectionNameList, address);
    factory.clear(api::Property::ClientReconnectOptions);
    IgnoredEvents events;
    Transport transport{std::move(factory), "", events};
    Channel channel{transport};
    Lock lock = transport.lock();
    channel.beginClosing(); // No close can reach this connection to end its waits.
    deleteSubscription(lock, channel, lookupTerms(name + ":global", attempt));
}

} // namespace

void requireMappable(const api::Settings& settings, const std::string& attempt) {
    for (const api::Property property : settings.properties()) {
        if (const std::string why = api::whyNotOnAmqp(property, settings); !why.empty()) {
            fail(Reason::FunctionNotSupported, attempt + ": " + why);
        }
    }
}

void refuse(const std::string& attempt, const std::string& what) {
    fail(Reason::FunctionNotSupported, "{}: {} cannot be mapped to this AMQP broker", attempt, what);
}

Definition definitionOf(Transport& transport, const jms::Destination& source, const jms::SubscriptionOptions& options) {
    const bool isTopic = source.is<jms::Topic>();
    Definition definition{transport.addresses().source(source, options.characterWildcards),
                          transport.broker().isArtemis && isTopic ? inArtemisTerms(options.selector) : options.selector,
                          isTopic && options.noLocal};
    if (definition.noLocal && !definition.selector.empty()) { // Artemis adds noLocal with a bare AND.
        definition.selector = "(" + definition.selector + ")";
    }
    return definition;
}

void describeSource(pn_terminus_t* source, const Transport& transport, const Definition& definition,
                    const SourceKind& kind) {
    std::vector capabilities{capabilityOf(kind.kind)};
    if (kind.shared) {
        capabilities.emplace_back("shared");
        if (transport.clientId().empty()) {
            capabilities.emplace_back("global");
        }
    }
    describeNode(source, definition.address, capabilities);
    definition.describeFilters(source);
    pn_terminus_set_durability(source, kind.durable ? PN_DELIVERIES : PN_NONDURABLE);
    pn_terminus_set_expiry_policy(source, kind.durable ? PN_EXPIRE_NEVER : PN_EXPIRE_WITH_LINK);
    pn_terminus_set_distribution_mode(source,
                                      kind.kind == NodeKind::Topic ? PN_DIST_MODE_COPY : PN_DIST_MODE_UNSPECIFIED);
}

Link::Terms consumerTerms(Transport& transport, const jms::Destination& source,
                          const jms::SubscriptionOptions& options) {
    const std::string attempt = "cannot consume from " + source.toString();
    requireMappable(api::DestinationAccess::data(source).settings, attempt);
    checkOptions(transport, options, attempt);
    // Any error is thrown here, and not at a later attach.
    Definition definition = definitionOf(transport, source, options);

    const bool isTopic = source.is<jms::Topic>();
    const bool shared = options.shared || (options.durable && transport.factory().flag(api::Property::CloneSupp));
    const bool isArtemis = transport.broker().isArtemis;
    // Artemis puts the client id in a filter, between quotes, as it stands.
    if (isArtemis && isTopic && options.noLocal && transport.clientId().find('\'') != std::string::npos) {
        refuse(attempt, "noLocal with a ' in the client id");
    }
    if (isArtemis && !isTopic) {
        checkForArtemisQueue(options.selector);
    }
    if (shared && !transport.broker().sharesSubscriptions) {
        refuse(attempt, options.shared ? "a shared subscription" : "CLONESUP");
    }
    const SourceKind kind{isTopic ? NodeKind::Topic : kindOf(source), shared, options.durable};
    return {.role = Link::Role::Consumer,
            .receives = true,
            .name = shared ? sharedLinkName(transport, options) : options.name,
            .durable = options.durable,
            .attempt = attempt,
            .describe = [=, &transport](pn_terminus_t* node) mutable {
                // A temporary queue has another address after a reconnection.
                definition.address = transport.addresses().source(source, options.characterWildcards);
                describeSource(node, transport, definition, kind);
            }};
}

Link::Terms browserTerms(Transport& transport, const jms::Queue& queue, const std::string& selector) {
    Link::Terms terms = consumerTerms(transport, queue, {.selector = selector});
    terms.role = Link::Role::Other;
    terms.attempt = "cannot browse " + queue.toString();
    terms.describe = [consuming = std::move(terms.describe)](pn_terminus_t* node) {
        consuming(node);
        pn_terminus_set_distribution_mode(node, PN_DIST_MODE_COPY);
    };
    return terms;
}

void unsubscribe(Lock& lock, Channel& channel, const std::string& name) {
    const Transport& transport = channel.transport();
    const std::string attempt = "cannot unsubscribe " + api::quote(name);
    checkOptions(transport, {.name = name}, attempt);
    if (!transport.clientId().empty()) {
        return deleteSubscription(lock, channel, lookupTerms(name, attempt));
    }
    std::string address;
    channel.retrying(lock, [&] { address = transport.broker().address; });
    if (!transport.broker().isArtemis) {
        refuse(attempt, "unsubscribing without a client id");
    }
    lock.unlock();
    deleteGlobalSubscription(transport, address, name, attempt);
}

} // namespace orchard::amqp
