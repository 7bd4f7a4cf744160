#include "core/dead_letters.hpp"

#include "core/queue_manager.hpp"
#include "core/routes.hpp"

namespace orchard::core {

std::optional<Content> DeadLetters::contentOf(const Entry& entry) {
    try {
        return manager_.context().messages.content(*entry.message);
    } catch (const DamagedBody&) {
        return std::nullopt; // It stays where it is, and its next reader is told.
    }
}

const Subscription* DeadLetters::subscriptionOf(const Queue& queue, const Entry& entry) {
    const std::vector<Subscription*> feeders = manager_.subscriptions().feeding(queue.name());
    if (feeders.empty()) {
        return nullptr;
    }
    if (feeders.front()->settings().managed) {
        return feeders.front();
    }
    // A copy does not name its subscription, and a provided queue may serve several.
    const std::optional<Content> content = contentOf(entry);
    if (!content || content->topic().empty()) {
        return nullptr;
    }
    const wire::Descriptor descriptor = content->descriptor();
    const MessageFields fields(descriptor, *content, entry.stamp && entry.stamp->retained);
    const wire::Id mark = entry.stamp ? entry.stamp->correlationId : wire::Id();
    const auto found = std::ranges::find_if(feeders, [&](const Subscription* each) {
        const SubscriptionSettings& settings = each->settings();
        return mark == (settings.stamp ? settings.stamp->correlationId : wire::Id()) &&
               (wire::toHex(mark.view()) == each->definition().text("SUBID") ||
                (settings.matchesTopic(content->topic()) && settings.selector.matches(fields)));
    });
    return found != feeders.end() ? *found : nullptr;
}

DeadLetters::Rule DeadLetters::ruleFor(const Queue& queue, const Entry& entry) {
    return ruleOf(queue, subscriptionOf(queue, entry));
}

DeadLetters::Rule DeadLetters::ruleFor(const Queue& queue) {
    const std::vector<Subscription*> feeders = manager_.subscriptions().feeding(queue.name());
    return ruleOf(queue, !feeders.empty() && feeders.front()->settings().managed ? feeders.front() : nullptr);
}

DeadLetters::Rule DeadLetters::ruleOf(const Queue& queue, const Subscription* subscription) {
    Rule rule{queue.settings().backoutThreshold, queue.definition().text("BOQNAME")};
    if (subscription != nullptr) {
        const Definition& own = subscription->definition();
        rule.threshold = own.number("BOTHRESH", rule.threshold);
        rule.queue = own.text("BOQNAME").empty() ? rule.queue : own.text("BOQNAME");
    }
    return rule;
}

std::string DeadLetters::describeFailure(const Queue& queue, const Entry& entry) {
    const std::optional<Content> content = contentOf(entry);
    const Subscription* subscription = subscriptionOf(queue, entry);
    return (content ? "message ID:" + wire::toHex(descriptorOf(entry, *content, 0).messageId.view(), false)
                    : "a damaged message") +
           (subscription != nullptr ? " of subscription " + subscription->label() : "") + " on queue " + queue.name() +
           " has failed " + std::to_string(entry.failures) + " times";
}

wire::SetAside DeadLetters::backoutOf(const Queue& queue, const Entry& entry) {
    const Subscription* subscription = subscriptionOf(queue, entry);
    return {Reason::BackoutThresholdReached,
            queue.name(),
            manager_.name(),
            subscription != nullptr ? subscription->definition().name : "",
            manager_.context().wallNow(),
            entry.failures};
}

void DeadLetters::recogniseBackout(const UnitOfWork& work, const Queue& to, const wire::Id& messageId,
                                   Entry& copy) try {
    const Taken* taken = work.lastTaken();
    const Rule rule = taken != nullptr ? ruleFor(*taken->queue) : Rule();
    if (rule.threshold == 0 || (!manager_.objects().queueManager().is("DEADQ", to.name()) &&
                                (rule.queue.empty() || findTarget(manager_, rule.queue, {}).queue.get() != &to))) {
        return;
    }
    const Entry& original = taken->held.mapped();
    const std::optional<Content> content = contentOf(original);
    if (!content || descriptorOf(original, *content, 0).messageId != messageId) {
        return;
    }
    wire::SetAside aside = backoutOf(*taken->queue, original);
    aside.failures = static_cast<std::int32_t>(rule.threshold);
    copy.editStamp().aside = std::make_shared<wire::SetAside>(std::move(aside));
    taken->queue->count(Removal::SetAside);
    manager_.context().log(Severity::Warning, "a client moves message ID:" + wire::toHex(messageId.view(), false) +
                                                  " from queue " + taken->queue->name() + " to " + to.name() +
                                                  ", as its BOTHRESH is reached");
} catch (const Refusal&) {
    return; // Its BOQNAME leads nowhere, so this is another put.
}

bool DeadLetters::backOutIfDue(const Queue& queue, const Entry& entry) {
    const Rule rule = ruleFor(queue, entry);
    if (rule.threshold == 0 || entry.failures < rule.threshold) {
        return false;
    }
    const wire::SetAside aside = backoutOf(queue, entry);
    UnitOfWork work(manager_);
    std::string outcome = " and is moved to " + std::string(rule.queue);
    if (const std::string obstacle = stageBackout(work, queue, rule.queue, entry, aside); !obstacle.empty()) {
        if (!stage(work, entry, {aside.queue, aside.queueManager}, aside.reason, aside.subscription)) {
            if (entry.failures == rule.threshold) {
                manager_.context().log(Severity::Warning, describeFailure(queue, entry) + " and stays: " + obstacle +
                                                              ", and no DEADQ can take it");
            }
            return false;
        }
        outcome = " and is moved to the dead-letter queue: " + obstacle;
    }
    work.commit();
    manager_.context().log(Severity::Warning, describeFailure(queue, entry) + outcome);
    return true;
}

std::string DeadLetters::stageBackout(UnitOfWork& work, const Queue& from, std::string_view to, const Entry& entry,
                                      const wire::SetAside& aside) try {
    if (to.empty()) {
        return "it has no BOQNAME";
    }
    const Target target = findTarget(manager_, to, {});
    if (target.queue.get() == &from) {
        return "its BOQNAME leads to its own queue";
    }
    if (target.queue->settings().temporary && !from.settings().temporary) {
        return "its BOQNAME is a temporary queue";
    }
    target.requireRoomFor(*entry.message);
    Entry moved = entry.copy();
    moved.deliverAt = moved.backouts = moved.failures = 0;
    moved.editStamp().aside = std::make_shared<wire::SetAside>(aside);
    moved.stamp->remote = target.remote;
    work.stage({target.queue, std::move(moved)});
    return {};
} catch (const Refusal& refusal) {
    return refusal.what();
}

bool DeadLetters::stage(UnitOfWork& work, const Entry& entry, const Remote& destination, Reason reason,
                        std::string_view subscription) {
    const Context& context = manager_.context();
    const std::optional<Content> content =
        manager_.objects().queueManager().text("DEADQ").empty() ? std::nullopt : contentOf(entry);
    if (!content) {
        return false;
    }
    const Outgoing original = render(entry, *content, PropertyForm::AsPut, context.now);
    return stageLetter(
        work, original.descriptor, original.head + std::string(original.rest), content->topic(), &entry,
        {reason, destination.queue, destination.manager, std::string(subscription), context.wallNow(), entry.failures});
}

bool DeadLetters::stage(UnitOfWork& work, const wire::Descriptor& descriptor, std::string_view data,
                        const Remote& destination, Reason reason) {
    return stageLetter(work, descriptor, data, {}, nullptr,
                       {reason, destination.queue, destination.manager, {}, manager_.context().wallNow()});
}

bool DeadLetters::stageLetter(UnitOfWork& work, wire::Descriptor descriptor, std::string_view original,
                              std::string_view topic, const Entry* entry, const wire::SetAside& aside) {
    Context& context = manager_.context();
    const std::shared_ptr<Queue> queue = manager_.objects().localQueue(manager_.objects().queueManager().text("DEADQ"));
    if (!queue || (queue->name() == aside.queue && aside.queueManager == manager_.name()) ||
        queue->obstacle(original.size()) != Reason::None) {
        return false;
    }
    // A dead letter that was moved back and has failed again gets a new header in place of its old one.
    wire::dropDeadLetterHeader(descriptor, original);
    wire::Descriptor clock;
    clock.setPutTime(context.wallNow());
    std::string data;
    wire::Writer(data, wire::ByteOrder::Big)
        .write(wire::DeadLetterHeader{.reason = static_cast<std::int32_t>(aside.reason),
                                      .queue = aside.queue,
                                      .queueManager = aside.queueManager,
                                      .encoding = descriptor.encoding,
                                      .ccsid = descriptor.ccsid,
                                      .format = descriptor.format,
                                      .applicationType = queueManagerApplication,
                                      .application = manager_.name(),
                                      .putDate = clock.putDate,
                                      .putTime = clock.putTime});
    data.append(original);
    descriptor.format = wire::format::deadLetter;
    descriptor.encoding = wire::bigEndianEncoding;
    descriptor.ccsid = wire::utf8;
    // The topic and the stamp stay with it, for a replay.
    Entry letter = makeEntry(context, {descriptor, data}, Content(descriptor, topic, data));
    if (entry != nullptr && entry->stamp) {
        letter.editStamp() = *entry->stamp;
    }
    letter.editStamp().aside = std::make_shared<wire::SetAside>(aside);
    work.stage({queue, std::move(letter)});
    ++context.counters.deadLetters;
    return true;
}

std::string DeadLetters::retiredName(const Subscription& subscription) {
    constexpr std::size_t uniqueDigits = 16;
    const std::string_view id = subscription.definition().text("SUBID");
    return "SYSTEM.REPLACED." + std::string(id.substr(id.size() - uniqueDigits));
}

void DeadLetters::retire(const Subscription& subscription, Queue& queue) {
    std::string aside;
    wire::Writer writer(aside, wire::ByteOrder::Little);
    wire::SetAside{Reason::ObjectChanged, queue.name(), manager_.name(), subscription.definition().name,
                   manager_.context().wallNow()}
        .write(writer);
    Definition retired = queue.definition();
    retired.name = retiredName(subscription);
    while (manager_.objects().find(ObjectKind::LocalQueue, retired.name) != nullptr) {
        retired.name += 'X';
    }
    retired.attributes.erase("_MANAGED");
    retired.set("_ASIDE", aside);
    retired.set("DESCR", "The backlog of a subscription that was replaced");
    retired.set("PUT", "DISABLED");
    retired.set("BOTHRESH", 0);
    queue.count(Removal::SetAside, queue.status().depth);
    manager_.objects().rename(queue, std::move(retired));
}

} // namespace orchard::core
