#pragma once

#include "core/queue_manager.hpp"
#include "diagnosis/finding.hpp"

namespace orchard::admin {

/// Finds whether each subscription would get an ordinary publication on one topic, and if not, why.
class RouteDiagnosis {
public:
    struct Verdict {
        /// YES, MAYBE or NO.
        std::string_view gets;
        Finding finding;
    };

    /// Throws core::Refusal if nobody could publish there.
    RouteDiagnosis(core::QueueManager& manager, std::string topic);

    /// Must be called for every subscription before judge(), because only the highest level gets a publication.
    void survey(const core::Subscription& subscription);
    Verdict judge(const core::Subscription& subscription) const;

private:
    Finding whyTopicDiffers(const core::Subscription& subscription) const;
    std::optional<Finding> findObstacle(const core::Subscription& subscription) const;

    core::QueueManager& manager_;
    std::string topic_;
    /// The highest among those that match, and among those of them that take every publication.
    int highestLevel_ = 0;
    int highestSureLevel_ = 0;
};

} // namespace orchard::admin
