#include "routing/retained_delivery.hpp"

#include <bit>

namespace orchard::core {

RetainedPublications::Delivery::Delivery(RetainedPublications& all, Walk walk) : all_(all), walk_(std::move(walk)) {
    reservePlacesOn(*subscription_.destination);
    enter();
}

RetainedPublications::Delivery::Delivery(RetainedPublications& all, Subscription& subscription, std::string_view stored)
    : all_(all), walk_(all, subscription) {
    wire::Reader reader(stored, wire::ByteOrder::Little);
    topic_ = reader.counted();
    walk_.place.next = reader.counted();
    // The numbers of non-persistent publications that the crash has taken are given out again.
    walk_.lastSequence = std::min(walk_.lastSequence, reader.int64());
    const std::shared_ptr<Queue> queue = all_.queues_.find(reader.counted());
    const QueueId queueId = reader.int64();
    if (queue && queue->id() == queueId) {
        filling_.emplace(queue, GradualFilling::Range{reader.int64(), reader.int64()});
    }
    enter();
}

void RetainedPublications::Delivery::enter() {
    all_.deliveries_[&subscription_] = this;
    save();
}

void RetainedPublications::Delivery::leave() {
    if (!std::exchange(hasEnded_, true)) {
        all_.deliveries_.erase(&subscription_);
        filling_.reset();
    }
}

void RetainedPublications::Delivery::end() {
    if (isStored_ && !hasEnded_) {
        all_.queues_.services().journal.erase(record::retainedDelivery, id_);
    }
    leave();
}

bool RetainedPublications::Delivery::isWanted() const {
    return !hasEnded_ && !subscription_.isRemoved() && subscription_.settings().topic == topic_;
}

void RetainedPublications::Delivery::reservePlacesOn(Queue& queue) {
    const std::shared_ptr<Queue> retained = all_.queues_.find(retainedQueueName);
    filling_.emplace(queue.shared_from_this(), retained ? retained->status().depth : 0);
}

LongJob::State RetainedPublications::Delivery::goOn(Effort& effort) {
    Queue* destination = isWanted() ? all_.subscriptions_.destinationOf(subscription_) : nullptr;
    if (destination == nullptr && isWanted() && isStored_) {
        return stall();
    }
    if (destination == nullptr) {
        end();
        return State::Ended;
    }
    // The bodies come in the order of their topics, so each copy may dirty another page of the store.
    constexpr std::size_t stepsOfCopying = 8;
    bool isFull = false;
    try {
        if (walk_.goOn(effort, [&](Entry copy) {
                effort.spend(stepsOfCopying);
                isFull = !give(std::move(copy));
                return !isFull;
            })) {
            end();
            return State::Ended;
        }
    } catch (const Refusal&) {
        // The queue has logged the damage and holds that publication back.
    }
    if (!hasGiven_) {
        return isFull ? stall() : State::Going;
    }
    save();
    filling_->letConsumersFollow();
    return State::Going;
}

LongJob::State RetainedPublications::Delivery::stall() {
    // The room may be taken up by just those messages that it holds back.
    constexpr Millis patience = 1000;
    if (filling_ && all_.env_.now() - givenAt_ >= patience) {
        filling_.reset();
        save();
    }
    return State::Stalled;
}

void RetainedPublications::Delivery::sendBeforeItGoes(TopicNode& node, const std::string& topic) try {
    if (isWanted() && !walk_.place.hasPassed(topic)) {
        Effort unlimited;
        walk_.visit(node, topic, unlimited, std::bind_front(&Delivery::give, this));
        if (hasGiven_) {
            save();
        }
    }
} catch (const Refusal&) {
    // The queue has logged the damage.
}

bool RetainedPublications::Delivery::give(Entry copy) {
    const MessageRef message = copy.message;
    Queue& queue = *subscription_.destination;
    const Reason reason = queue.obstacle(message->size);
    if (reason == Reason::MsgTooBigForQ) {
        ++all_.env_.counters.missedCopies;
        if (std::has_single_bit(++subscription_.status.missed)) {
            all_.env_.warn("subscription {} cannot take a retained publication: {}; missed so far: {}",
                           subscription_.label(), queue.explain(reason, message->size), subscription_.status.missed);
        }
        return true;
    }
    const bool isFull = reason == Reason::QFull || reason == Reason::QSpaceNotAvailable;
    if (reason != Reason::None && !(isFull && subscription_.settings().dropsOldest && !subscription_.remote)) {
        return false;
    }
    if (!filling_ || &filling_->queue() != &queue) {
        reservePlacesOn(queue);
    }
    subscription_.onPlaced(queue, filling_->place(std::move(copy)), *message);
    hasGiven_ = true;
    givenAt_ = all_.env_.now();
    return true;
}

void RetainedPublications::Delivery::save() {
    hasGiven_ = false;
    if (!isStored_) {
        return;
    }
    const GradualFilling::Range places = filling_ ? filling_->range() : GradualFilling::Range();
    std::string bytes;
    wire::Writer writer(bytes, wire::ByteOrder::Little);
    writer.counted(topic_);
    writer.counted(walk_.place.next);
    writer.int64(walk_.lastSequence);
    writer.counted(filling_ ? filling_->queue().name() : "");
    writer.int64(filling_ ? filling_->queue().id() : 0);
    writer.int64(places.next);
    writer.int64(places.count);
    all_.queues_.services().journal.write(record::retainedDelivery, id_, std::move(bytes));
}

} // namespace orchard::core
