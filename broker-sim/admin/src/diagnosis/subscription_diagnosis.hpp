#pragma once

#include "core/queue_manager.hpp"
#include "diagnosis/finding.hpp"

namespace orchard::admin {

/// Finds why a subscription's consumers get nothing, or fall behind. It watches them for a moment, since only time
/// tells a consumer that is at work from one that is stuck.
class SubscriptionDiagnosis {
public:
    /// Pings the consumers.
    SubscriptionDiagnosis(core::QueueManager& manager, const core::Principal& principal,
                          core::Subscription& subscription);

    const core::Subscription& subscription() const { return *subscription_; }
    /// Whether watching longer would change nothing.
    bool isReady() const;
    /// The most pressing comes first, and there is at least one.
    std::vector<Finding> findings() const;

private:
    using Findings = std::vector<Finding>;

    core::Queue* queue() const { return manager_.subscriptions().destinationOf(*subscription_); }
    core::Millis watched() const { return manager_.env().now() - startedAt_; }
    bool hasIgnoredPing(const core::ReaderStatus& reader) const;
    std::string nameOf(const core::ReaderStatus& reader) const;
    std::optional<Finding> examine(const core::ReaderStatus& reader, const core::Queue& queue) const;
    void examineConsumers(core::Queue& queue, Findings& findings) const;
    void examineQueue(const core::Queue& queue, Findings& findings) const;
    std::string placesSetAside(const core::Queue& queue) const;
    void examineLosses(const core::Queue& queue, Findings& findings) const;
    std::optional<Finding> examinePublications() const;
    std::string hintAtTopic() const;

    core::QueueManager& manager_;
    const core::Principal& principal_;
    std::shared_ptr<core::Subscription> subscription_;
    core::Millis startedAt_;
    /// By Peer::socketNumber.
    std::set<std::uint64_t> pinged_;
};

} // namespace orchard::admin
