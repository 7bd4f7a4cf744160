#pragma once

#include "streams.hpp"

namespace orchard::queued {

/// The commands of the control queue. Methods throw Refusal.
///
/// A registration is an ordinary subscription. Its state has a Registration besides.
class Registrations {
public:
    explicit Registrations(QueueManager& manager);

    Outcome add(const Request& request, const Order& order);
    Outcome remove(const Request& request, const Order& order);
    Outcome update(const Request& request, const Order& order);

    /// Removes those that were made for this temporary queue.
    void endWithQueue(const std::string& queue);

private:
    struct Change {
        /// Null for a new registration.
        Subscription* existing;
        Definition wanted;
    };

    Change plan(const Request& request, const Order& order, const std::string& topic);
    Subscription& apply(Change change);
    std::vector<Subscription*> find(const Request& request, const Order& order);
    Subscription* findNamed(const Order& order) const;
    void requireMayUse(const Principal& sender, const Subscription& subscription);

    void note(const Subscription& subscription, bool exists);
    std::vector<Subscription*> startingWith(const std::string& prefix) const;

    QueueManager& manager_;
    /// SUBIDs by identity, topic and filter.
    std::map<std::string, std::string> index_;
    core::Connection following_;
};

} // namespace orchard::queued
