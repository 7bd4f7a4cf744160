#include "core/routing/triggers.hpp"

#include "core/objects/attributes.hpp"

namespace orchard::core {
namespace {

/// Messages in front of this key have a priority that counts.
EntryKey endOfCounted(const Queue& queue) {
    return firstKeyOf(static_cast<std::size_t>(wire::priority::highest - queue.definition().number(Attr::TRIGMPRI)) +
                      1);
}

bool holdsAtLeast(Queue& queue, std::int64_t count) {
    if (std::cmp_less(queue.status().depth, count)) {
        return false;
    }
    const EntryKey end = endOfCounted(queue);
    for (EntryKey from = 0; count > 0; --count) {
        const std::optional<Sighting> next = queue.finder().firstReady(from, end);
        if (!next || !next->position) { // A page is not read for this. MQ allows a trigger message too many.
            return next.has_value();
        }
        from = next->key + 1;
    }
    return true;
}

} // namespace

Triggers::Triggers(Queues& queues, Router& router, DeadLetters& deadLetters)
    : env_(queues.services().env), objects_(queues.services().objects), queues_(queues), router_(router),
      deadLetters_(deadLetters),
      following_{objects_.changed.connect(std::bind_front(&Triggers::follow, this)),
                 queues.services().triggering.connect(std::bind_front(&Triggers::noteMessage, this)),
                 queues.services().attendanceChanged.connect(std::bind_front(&Triggers::noteAttendance, this))} {}

void Triggers::follow(const Definition& object, bool removed) {
    if (object.kind != ObjectKind::LocalQueue) {
        return;
    }
    Triggered before;
    if (const auto former = triggered_.find(object.name); former != triggered_.end()) {
        before = std::move(triggered_.extract(former).mapped());
        byInitiationQueue_.erase({before.initiationQueue, object.name});
    }
    if (removed) {
        return;
    }
    checkAllOf(object.name);
    if (object.is(Attr::TRIGGER, "YES")) {
        Triggered& now = triggered_[object.name] = {std::string(object.text(Attr::INITQ)), {}, before.lastAt};
        for (const Attr each : {Attr::TRIGTYPE, Attr::TRIGMPRI, Attr::TRIGDPTH, Attr::GET, Attr::INITQ}) {
            now.conditions.append(object.text(each)).push_back(' ');
        }
        byInitiationQueue_.emplace(now.initiationQueue, object.name);
        if (now.conditions != before.conditions) {
            toCheck_.insert(object.name);
        }
    }
}

void Triggers::checkAllOf(const std::string& initiationQueue) {
    for (auto each = byInitiationQueue_.lower_bound({initiationQueue, {}});
         each != byInitiationQueue_.end() && each->first == initiationQueue; ++each) {
        toCheck_.insert(each->second);
    }
}

void Triggers::noteAttendance(Queue& queue) {
    if (queue.status().inputHandles > 0) {
        checkAllOf(queue.name());
    } else if (queue.settings().triggers && !queue.definition().is(Attr::TRIGTYPE, "EVERY")) {
        toCheck_.insert(queue.name());
    }
}

void Triggers::noteMessage(Queue& queue, EntryKey key) {
    const Definition& definition = queue.definition();
    const auto triggered = triggered_.find(queue.name());
    if (triggered == triggered_.end() || key >= endOfCounted(queue) || !initiationQueueOf(queue)) {
        return;
    }
    if (definition.is(Attr::TRIGTYPE, "EVERY")) {
        due_.push_back(queue.name());
    } else if (definition.is(Attr::TRIGTYPE, "DEPTH") || !holdsAtLeast(queue, 2) ||
               env_.now() - triggered->second.lastAt >= objects_.queueManager().number(Attr::TRIGINT)) {
        toCheck_.insert(queue.name());
    }
}

std::shared_ptr<Queue> Triggers::initiationQueueOf(const Queue& queue) const {
    const Definition& definition = queue.definition();
    const std::string_view process = definition.text(Attr::PROCESS);
    const bool hasProcess =
        process.empty() ? definition.is(Attr::USAGE, "XMITQ") : objects_.find(ObjectKind::Process, process) != nullptr;
    const bool isServed = queue.status().inputHandles > 0 && !definition.is(Attr::TRIGTYPE, "EVERY");
    if (!queue.settings().triggers || !queue.settings().canGet || !hasProcess || isServed) {
        return nullptr;
    }
    std::shared_ptr<Queue> found = queues_.find(definition.text(Attr::INITQ));
    // An initiation queue that triggers too could go on for ever.
    const bool isUsable = found && found->status().inputHandles > 0 && found->settings().canPut &&
                          found->settings().canGet && !found->settings().triggers &&
                          found->definition().is(Attr::USAGE, "NORMAL");
    return isUsable ? found : nullptr;
}

void Triggers::dispatch() {
    const auto triggerIf = [this](const std::string& name, bool mustHoldEnough) {
        const std::shared_ptr<Queue> queue = queues_.find(name);
        const std::shared_ptr<Queue> initiationQueue = queue ? initiationQueueOf(*queue) : nullptr;
        if (!initiationQueue) {
            return;
        }
        const Definition& definition = queue->definition();
        if (!mustHoldEnough ||
            holdsAtLeast(*queue, definition.is(Attr::TRIGTYPE, "DEPTH") ? definition.number(Attr::TRIGDPTH) : 1)) {
            trigger(*queue, *initiationQueue);
        }
    };
    for (const std::string& name : std::exchange(due_, {})) {
        triggerIf(name, false);
    }
    for (const std::string& name : std::exchange(toCheck_, {})) {
        triggerIf(name, true);
    }
}

void Triggers::trigger(Queue& queue, Queue& initiationQueue) {
    Definition definition = queue.definition();
    wire::TriggerMessage message{.queue = queue.name(), .triggerData = definition.text(Attr::TRIGDATA)};
    if (const Definition* process = objects_.find(ObjectKind::Process, definition.text(Attr::PROCESS))) {
        message.process = process->name;
        message.applicationType =
            findAttribute(ObjectKind::Process, Attr::APPLTYPE)->mq.numberOf(process->text(Attr::APPLTYPE)).value_or(0);
        message.application = process->text(Attr::APPLICID);
        message.environment = process->text(Attr::ENVRDATA);
        message.userData = process->text(Attr::USERDATA);
    }
    wire::Descriptor descriptor = ownDescriptor(env_, wire::format::trigger);
    descriptor.priority = initiationQueue.settings().defaultPriority;
    std::string data;
    wire::Writer(data, wire::orderOfEncoding(descriptor.encoding)).write(message);

    triggered_.at(queue.name()).lastAt = env_.now();
    UnitOfWork work(env_);
    try {
        router_.put(work, initiationQueue, {descriptor, data});
    } catch (const Refusal& refusal) {
        // A dead-letter queue that triggers would be fed its own trigger messages.
        if (objects_.queueManager().is(Attr::DEADQ, queue.name()) ||
            !deadLetters_.stage(work, descriptor, data, {initiationQueue.name(), env_.name}, refusal.reason())) {
            env_.warn("a trigger message for queue {} is dropped: {}", queue.name(), refusal.what());
        }
    }
    work.commit();
    if (definition.is(Attr::TRIGTYPE, "DEPTH")) { // The program that it starts switches triggering on again.
        definition.set(Attr::TRIGGER, "NO");
        objects_.save(std::move(definition));
    }
}

} // namespace orchard::core
