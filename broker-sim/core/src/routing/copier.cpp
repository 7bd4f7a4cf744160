#include "core/routing/copier.hpp"

#include "core/messages/put.hpp"

namespace orchard::core {

const Definition* Copier::aliasOf(const Subscription& subscription) const {
    if (subscription.isDirect) {
        return nullptr;
    }
    const std::string_view name = subscription.settings().queue;
    const bool isNamedHere = !subscription.remote || subscription.settings().manager.empty();
    return subscription.destination && subscription.destination->name() != name && isNamedHere
               ? objects_.find(ObjectKind::AliasQueue, name)
               : nullptr;
}

Entry Copier::copyFor(const Subscription& subscription, const Entry& published, bool isRetained,
                      std::string_view provenance) const {
    const SubscriptionSettings& settings = subscription.settings();
    Entry copy{.message = published.message, .deliverAt = published.deliverAt, .priority = published.priority};
    if (settings.priority >= 0) {
        copy.priority = static_cast<std::uint8_t>(settings.priority);
    } else if (settings.priority == wire::priority::asDefined && subscription.destination) {
        const Definition* alias = aliasOf(subscription);
        copy.priority = static_cast<std::uint8_t>(
            alias != nullptr ? alias->number(Attr::DEFPRTY) : subscription.destination->settings().defaultPriority);
    }
    if (settings.persistence && subscription.destination) {
        copy.message = withPersistence(copy.message, *settings.persistence == wire::persistence::asDefined
                                                         ? subscription.destination->settings().persistentByDefault
                                                         : *settings.persistence == wire::persistence::yes);
    }
    if (subscription.destination) {
        const QueueSettings& queue = subscription.destination->settings();
        const Definition* alias = aliasOf(subscription);
        const Millis aliasLife = alias != nullptr ? longestLifeOf(*alias) : 0;
        if (const Message& shared = *copy.message; shared.outlives(queue.longestLife, env_.now()) ||
                                                   shared.outlives(aliasLife, env_.now()) ||
                                                   (queue.storesAll && !shared.persistent)) {
            copy.message = cloned(shared, messages_.content(shared));
            copy.message->limitLife(aliasLife, env_.now());
            queue.imposeOn(*copy.message, env_.now());
        }
    }
    if (settings.envelope || isRetained) {
        copy.envelope = std::make_unique<Envelope>(*settings.envelope->others);
        copy.envelope->correlationId = settings.envelope->correlationId;
        copy.envelope->retained = isRetained;
        if (settings.givesNewMessageIds) {
            copy.envelope->messageId = env_.newId();
        }
    }
    if (subscription.remote) {
        copy.editEnvelope().remote = subscription.remote;
        copy.envelope->provenance = provenance;
    }
    return copy;
}

/// Persistence belongs to a message and not to its entries, so a copy that differs in it is a message of its own.
MessageRef Copier::withPersistence(const MessageRef& original, bool persistent) const {
    if (original->persistent == persistent) {
        return original;
    }
    const Content content = messages_.content(*original);
    wire::Descriptor descriptor = content.descriptor();
    descriptor.persistence = persistent ? wire::persistence::yes : wire::persistence::no;
    MessageRef copy = cloned(*original, Content(descriptor, content.topic(), content.data()));
    copy->persistent = persistent;
    return copy;
}

MessageRef Copier::cloned(const Message& original, const Content& content) const {
    MessageRef copy = messages_.add(content);
    copy->persistent = original.persistent;
    copy->expiresAt = original.expiresAt;
    copy->groupKey = original.groupKey;
    copy->correlationKey = original.correlationKey;
    copy->messageKey = original.messageKey;
    copy->batch = original.batch;
    return copy;
}

} // namespace orchard::core
