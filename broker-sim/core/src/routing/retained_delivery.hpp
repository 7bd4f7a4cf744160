#pragma once

#include "core/queues/gradual_filling.hpp"
#include "routing/retained_walk.hpp"

namespace orchard::core {

/// Gives a subscription the retained publications that its first slice left. They have their places on its queue
/// ahead of what is published meanwhile. For a durable subscription, how far it has come is stored with each slice.
class RetainedPublications::Delivery final : public LongJob {
public:
    Delivery(RetainedPublications& all, Walk walk);
    /// Goes on from its record.
    Delivery(RetainedPublications& all, Subscription& subscription, std::string_view stored);
    ~Delivery() override { leave(); }

    State goOn(Effort& effort) override;
    /// The node's publication is about to be replaced or cleared, and the subscription may not have it yet.
    void sendBeforeItGoes(TopicNode& node, const std::string& topic);
    void end();

private:
    void enter();
    void leave();
    /// Whether the subscription still exists, with the topic that it had.
    bool isWanted() const;
    void reservePlacesOn(Queue& queue);
    /// False if the copy must wait for room.
    bool give(Entry copy);
    State stall();
    void save();

    RetainedPublications& all_;
    Walk walk_;
    Subscription& subscription_ = *walk_.subscription;
    std::string id_{subscription_.definition().text(Attr::SUBID)};
    std::string topic_ = subscription_.settings().topic;
    /// Not for a stand-in, although that has the id of a durable subscription.
    bool isStored_ =
        subscription_.settings().durable && api::valueIn(all_.subscriptions_.all(), id_).get() == &subscription_;
    /// Given up when it has long been stalled.
    std::optional<GradualFilling> filling_;
    Millis givenAt_ = all_.env_.now();
    bool hasGiven_ = false;
    bool hasEnded_ = false;
    MemoryShare memory_{all_.env_.memory, heapCost(sizeof(Delivery)) + 2 * heapCost(topic_.size())};
};

} // namespace orchard::core
