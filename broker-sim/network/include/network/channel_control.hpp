#pragma once

#include "core/base/refusal.hpp"

#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace orchard::network {

class Channels;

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

    explicit ChannelControl(Channels& channels) : channels_(channels) {}

    /// Whether it is a sender or a receiver, defined by a command or for a cluster.
    bool has(std::string_view name) const;
    void start(std::string_view name);
    /// Unless it is forced, a sender first has its open batches confirmed. One that is left `inactive` starts
    /// again by itself when there is something to send.
    void stop(std::string_view name, bool force, bool inactive);
    /// Gives the next message this number.
    void reset(std::string_view name, std::int32_t number);
    /// Of the messages in doubt, those up to `lastArrived` are removed, or all if it is empty; the rest are sent again.
    void commitDoubt(std::string_view name, std::optional<std::int32_t> lastArrived);
    void backOutDoubt(std::string_view name);
    void ping(std::string_view name, std::size_t length, PingOutcome then);
    std::vector<ChannelStatus> status() const;

private:
    Channels& channels_;
};

} // namespace orchard::network
