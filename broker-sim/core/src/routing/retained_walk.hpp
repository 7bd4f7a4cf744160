#pragma once

#include "core/routing/retained_publications.hpp"
#include "routing/topic_walk.hpp"

namespace orchard::core {

/// Finds the publications that were retained when it began and that a subscription takes, and makes their copies.
class RetainedPublications::Walk {
public:
    /// Gets a copy for the subscription's destination. If it returns false, the walk comes back to that one.
    using Receive = std::function<bool(Entry copy)>;

    Walk(RetainedPublications& all, Subscription& subscription);

    /// These two return true at the end. The first throws Refusal if the queue has no room.
    bool stageFirstSlice(UnitOfWork& work);
    bool goOn(Effort& effort, const Receive& receive);
    /// Throws likewise, or else returns true.
    bool stage(UnitOfWork& work, Entry copy) const;
    /// One step, which may be out of turn. False if it must be repeated. Throws Refusal for a damaged body.
    bool visit(TopicNode& node, const std::string& topic, Effort& effort, const Receive& receive);

    std::shared_ptr<Subscription> subscription;
    TopicWalk place;
    /// Of the retained queue. A later publication reaches the subscription as a live one.
    std::int64_t lastSequence = 0;

private:
    std::optional<Queue::Position> positionFor(const TopicNode& node, std::string_view topic) const;
    void readFrom(const std::string& start) const;

    RetainedPublications& all_;
    std::shared_ptr<Queue> retained_;
};

} // namespace orchard::core
