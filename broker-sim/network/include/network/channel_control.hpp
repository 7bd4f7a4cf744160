#pragma once

#include "core/base/refusal.hpp"

#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace orchard::network {

/// One row of a status display, by MQSC keyword.
using Facts = std::map<std::string_view, std::string>;

struct ChannelStatus {
    Facts facts;
    /// On the wall clock; 0 without a connection.
    std::int64_t connectedAt = 0;
};

/// The commands for channels between queue managers. Methods throw core::Refusal.
class ChannelControl {
public:
    /// Gets why a ping failed, or nothing.
    using PingOutcome = std::function<void(const std::optional<std::string>& fault)>;

    virtual ~ChannelControl() = default;

    /// Whether it is a sender or a receiver, defined by a command or for a cluster.
    virtual bool has(std::string_view name) const = 0;
    virtual void start(std::string_view name) = 0;
    /// Unless it is forced, a sender first has its open batches confirmed. One that is left `inactive` starts
    /// again by itself when there is something to send.
    virtual void stop(std::string_view name, bool force, bool inactive) = 0;
    /// Gives the next message this number.
    virtual void reset(std::string_view name, std::int32_t number) = 0;
    /// Of the messages in doubt, those up to `lastArrived` are removed, or all if it is empty; the rest are sent again.
    virtual void commitDoubt(std::string_view name, std::optional<std::int32_t> lastArrived) = 0;
    virtual void backOutDoubt(std::string_view name) = 0;
    virtual void ping(std::string_view name, std::size_t length, PingOutcome then) = 0;
    virtual std::vector<ChannelStatus> status() const = 0;
};

} // namespace orchard::network
