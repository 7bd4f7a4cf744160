#pragma once

#include "core/queue_manager.hpp"

namespace orchard::network {

/// What receiving channels store: the last number that each has taken from each sender, and which are stopped.
class Inboxes {
public:
    explicit Inboxes(core::QueueManager& manager);

    struct Inbox {
        std::int32_t last = 0;
        /// The sending queue manager's name.
        std::string partner;
        void fields(auto f) { f(last, partner); }
    };
    /// By the sender's QMID, because names such as QM1 repeat. The empty one is what a new sender starts from.
    using BySender = std::map<std::string, Inbox, std::less<>>;

    const BySender& of(const std::string& channel) const;
    std::int32_t last(const std::string& channel, const std::string& senderId) const;
    void store(const std::string& channel, const std::string& senderId, const Inbox& inbox);
    /// For every sender.
    void reset(const std::string& channel, std::int32_t last);

    bool isStopped(std::string_view channel) const { return stopped_.contains(channel); }
    void setStopped(const std::string& channel, bool stopped);
    void erase(const std::string& channel);

private:
    core::Journal& journal_;
    std::map<std::string, BySender, std::less<>> byChannel_;
    std::set<std::string, std::less<>> stopped_;
};

} // namespace orchard::network
