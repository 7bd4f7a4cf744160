#pragma once

#include "core/session.hpp"

namespace orchard::core {

/// Takes the open producers and the subscriptions that name a topic object along to its new string, all at one moment,
/// so that no publication falls between them. While the object is deleted, all stay where they were.
class AnchorMove {
public:
    /// Finds what has to move. Throws Refusal if some of it could not be there.
    AnchorMove(QueueManager& manager, const Definition& object);

    /// Once the object is in force.
    void carryOut();

private:
    QueueManager& manager_;
    std::string object_;
    std::string string_;
    /// Each with its new topic.
    std::vector<std::pair<Handle*, std::string>> producers_;
    std::vector<std::pair<Subscription*, std::string>> subscriptions_;
};

} // namespace orchard::core
