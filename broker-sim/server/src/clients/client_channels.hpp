#pragma once

#include "clients/handshake.hpp"
#include "security/admission.hpp"
#include "sockets/buffer_budget.hpp"

namespace orchard::server {

/// The state of the SVRCONN channels: which are stopped, how many sockets each has, and so whether it takes another.
class ClientChannels {
public:
    /// Counts a socket against MAXINST and MAXINSTC for as long as it lives.
    class Instance {
    public:
        Instance(ClientChannels& channels, const Applicant& applicant);
        Instance(const Instance&) = delete;
        ~Instance();

    private:
        ClientChannels& channels_;
        std::array<std::pair<std::string, std::string>, 2> keys_;
    };

    ClientChannels(core::QueueManager& manager, const Admission& admission, const BufferBudget& buffers,
                   std::optional<std::chrono::milliseconds> takeoverAfter);

    /// The settings of the applicant's channel, or why it may not use that. `isCounted` if it has an Instance.
    std::variant<ChannelSettings, wire::Status> admit(const Applicant& applicant, bool isCounted) const;
    /// Counts the sockets of a channel; with a host, those from there.
    std::size_t instancesOf(const std::string& channel, const std::string& host = {}) const;
    const std::set<std::string, std::less<>>& stopped() const { return stopped_; }
    void setStopped(const std::string& channel, bool stopped);

private:
    core::QueueManager& manager_;
    const Admission& admission_;
    const BufferBudget& buffers_;
    const std::int64_t longestHeartbeat_;
    std::set<std::string, std::less<>> stopped_;
    std::map<std::pair<std::string, std::string>, std::size_t> instances_;
};

} // namespace orchard::server
