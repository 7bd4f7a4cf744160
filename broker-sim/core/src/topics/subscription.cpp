#include "core/topics/subscription.hpp"

#include "core/topics/audience.hpp"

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

Sparse<CopyMarks> marksOf(const Definition& definition, std::int32_t level) {
    CopyMarks marks{.correlationId = wire::Id::from(bytesOf(definition, Attr::DESTCORL))};
    Envelope envelope{.userData = std::string(definition.text(Attr::USERDATA)),
                      .applicationIdentity = std::string(definition.text(Attr::PUBAPPID)),
                      .accountingToken = bytesOf(definition, Attr::PUBACCT),
                      .nextLevel = std::max(level - 1, 0)};
    if (definition.is(Attr::PSPROP, "NONE")) {
        envelope.properties = PublicationProperties::None;
    } else if (!definition.is(Attr::PSPROP, "MSGPROP") && !definition.state.rare->registration.identity.empty()) {
        envelope.properties = definition.is(Attr::PSPROP, "RFH2") ? PublicationProperties::AsCommand
                                                                  : PublicationProperties::AsRfh1Command;
        envelope.informsIfRetained = definition.state.rare->registration.informsIfRetained;
        envelope.streamLength = static_cast<std::uint16_t>(definition.state.rare->registration.streamLength);
        envelope.pointLength = static_cast<std::uint16_t>(definition.state.rare->registration.pointLength);
    } else if (definition.is(Attr::PSPROP, "COMPAT")) {
        envelope.properties = PublicationProperties::AsRfh1;
    } else if (definition.is(Attr::PSPROP, "RFH2")) {
        envelope.properties = PublicationProperties::AsRfh2;
    }
    if (envelope.encode() != Envelope().encode()) {
        marks.others = std::move(envelope);
    }
    if (definition.is(Attr::SUBTYPE, "ADMIN") || !marks.correlationId.isZero() || marks.others) {
        return {std::move(marks)};
    }
    return {};
}

std::size_t committedOn(const Queue& queue) {
    return queue.isDeleted() ? 0 : queue.status().depth - queue.status().uncommittedPuts;
}

bool isOverfull(const Queue& queue) {
    return committedOn(queue) > queue.settings().maxDepth;
}

} // namespace

SubscriptionSettings SubscriptionSettings::of(const Definition& definition) {
    if (definition.is(Attr::REQONLY, "YES") && definition.number(Attr::SUBLEVEL) > 1) {
        throw Refusal(Reason::OptionsError, "publications on request need a subscription level of 0 or 1");
    }
    SubscriptionSettings settings{
        .topic = definition.state.topic,
        .queue = definition.text(Attr::DEST),
        .manager = definition.text(Attr::DESTQMGR),
        .pattern = compilePattern(definition),
        .selector = compileSelector(definition.text(Attr::SELECTOR)),
        .excludedOrigin = definition.state.rare->excludedOrigin,
        .durable = definition.is(Attr::DURABLE, "YES"),
        .managed = definition.is(Attr::DESTCLAS, "MANAGED"),
        .onRequestOnly = definition.is(Attr::REQONLY, "YES"),
        .grouped = definition.state.isGrouped,
        .dropsOldest = definition.is(Attr::FULLACT, "DROPOLD"),
        .givesNewMessageIds =
            definition.is(Attr::SUBTYPE, "ADMIN") || !definition.state.rare->registration.identity.empty(),
        .isProxy = definition.is(Attr::SUBTYPE, "PROXY"),
        .staysLocal = definition.is(Attr::SUBSCOPE, "QMGR"),
        .newPublicationsOnly = definition.state.newPublicationsOnly,
        .level = static_cast<std::int32_t>(definition.number(Attr::SUBLEVEL, 1)),
        .priority = static_cast<std::int32_t>(definition.number(Attr::PUBPRTY, definition.is(Attr::PUBPRTY, "ASQDEF")
                                                                                   ? wire::priority::asDefined
                                                                                   : wire::priority::asPublished))};
    if (!definition.state.rare->blockedTopics.empty()) {
        settings.blocked = definition.state.rare->blockedTopics;
    }
    if (const std::optional<std::int64_t> persistence = definition.state.rare->registration.persistence) {
        settings.persistence = static_cast<std::int8_t>(*persistence);
    }
    settings.envelope = marksOf(definition, settings.level);
    settings.takesAllUnchanged = settings.managed && settings.selector.selectsEverything() && settings.level == 1 &&
                                 !settings.onRequestOnly && !settings.grouped && settings.excludedOrigin.empty() &&
                                 !settings.envelope && !settings.persistence &&
                                 settings.priority == wire::priority::asPublished;
    return settings;
}

bool SubscriptionSettings::matchesTopic(std::string_view published) const {
    // No wildcard reaches the queue manager's own topics, whatever has become of SYSTEM.ADMIN.TOPIC.
    return pattern.matches(published) && !(pattern.hasWildcards() && isWithin(published, adminTopicRoot)) &&
           std::ranges::none_of(*blocked, [&](const std::string& top) { return isWithin(published, top); });
}

std::size_t SubscriptionSettings::topicBytes(const Definition& definition) const {
    // A pattern has its stem, and with wildcards a step for each level or character, with room for as many more.
    constexpr std::size_t forPattern = 64, forProgram = 96, forEachStep = 80;
    const std::string_view text = topic;
    const std::size_t steps = definition.is(Attr::WSCHEMA, "CHAR")
                                  ? text.size()
                                  : static_cast<std::size_t>(std::ranges::count(text, '/')) + 1;
    return topic.heapBytes() + text.size() + forPattern + heapCost(pattern.stem().size() * sizeof(std::string)) +
           (pattern.hasWildcards() ? forProgram + 2 * text.size() + steps * forEachStep : 0);
}

Subscription::Subscription(const Environment& env, Definition definition)
    : definition_(std::move(definition)), settings_(SubscriptionSettings::of(definition_)) {
    status.leftAt = env.now();
}

std::string Subscription::label() const {
    return definition_.name.empty() ? fmt::format("SUBID({})", definition_.text(Attr::SUBID))
                                    : "'" + definition_.name + "'";
}

bool Subscription::wasPassedOver() const {
    return audience_ != nullptr && audience_->selections() != selectionsAtLastCopy_;
}

BatchNumber Subscription::onPlaced(Queue& queue, EntryKey, const Message& message) {
    Environment& env = queue.services().env;
    ++status.messages;
    selectionsAtLastCopy_ = audience_ != nullptr ? audience_->selections() : 0;
    status.lastMessageAt = env.wallNow();
    env.counters.copies.add(message.persistent, message.size);
    if (!settings_.dropsOldest || remote || queue.isDeleted()) {
        return nothingToSync;
    }
    // One goes for the one that has come, and only if that would otherwise have been refused.
    if ((!isOverfull(queue) && !queue.outgrowsDisk()) || !dropOldest(queue)) {
        return nothingToSync;
    }
    if (!trimming_) {
        trim(queue);
    }
    return queue.lastWrite();
}

bool Subscription::dropIfOverfull(Queue& queue) {
    return isOverfull(queue) && dropOldest(queue);
}

bool Subscription::dropOldest(Queue& queue) {
    const std::optional<Queue::Position> oldest = queue.finder().oldestUnheld();
    if (!oldest) {
        return false;
    }
    // At 1, 2, 4 and so on, so that a subscription that stays full does not flood the log.
    if (std::has_single_bit(++status.dropped)) {
        queue.services().env.warn("subscription {} is full at {}; oldest messages dropped so far: {}", label(),
                                  isOverfull(queue) ? fmt::format("MAXDEPTH({})", queue.settings().maxDepth)
                                                    : "its share of the disk",
                                  status.dropped);
    }
    queue.discard(*oldest, Removal::Dropped);
    return true;
}

void Subscription::trim(Queue& queue) {
    QueueServices& services = queue.services();
    trimming_.reset();
    for (Slice slice(services.turnSteps, services.env.now()); isOverfull(queue) && slice.take(0);) {
        if (!dropOldest(queue)) {
            return;
        }
    }
    if (!isOverfull(queue) || removed_) {
        return;
    }
    // Each slice waits for the one before to be on disk, so that no commit grows long.
    trimming_ = std::make_unique<Alarm>(services.env.clock.alarms,
                                        [this, &services, kept = queue.shared_from_this(), batch = queue.lastWrite()] {
                                            if (services.journal.isSynced(batch)) {
                                                trim(*kept);
                                            } else {
                                                trimming_->set(services.env.now() + 1);
                                            }
                                        });
    trimming_->set(services.env.now() + 1);
}

} // namespace orchard::core
