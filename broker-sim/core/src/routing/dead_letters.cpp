#include "core/routing/dead_letters.hpp"

#include "core/messages/filter.hpp"
#include "core/messages/outgoing.hpp"
#include "core/messages/put.hpp"
#include "core/objects/system_objects.hpp"

namespace orchard::core {
namespace {

/// Counts and logs a client's own move to a backout queue, once that is committed.
class ClientBackout final : public PutObserver {
public:
    ClientBackout(std::shared_ptr<Queue> from, const wire::Id& messageId)
        : from_(std::move(from)), messageId_(messageId) {}

    BatchNumber onPlaced(Queue& to, EntryKey, const Message&) override {
        from_->count(Removal::SetAside);
        to.services().env.warn("a client moves message ID:{} from queue {} to {}, as its BOTHRESH is reached",
                               wire::toHex(messageId_.view(), false), from_->name(), to.name());
        return nothingToSync;
    }

private:
    std::shared_ptr<Queue> from_;
    wire::Id messageId_;
};

} // namespace

std::optional<Content> DeadLetters::contentOf(const Entry& entry) try {
    return messages_.content(*entry.message);
} catch (const StoreError&) {
    // It stays where it is, and its next reader is told. A session that is ending cannot be left half way.
    return std::nullopt;
}

const Subscription* DeadLetters::ownerOf(const Queue& queue) const {
    const std::vector<Subscription*> feeders = subscriptions_.feeding(queue.name(), 1);
    return !feeders.empty() && feeders.front()->settings().managed ? feeders.front() : nullptr;
}

const Subscription* DeadLetters::subscriptionOf(const Queue& queue, const Entry& entry) {
    constexpr std::size_t many = 32;
    std::vector<Subscription*> feeders = subscriptions_.feeding(queue.name(), many);
    if (feeders.empty() || feeders.front()->settings().managed) {
        return ownerOf(queue);
    }
    // A copy does not name its subscription, and a provided queue may serve several.
    const std::optional<Content> content = contentOf(entry);
    if (!content || content->topic().empty()) {
        return nullptr;
    }
    const wire::Descriptor descriptor = content->descriptor();
    const MessageFields fields(descriptor, *content, entry.envelope && entry.envelope->retained);
    const wire::Id mark = entry.envelope ? entry.envelope->correlationId : wire::Id();
    if (feeders.size() == many) { // The mark or the topic leads to it sooner.
        feeders.clear();
        if (const std::shared_ptr<Subscription> marker = api::valueIn(subscriptions_.all(), wire::toHex(mark.view()));
            marker && marker->settings().queue == queue.name()) {
            feeders.push_back(marker.get());
        } else {
            topics_.subscribers(topics_.reach(content->topic())).select(fields, feeders);
        }
    }
    const auto found = std::ranges::find_if(feeders, [&](const Subscription* each) {
        const SubscriptionSettings& settings = each->settings();
        return settings.queue == queue.name() &&
               mark == (settings.envelope ? settings.envelope->correlationId : wire::Id()) &&
               (wire::toHex(mark.view()) == each->definition().text(Attr::SUBID) ||
                (settings.matchesTopic(content->topic()) && settings.selector.matches(fields)));
    });
    return found != feeders.end() ? *found : nullptr;
}

DeadLetters::Rule DeadLetters::ruleOf(const Queue& queue, const Subscription* subscription) {
    Rule rule{queue.settings().backoutThreshold, queue.definition().text(Attr::BOQNAME)};
    if (subscription != nullptr) {
        const Definition& own = subscription->definition();
        rule.threshold = own.number(Attr::BOTHRESH, rule.threshold);
        rule.queue = own.text(Attr::BOQNAME).empty() ? rule.queue : own.text(Attr::BOQNAME);
    }
    return rule;
}

std::int64_t DeadLetters::thresholdFor(const Queue& queue, const Entry& entry) {
    return ruleOf(queue, subscriptionOf(queue, entry)).threshold;
}

std::string DeadLetters::describeFailure(const Queue& queue, const Entry& entry) {
    const Subscription* subscription = subscriptionOf(queue, entry);
    const std::optional<Content> content = contentOf(entry);
    return fmt::format("{}{} on queue {} has failed {} times",
                       content ? "message ID:" + wire::toHex(descriptorOf(entry, *content, 0).messageId.view(), false)
                               : "a damaged message",
                       subscription != nullptr ? " of subscription " + subscription->label() : "", queue.name(),
                       entry.failures);
}

wire::SetAside DeadLetters::backoutOf(const Queue& queue, const Subscription* subscription,
                                      std::int64_t failures) const {
    return {Reason::BackoutThresholdReached,
            queue.name(),
            env_.name,
            subscription != nullptr ? subscription->definition().name : "",
            env_.wallNow(),
            static_cast<std::int32_t>(failures)};
}

void DeadLetters::recogniseBackout(const UnitOfWork& work, const wire::Id& messageId, Staged& put) try {
    const Queue& to = *put.queue;
    const Taken* taken = work.lastTaken();
    const Rule rule = taken != nullptr ? ruleFor(*taken->queue) : Rule();
    if (rule.threshold == 0 || (!objects_.queueManager().is(Attr::DEADQ, to.name()) &&
                                (rule.queue.empty() || resolver_.findTarget(rule.queue, {}).queue.get() != &to))) {
        return;
    }
    const Entry& original = taken->held.mapped();
    const std::optional<Content> content = contentOf(original);
    if (!content || descriptorOf(original, *content, 0).messageId != messageId) {
        return;
    }
    put.entry.editEnvelope().aside = std::make_shared<wire::SetAside>(
        backoutOf(*taken->queue, subscriptionOf(*taken->queue, original), rule.threshold));
    put.observer = std::make_shared<ClientBackout>(taken->queue, messageId);
} catch (const Refusal&) {
    return; // Its BOQNAME leads nowhere, so this is another put.
}

std::optional<BatchNumber> DeadLetters::backOutIfDue(const Queue& queue, const Entry& entry) {
    const Subscription* subscription = subscriptionOf(queue, entry);
    const Rule rule = ruleOf(queue, subscription);
    if (rule.threshold == 0 || entry.failures < rule.threshold) {
        return std::nullopt;
    }
    const wire::SetAside aside = backoutOf(queue, subscription, entry.failures);
    UnitOfWork work(env_);
    std::string outcome = fmt::format(" and is moved to {}", rule.queue);
    if (const std::string obstacle = stageBackout(work, queue, rule.queue, entry, aside); !obstacle.empty()) {
        if (!stage(work, entry, {aside.queue, aside.queueManager}, aside.reason, aside.subscription)) {
            // Also at 2, 4, 8 and so on, because BOTHRESH may have been set after the message had passed it.
            if (entry.failures == rule.threshold || std::has_single_bit(entry.failures)) {
                env_.warn("{} and stays: {}, and no DEADQ can take it", describeFailure(queue, entry), obstacle);
            }
            return std::nullopt;
        }
        outcome = " and is moved to the dead-letter queue: " + obstacle;
    }
    env_.warn("{}{}", describeFailure(queue, entry), outcome);
    return work.commit();
}

std::string DeadLetters::stageBackout(UnitOfWork& work, const Queue& from, std::string_view to, const Entry& entry,
                                      const wire::SetAside& aside) try {
    if (to.empty()) {
        return "it has no BOQNAME";
    }
    const Target target = resolver_.findTarget(to, {});
    if (target.queue.get() == &from) {
        return "its BOQNAME leads to its own queue";
    }
    if (target.queue->settings().temporary && !from.settings().temporary) {
        return "its BOQNAME is a temporary queue";
    }
    target.requireRoomFor(entry.message->size);
    Entry moved = entry.copy();
    moved.deliverAt = moved.backouts = moved.failures = 0;
    moved.editEnvelope().aside = std::make_shared<wire::SetAside>(aside);
    moved.envelope->remote = target.remote;
    work.stage({target.queue, std::move(moved)});
    return {};
} catch (const Refusal& refusal) {
    return refusal.what();
}

bool DeadLetters::stage(UnitOfWork& work, const Entry& entry, const Remote& destination, Reason reason,
                        std::string_view subscription) {
    const std::string_view to = objects_.queueManager().text(Attr::DEADQ);
    const std::optional<Content> content = to.empty() ? std::nullopt : contentOf(entry);
    if (!content) {
        return false;
    }
    const Outgoing original = render(entry, *content, PropertyForm::AsPut, env_.now());
    return stageLetter(
        work, to, original.descriptor, original.head + std::string(original.rest), content->topic(), &entry,
        {reason, destination.queue, destination.manager, std::string(subscription), env_.wallNow(), entry.failures});
}

bool DeadLetters::stage(UnitOfWork& work, const wire::Descriptor& descriptor, std::string_view data,
                        const Remote& destination, Reason reason) {
    return stageLetter(work, objects_.queueManager().text(Attr::DEADQ), descriptor, data, {}, nullptr,
                       {reason, destination.queue, destination.manager, {}, env_.wallNow()});
}

bool DeadLetters::stageOwn(UnitOfWork& work, const wire::Descriptor& descriptor, std::string_view data,
                           const Remote& destination, Reason reason) {
    return stage(work, descriptor, data, destination, reason) ||
           (descriptor.persistence == wire::persistence::yes &&
            stageLetter(work, systemDeadLetterQueueName, descriptor, data, {}, nullptr,
                        {reason, destination.queue, destination.manager, {}, env_.wallNow()}));
}

bool DeadLetters::stageLetter(UnitOfWork& work, std::string_view to, wire::Descriptor descriptor,
                              std::string_view original, std::string_view topic, const Entry* entry,
                              const wire::SetAside& aside) {
    const std::shared_ptr<Queue> queue = queues_.find(to);
    if (!queue || (queue->name() == aside.queue && aside.queueManager == env_.name) ||
        queue->obstacle(original.size()) != Reason::None) {
        return false;
    }
    // A dead letter that was moved back and has failed again gets a new header in place of its old one.
    wire::dropDeadLetterHeader(descriptor, original);
    wire::Descriptor clock;
    clock.setPutTime(env_.wallNow());
    std::string data;
    wire::Writer(data, wire::ByteOrder::Big)
        .write(wire::DeadLetterHeader{.reason = static_cast<std::int32_t>(aside.reason),
                                      .queue = aside.queue,
                                      .queueManager = aside.queueManager,
                                      .encoding = descriptor.encoding,
                                      .ccsid = descriptor.ccsid,
                                      .format = descriptor.format,
                                      .applicationType = queueManagerApplication,
                                      .application = env_.name,
                                      .putDate = clock.putDate,
                                      .putTime = clock.putTime});
    data.append(original);
    descriptor.format = wire::format::deadLetter;
    descriptor.encoding = wire::bigEndianEncoding;
    descriptor.ccsid = wire::utf8;
    // The topic and the envelope stay with it, for a replay.
    Entry letter = makeEntry(env_.clock, messages_, {descriptor, data}, Content(descriptor, topic, data));
    queue->settings().imposeOn(*letter.message, env_.now());
    if (entry != nullptr && entry->envelope) {
        letter.editEnvelope() = *entry->envelope;
    }
    letter.editEnvelope().aside = std::make_shared<wire::SetAside>(aside);
    work.stage({queue, std::move(letter)});
    ++env_.counters.deadLetters;
    return true;
}

std::string DeadLetters::retiredName(const Subscription& subscription) {
    constexpr std::size_t uniqueDigits = 16;
    const std::string_view id = subscription.definition().text(Attr::SUBID);
    return fmt::format("SYSTEM.REPLACED.{}", id.substr(id.size() - uniqueDigits));
}

void DeadLetters::retire(const Subscription& subscription, Queue& queue) {
    std::string aside;
    wire::Writer writer(aside, wire::ByteOrder::Little);
    wire::SetAside{Reason::ObjectChanged, queue.name(), env_.name, subscription.definition().name, env_.wallNow()}
        .write(writer);
    Definition retired = queue.definition();
    retired.name = retiredName(subscription);
    while (objects_.find(ObjectKind::LocalQueue, retired.name) != nullptr) {
        retired.name += 'X';
    }
    retired.state.isManaged = false;
    retired.state.rare.edit().setAside = aside;
    retired.set(Attr::DESCR, "The backlog of a subscription that was replaced");
    retired.set(Attr::PUT, "DISABLED");
    retired.set(Attr::BOTHRESH, 0);
    queue.count(Removal::SetAside, queue.status().depth);
    queues_.rename(queue, std::move(retired));
}

} // namespace orchard::core
