#include "commands/replay.hpp"

#include "core/messages/outgoing.hpp"
#include "core/messages/put.hpp"

namespace orchard::core {

MessageCommands::Replay::Replay(MessageCommands& owner, Principal principal, const std::shared_ptr<Queue>& source,
                                const Selection& selection)
    : owner_(owner), env_(owner.env_), principal_(std::move(principal)), filter_(selection.filter()),
      pass_{.queue = source,
            .lastSequence = source->lastSequence(),
            .scope = PageIndex::Scope::All,
            .keys = selection.keys},
      source_(*source), claim_(owner.claim(*source)), memory_(env_.memory) {}

LongJob::State MessageCommands::Replay::goOn(Effort& effort) {
    Targets targets;
    const bool hasEnded = pass_.goOn(effort, [&](Queue::Position position) {
        if (!pass_.queue->finder().mayRead(position, effort)) {
            return false;
        }
        try {
            consider(position, targets, effort);
        } catch (const Refusal& refusal) {
            transfer_->obstacle = transfer_->left++ == 0 ? refusal.what() : transfer_->obstacle;
        }
        return true;
    });
    memory_.resize(blocked_.size() * treeNodeCost<std::int64_t>);
    if (!hasEnded) {
        return State::Going;
    }
    if (source_.isDeleted()) {
        transfer_->refusal = Refusal(Reason::QDeleted, "queue {} has been deleted, after {} messages were replayed",
                                     source_.name(), transfer_->sent);
    } else if (source_.settings().aside && source_.status().depth == 0 && source_.status().handles == 0) {
        owner_.queues_.discard(source_);
    }
    transfer_->hasEnded = true;
    return State::Ended;
}

void MessageCommands::Replay::consider(Queue::Position position, Targets& targets, Effort& effort) {
    // A body that loses its dead-letter header is written again, which costs more than reading it.
    constexpr std::size_t weightOfWriting = 8, stepsOfLocating = 16;
    const Entry& entry = position->second;
    const std::size_t size = entry.message->size;
    effort.spend(1, size);
    const Content content = source_.content(position);
    const std::shared_ptr<const wire::SetAside> aside = source_.asideOf(entry, content);
    if (!aside ||
        !filter_.matches(descriptorOf(entry, content, env_.now()), content, aside.get(), entry, source_.name())) {
        return;
    }
    const std::int64_t origin = keyOf(aside->queue + '\n' + aside->queueManager + '\n' + aside->subscription);
    if (blocked_.contains(origin)) {
        ++transfer_->left;
        return;
    }
    try {
        if (!targets.contains(origin)) {
            effort.spend(stepsOfLocating);
            targets.emplace(origin, locate(*aside));
        }
        send(restored(entry, content), targets.at(origin));
    } catch (const Refusal&) {
        blocked_.insert(origin);
        throw;
    }
    effort.spend(2, weightOfWriting * size);
    source_.discard(position, Removal::Moved);
    ++transfer_->sent;
}

Target MessageCommands::Replay::locate(const wire::SetAside& aside) const {
    Target target;
    if (Subscription* subscription = owner_.subscriptions_.findSuccessor(aside.subscription)) {
        owner_.authorizer_.requireSubscription(principal_, Right::Control, subscription->settings());
        if (owner_.subscriptions_.destinationOf(*subscription) == nullptr) {
            throw Refusal(Reason::UnknownObjectName, "subscription {} has no queue", subscription->label());
        }
        target = {subscription->destination, subscription->remote};
    } else if (!aside.subscription.empty() && aside.queue.starts_with("SYSTEM.MANAGED.")) {
        throw Refusal(Reason::NoSubscription, "there is no subscription '{}' any more", aside.subscription);
    } else {
        target = owner_.resolver_.findTarget(aside.queue, aside.queueManager);
        owner_.authorizer_.require(principal_, Right::Put, target.named->kind, target.named->name);
    }
    if (target.queue.get() == &source_) {
        throw Refusal(Reason::OptionsError, "it came from queue {}, where it is", source_.name());
    }
    return target;
}

/// The entry as it was before it was set aside.
Entry MessageCommands::Replay::restored(const Entry& entry, const Content& content) const {
    Entry copy = entry.copy();
    if (copy.envelope) {
        copy.envelope->aside.reset();
    }
    wire::Descriptor descriptor = descriptorOf(entry, content, env_.now());
    std::string_view data = content.data();
    const bool gotHeaderHere =
        !source_.settings().aside &&
        (!entry.envelope || !entry.envelope->aside ||
         content.deadLetterHeader().value_or(wire::DeadLetterHeader()).queue.view() == entry.envelope->aside->queue);
    if (!gotHeaderHere || !wire::dropDeadLetterHeader(descriptor, data)) {
        return copy;
    }
    descriptor.backoutCount = 0;
    Entry bare = makeEntry(env_.clock, source_.services().messages, {descriptor, data},
                           Content(descriptor, content.topic(), data));
    bare.envelope = std::move(copy.envelope);
    if (bare.envelope && bare.envelope->properties == PublicationProperties::AsRfh1) {
        bare.envelope->properties = PublicationProperties::None; // The data has its RFH1 already.
    }
    return bare;
}

void MessageCommands::Replay::send(Entry entry, const Target& target) const {
    target.requireRoomFor(entry.message->size);
    if (target.remote || entry.envelope) {
        entry.editEnvelope().remote = target.remote;
    }
    if (target.queue->status().takesCommands) {
        noteSender(entry, principal_);
    }
    UnitOfWork work(env_);
    work.stage({target.queue, std::move(entry)});
    work.commit();
}

} // namespace orchard::core
