#include "core/topics/subscription.hpp"

#include "core/messages/filter.hpp"
#include "core/topics/topic_tree.hpp"

#include <bit>

namespace orchard::core {
namespace {

match::TopicPattern compilePattern(const Definition& definition) try {
    return {definition.state.topic,
            definition.is(Attr::WSCHEMA, "CHAR") ? match::WildcardScheme::Character : match::WildcardScheme::Topic};
} catch (const match::PatternError& error) {
    throw Refusal(Reason::TopicStringError, error.what());
}

std::string bytesOf(const Definition& definition, Attr attribute) {
    std::string bytes = wire::fromHex(definition.text(attribute)).value_or("");
    return bytes.find_first_not_of('\0') == std::string::npos ? std::string() : bytes;
}

OptionalEnvelope envelopeOf(const Definition& definition, std::int32_t level) {
    Envelope envelope{.correlationId = wire::Id::from(bytesOf(definition, Attr::DESTCORL)),
                      .userData = std::string(definition.text(Attr::USERDATA)),
                      .applicationIdentity = std::string(definition.text(Attr::PUBAPPID)),
                      .accountingToken = bytesOf(definition, Attr::PUBACCT),
                      .nextLevel = std::max(level - 1, 0)};
    if (definition.is(Attr::PSPROP, "NONE")) {
        envelope.properties = PublicationProperties::None;
    } else if (definition.is(Attr::PSPROP, "RFH2") && !definition.state.registration.identity.empty()) {
        envelope.properties = PublicationProperties::AsCommand;
        envelope.informsIfRetained = definition.state.registration.informsIfRetained;
        envelope.streamLength = static_cast<std::uint16_t>(definition.state.registration.streamLength);
        envelope.pointLength = static_cast<std::uint16_t>(definition.state.registration.pointLength);
    } else if (definition.is(Attr::PSPROP, "COMPAT")) {
        envelope.properties = PublicationProperties::AsRfh1;
    } else if (definition.is(Attr::PSPROP, "RFH2")) {
        envelope.properties = PublicationProperties::AsRfh2;
    }
    const bool changesCopies = definition.is(Attr::SUBTYPE, "ADMIN") || envelope.encode() != Envelope().encode();
    return {changesCopies ? std::make_shared<const Envelope>(std::move(envelope)) : nullptr};
}

} // namespace

SubscriptionSettings SubscriptionSettings::of(const Definition& definition) {
    if (definition.is(Attr::REQONLY, "YES") && definition.number(Attr::SUBLEVEL) > 1) {
        throw Refusal(Reason::OptionsError, "publications on request need a subscription level of 0 or 1");
    }
    SubscriptionSettings settings{
        .topic = definition.state.topic,
        .queue = std::string(definition.text(Attr::DEST)),
        .manager = std::string(definition.text(Attr::DESTQMGR)),
        .pattern = compilePattern(definition),
        .selector = compileSelector(definition.text(Attr::SELECTOR)),
        .blocked = definition.state.blockedTopics,
        .excludedOrigin = definition.state.excludedOrigin,
        .durable = definition.is(Attr::DURABLE, "YES"),
        .managed = definition.is(Attr::DESTCLAS, "MANAGED"),
        .onRequestOnly = definition.is(Attr::REQONLY, "YES"),
        .grouped = definition.state.isGrouped,
        .dropsOldest = definition.is(Attr::FULLACT, "DROPOLD"),
        .givesNewMessageIds = definition.is(Attr::SUBTYPE, "ADMIN") || !definition.state.registration.identity.empty(),
        .isProxy = definition.is(Attr::SUBTYPE, "PROXY"),
        .staysLocal = definition.is(Attr::SUBSCOPE, "QMGR"),
        .newPublicationsOnly = definition.state.newPublicationsOnly,
        .level = static_cast<std::int32_t>(definition.number(Attr::SUBLEVEL, 1)),
        .priority = static_cast<std::int32_t>(definition.number(Attr::PUBPRTY, definition.is(Attr::PUBPRTY, "ASQDEF")
                                                                                   ? wire::priority::asDefined
                                                                                   : wire::priority::asPublished))};
    settings.persistence = definition.state.registration.persistence;
    settings.envelope = envelopeOf(definition, settings.level);
    return settings;
}

bool SubscriptionSettings::matchesTopic(std::string_view published) const {
    // No wildcard reaches the queue manager's own topics, whatever has become of SYSTEM.ADMIN.TOPIC.
    return pattern.matches(published) && !(pattern.hasWildcards() && isWithin(published, adminTopicRoot)) &&
           std::ranges::none_of(blocked, [&](const std::string& top) { return isWithin(published, top); });
}

Subscription::Subscription(Environment& env, Definition definition, std::function<void(Subscription&)> onTimeout)
    : env_(env), definition_(std::move(definition)), settings_(SubscriptionSettings::of(definition_)),
      timeout_(env_.clock.alarms, [this, action = std::move(onTimeout)] { action(*this); }) {
    status.leftAt = env_.now();
}

std::string Subscription::label() const {
    return definition_.name.empty() ? fmt::format("SUBID({})", definition_.text(Attr::SUBID))
                                    : "'" + definition_.name + "'";
}

BatchNumber Subscription::onPlaced(Queue& queue, EntryKey, const Message& message) {
    ++status.messages;
    status.lastMessageAt = env_.wallNow();
    env_.counters.copies.add(message.persistent, message.size);
    return settings_.dropsOldest && !remote ? dropOldestIfOverfull(queue) : nothingToSync;
}

BatchNumber Subscription::dropOldestIfOverfull(Queue& queue) {
    const auto committed = [&queue] { return queue.status().depth - queue.status().uncommittedPuts; };
    const std::size_t maxDepth = queue.settings().maxDepth;
    const std::size_t most = queue.hasMemoryBehind(committed()) ? maxDepth : std::min(maxDepth, committed() - 1);
    BatchNumber batch = nothingToSync;
    for (std::optional<Queue::Position> oldest; committed() > most && (oldest = queue.oldestUnheld());) {
        queue.discard(*oldest, Removal::Dropped);
        batch = queue.lastWrite();
        // At 1, 2, 4 and so on, so that a subscription that stays full does not flood the log.
        if (std::has_single_bit(++status.dropped)) {
            env_.warn("subscription {} is full at {}; oldest messages dropped so far: {}", label(),
                      most == maxDepth ? fmt::format("MAXDEPTH({})", most) : "the memory budget", status.dropped);
        }
    }
    return batch;
}

} // namespace orchard::core
