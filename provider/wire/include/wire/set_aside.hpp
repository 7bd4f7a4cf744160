#pragma once

#include "wire/reason.hpp"
#include "wire/structures.hpp"

namespace orchard::wire {

/// Why, when and from where a message was set aside.
struct SetAside {
    /// In the descriptor of a message for Orchard's client, whose data starts with this.
    static constexpr const char* format = "ORCHASID";

    Reason reason = Reason::None;
    /// The queue that it was on, or was bound for.
    std::string queue;
    std::string queueManager;
    /// Empty unless it was the copy of a subscription that has a name.
    std::string subscription;
    /// Milliseconds since 1970.
    std::int64_t time = 0;
    std::int32_t failures = 0;

    /// Calls `f(name, value)` for each message property that shows it.
    void properties(auto f) const {
        f("JMS_Orchard_SetAsideReason", static_cast<std::int32_t>(reason));
        f("JMS_Orchard_SetAsideQueue", queue);
        f("JMS_Orchard_SetAsideQueueManager", queueManager);
        if (!subscription.empty()) {
            f("JMS_Orchard_SetAsideSubscription", subscription);
        }
        f("JMS_Orchard_SetAsideTime", time);
        f("JMS_Orchard_SetAsideFailures", failures);
    }
    static bool isProperty(std::string_view name) { return name.starts_with("JMS_Orchard_SetAside"); }

    void write(Writer& writer) const;
    static SetAside read(Reader& reader);
    /// Filled in from an MQDLH.
    static SetAside of(const DeadLetterHeader& header);

    /// The bytes that go in front of a message's data. It changes the descriptor's format.
    std::string headerFor(Descriptor& descriptor) const;
    /// Undoes headerFor(). Returns nothing if the format or the header is not that of a set-aside message.
    static std::optional<SetAside> takeHeader(Descriptor& descriptor, std::string_view& data);
};

/// Removes the MQDLH and restores the descriptor. False if there is no valid MQDLH.
bool dropDeadLetterHeader(Descriptor& descriptor, std::string_view& data);

} // namespace orchard::wire
