#include "core/dead_letters.hpp"
#include "core/queue_manager.hpp"
#include "core/routes.hpp"

namespace orchard::core {
namespace {

/// One pass over a queue of messages that were set aside.
class Replay {
public:
    Replay(QueueManager& manager, const Principal& principal, Queue& source)
        : manager_(manager), principal_(principal), source_(source) {}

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
        if (!aside || !filter.matches(descriptorOf(entry, content, manager_.context().now), content, aside.get(), entry,
                                      source_.name())) {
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
        Subscriptions& subscriptions = manager_.subscriptions();
        Target target;
        if (Subscription* subscription = subscriptions.findSuccessor(aside.subscription)) {
            manager_.authorizeSubscription(principal_, Right::Control, subscription->settings());
            if (subscriptions.destinationOf(*subscription) == nullptr) {
                throw Refusal(Reason::UnknownObjectName, "subscription " + subscription->label() + " has no queue");
            }
            target = {subscription->destination, subscription->remote};
        } else if (!aside.subscription.empty() && aside.queue.starts_with("SYSTEM.MANAGED.")) {
            throw Refusal(Reason::NoSubscription, "there is no subscription '" + aside.subscription + "' any more");
        } else {
            target = findTarget(manager_, aside.queue, aside.queueManager);
            manager_.authorize(principal_, Right::Put, target.named->kind, target.named->name);
        }
        if (target.queue.get() == &source_) {
            throw Refusal(Reason::OptionsError, "it came from queue " + source_.name() + ", where it is");
        }
        return target;
    }

    /// The entry as it was before it was set aside.
    Entry restored(const Entry& entry, const Content& content) {
        Entry copy = entry.copy();
        if (copy.stamp) {
            copy.stamp->aside.reset();
        }
        wire::Descriptor descriptor = descriptorOf(entry, content, manager_.context().now);
        std::string_view data = content.data();
        const bool gotHeaderHere =
            !source_.settings().aside &&
            (!entry.stamp || !entry.stamp->aside ||
             content.deadLetterHeader().value_or(wire::DeadLetterHeader()).queue.view() == entry.stamp->aside->queue);
        if (!gotHeaderHere || !wire::dropDeadLetterHeader(descriptor, data)) {
            return copy;
        }
        descriptor.backoutCount = 0;
        Entry bare = makeEntry(manager_.context(), {descriptor, data}, Content(descriptor, content.topic(), data));
        bare.stamp = std::move(copy.stamp);
        if (bare.stamp && bare.stamp->properties == PublicationProperties::AsRfh1) {
            bare.stamp->properties = PublicationProperties::None; // The data has its RFH1 already.
        }
        return bare;
    }

    void send(Entry entry, const Target& target) {
        target.requireRoomFor(*entry.message);
        if (target.remote || entry.stamp) {
            entry.editStamp().remote = target.remote;
        }
        if (target.queue->status().takesCommands) {
            QueuedInterface::noteSender(entry, principal_);
        }
        UnitOfWork work(manager_);
        work.stage({target.queue, std::move(entry)});
        work.commit();
    }

    QueueManager& manager_;
    const Principal& principal_;
    Queue& source_;
    std::map<std::array<std::string, 3>, Origin> origins_;
    Replayed result_;
};

} // namespace

Replayed replay(QueueManager& manager, const Principal& principal, Queue& queue, const Filter& filter) {
    manager.authorize(principal, Right::Get, ObjectKind::LocalQueue, queue.name());
    Replayed result = Replay(manager, principal, queue).run(filter);
    if (queue.settings().aside && queue.status().depth == 0 && queue.status().handles == 0) {
        manager.objects().discard(queue);
    }
    return result;
}

} // namespace orchard::core
