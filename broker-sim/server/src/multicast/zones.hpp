#pragma once

#include "core/queue_manager.hpp"
#include "core/topics/multicast.hpp"
#include "multicast/address_resolver.hpp"

namespace orchard::server {

using wire::extension::Zone;

/// Thrown for a call that needs a multicast address which is being looked up. The call has changed nothing, and is
/// repeated from Zones::afterLookUp().
struct LookUpPending : std::exception {};

inline bool awaitsLookUp(const Zone& zone) {
    return zone.group.empty();
}

/// A zone is a branch of the topic tree that has one multicast address and key. This works out the settings of each
/// from topic and COMMINFO objects, and keeps the secrets that the keys are derived from.
class Zones {
public:
    struct Known {
        /// As subscribers get it. It has no address while awaitsLookUp().
        Zone zone;
        /// The same, with any signing key.
        Zone forPublishers;
        std::string commInfo;
        bool isBridged = false;
        /// An event is due for a report with this reliability or less.
        int eventsUpTo = -1;
    };

    Zones(core::QueueManager& manager, EventLoop& loop);
    Zones(const Zones&) = delete;
    Zones& operator=(const Zones&) = delete;

    /// Where the queue manager listens, which decides the interface unless MCINTF does.
    void setListenAddress(const net::Address& numeric);
    /// Rises when a zone may have changed.
    std::uint64_t version() const { return definitionsVersion() + resolver_.finishedLookUps(); }
    void afterLookUp(std::function<void()> action) { resolver_.afterLookUp(std::move(action)); }
    /// Null with MCAST(DISABLED). Throws core::Refusal if its COMMINFO is missing or unusable. The result lasts as long
    /// as the version.
    const Known* find(std::string_view top);
    /// The same, but null instead of a refusal.
    const Known* findUsable(std::string_view top);
    std::uint64_t nextGrantNumber();

private:
    using Outcome = std::variant<std::monostate, Known, core::Refusal>;

    const Outcome& outcomeFor(std::string_view top);
    Outcome workOut(std::string_view top);
    bool needsSignatures(const core::TopicNode& node) const;
    const std::string& secretOf(const std::string& commInfo);
    std::uint64_t definitionsVersion() const { return changes_ + manager_.topics().objectChanges(); }
    void noteChange(const core::Definition& definition, bool removed);

    core::QueueManager& manager_;
    std::string defaultInterface_;
    std::map<std::string, std::string> secrets_;
    AddressResolver resolver_;
    std::uint64_t changes_ = 0;
    std::uint64_t cachedVersion_ = 0;
    std::map<std::string, Outcome, std::less<>> cache_;
    std::uint64_t lastGrant_ = 0;
    core::Connection followingObjects_ = manager_.objects().changed.connect(std::bind_front(&Zones::noteChange, this));
    core::Connection followingSecurity_ =
        manager_.security().changed.connect(std::bind_front(&Zones::noteChange, this));
};

} // namespace orchard::server
