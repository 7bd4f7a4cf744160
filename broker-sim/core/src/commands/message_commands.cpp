#include "core/commands/message_commands.hpp"

#include "core/messages/put.hpp"
#include "core/queues/consumer.hpp"

namespace orchard::core {
namespace {

/// One pass over a queue of messages that were set aside.
class Replay {
public:
    Replay(const Resolver& resolver, const Subscriptions& subscriptions, const Authorizer& authorizer,
           const Principal& principal, Queue& source)
        : env_(source.services().env), resolver_(resolver), subscriptions_(subscriptions), authorizer_(authorizer),
          principal_(principal), source_(source) {}

    Replayed run(const Filter& filter) {
        for (auto found = source_.unheldFrom(0); found;) {
            const EntryKey key = (*found)->first;
            try {
                consider(*found, filter);
            } catch (const Refusal& refusal) {
                result_.obstacle = result_.left++ == 0 ? refusal.what() : result_.obstacle;
            }
            found = source_.unheldFrom(key + 1);
        }
        return std::move(result_);
    }

private:
    /// Where the messages from one place go back to, or why they cannot.
    struct Origin {
        Target target;
        std::optional<Refusal> obstacle;
    };

    void consider(Queue::Position position, const Filter& filter) {
        const Entry& entry = position->second;
        const Content content = source_.content(position);
        const std::shared_ptr<const wire::SetAside> aside = source_.asideOf(entry, content);
        if (!aside ||
            !filter.matches(descriptorOf(entry, content, env_.now()), content, aside.get(), entry, source_.name())) {
            return;
        }
        const auto [place, isNew] = origins_.try_emplace({aside->subscription, aside->queue, aside->queueManager});
        Origin& origin = place->second;
        if (origin.obstacle) { // The later ones stay too, so that they keep their order.
            throw Refusal(*origin.obstacle);
        }
        try {
            if (isNew) {
                origin.target = locate(*aside);
            }
            send(restored(entry, content), origin.target);
        } catch (const Refusal& refusal) {
            origin.obstacle = refusal;
            throw;
        }
        source_.discard(position, Removal::Moved);
        ++result_.sent;
    }

    Target locate(const wire::SetAside& aside) {
        Target target;
        if (Subscription* subscription = subscriptions_.findSuccessor(aside.subscription)) {
            authorizer_.requireSubscription(principal_, Right::Control, subscription->settings());
            if (subscriptions_.destinationOf(*subscription) == nullptr) {
                throw Refusal(Reason::UnknownObjectName, "subscription {} has no queue", subscription->label());
            }
            target = {subscription->destination, subscription->remote};
        } else if (!aside.subscription.empty() && aside.queue.starts_with("SYSTEM.MANAGED.")) {
            throw Refusal(Reason::NoSubscription, "there is no subscription '{}' any more", aside.subscription);
        } else {
            target = resolver_.findTarget(aside.queue, aside.queueManager);
            authorizer_.require(principal_, Right::Put, target.named->kind, target.named->name);
        }
        if (target.queue.get() == &source_) {
            throw Refusal(Reason::OptionsError, "it came from queue {}, where it is", source_.name());
        }
        return target;
    }

    /// The entry as it was before it was set aside.
    Entry restored(const Entry& entry, const Content& content) {
        Entry copy = entry.copy();
        if (copy.envelope) {
            copy.envelope->aside.reset();
        }
        wire::Descriptor descriptor = descriptorOf(entry, content, env_.now());
        std::string_view data = content.data();
        const bool gotHeaderHere =
            !source_.settings().aside && (!entry.envelope || !entry.envelope->aside ||
                                          content.deadLetterHeader().value_or(wire::DeadLetterHeader()).queue.view() ==
                                              entry.envelope->aside->queue);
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

    void send(Entry entry, const Target& target) {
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

    Environment& env_;
    const Resolver& resolver_;
    const Subscriptions& subscriptions_;
    const Authorizer& authorizer_;
    const Principal& principal_;
    Queue& source_;
    std::map<std::array<std::string, 3>, Origin> origins_;
    Replayed result_;
};

} // namespace

std::size_t MessageCommands::clear(const Principal& principal, std::string_view name) {
    authorizer_.require(principal, Right::Clear, ObjectKind::LocalQueue, name);
    const std::shared_ptr<Queue> queue = queues_.require(name);
    if (queue->status().held > 0 || queue->status().uncommittedPuts > 0) {
        throw Refusal(Reason::ObjectInUse, "queue {} has messages that are not yet committed or acknowledged",
                      queue->name());
    }
    return queues_.clear(*queue);
}

std::size_t MessageCommands::move(const Principal& principal, std::string_view from, std::string_view to,
                                  const Filter& filter) {
    authorizer_.require(principal, Right::Get, ObjectKind::LocalQueue, from);
    authorizer_.require(principal, Right::Put, ObjectKind::LocalQueue, to);
    const std::shared_ptr<Queue> source = queues_.require(from);
    const std::shared_ptr<Queue> target = queues_.require(to);
    if (source == target) {
        throw Refusal(Reason::OptionsError, "messages cannot be moved to the queue that they are on");
    }
    UnitOfWork work(env_);
    Consumer reader(*source, work);
    reader.setFilter(filter);
    std::vector<EntryKey> moved;
    for (auto found = reader.browseFrom(0); found; found = reader.browseFrom(moved.back() + 1)) {
        const Entry& entry = (*found)->second;
        if (const Reason reason = target->obstacle(entry.message->size); reason != Reason::None) {
            throw Refusal(reason, target->explain(reason, entry.message->size) + "; nothing was moved");
        }
        if (entry.message->persistent && target->settings().temporary) {
            throw Refusal(Reason::PersistentNotAllowed, "queue {} is temporary", target->name());
        }
        Entry copy = entry.copy();
        if (source->settings().aside) {
            copy.editEnvelope().aside = source->asideOf(entry, source->content(*found));
        }
        copy.deliverAt = 0; // A redelivery delay applies only on the queue where the message failed.
        if (target->status().takesCommands) {
            noteSender(copy, principal);
        }
        work.stage({target, std::move(copy)});
        moved.push_back((*found)->first);
    }

    for (const EntryKey key : moved) {
        source->discard(*source->visibleFrom(key), Removal::Moved);
    }
    work.commit();
    return moved.size();
}

Replayed MessageCommands::replay(const Principal& principal, Queue& queue, const Filter& filter) {
    authorizer_.require(principal, Right::Get, ObjectKind::LocalQueue, queue.name());
    Replayed result = Replay(resolver_, subscriptions_, authorizer_, principal, queue).run(filter);
    if (queue.settings().aside && queue.status().depth == 0 && queue.status().handles == 0) {
        queues_.discard(queue);
    }
    return result;
}

} // namespace orchard::core
