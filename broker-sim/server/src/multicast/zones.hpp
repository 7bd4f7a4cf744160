#pragma once

#include "core/multicast.hpp"
#include "core/queue_manager.hpp"
#include "net/address.hpp"

namespace orchard::server {

using wire::extension::Zone;

/// Works out from topic and COMMINFO objects how each zone travels, and keeps the secrets that its key comes from.
class Zones {
public:
    struct Known {
        /// As subscribers get it.
        Zone zone;
        /// The same, with any signing key.
        Zone forPublishers;
        std::string commInfo;
        bool isBridged = false;
        /// An event is due for a report with this reliability or less.
        int eventsUpTo = -1;
    };

    explicit Zones(core::QueueManager& manager);
    Zones(const Zones&) = delete;
    Zones& operator=(const Zones&) = delete;
    ~Zones();

    /// Where the queue manager listens, which decides the interface unless MCINTF does.
    void setHome(const net::Address& numeric);
    /// Rises when a zone may have changed.
    std::uint64_t version() const { return changes_ + manager_.topics().objectChanges(); }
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
    /// Throws net::NetworkError.
    const std::string& groupOf(const core::Definition& info);
    void noteChange(const core::Definition& definition, bool removed);

    core::QueueManager& manager_;
    std::string home_;
    std::map<std::string, std::string> secrets_;
    /// The numeric GRPADDR of each COMMINFO object, until that changes: a lookup holds the loop up, and can fail.
    std::map<std::string, std::string> groups_;
    std::uint64_t changes_ = 0;
    std::uint64_t cachedVersion_ = 0;
    std::map<std::string, Outcome, std::less<>> cache_;
    std::uint64_t lastGrant_ = 0;
};

} // namespace orchard::server
