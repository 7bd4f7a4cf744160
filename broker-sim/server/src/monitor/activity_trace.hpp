#pragma once

#include "core/queue_manager.hpp"
#include "wire/pcf_ids.hpp"

namespace orchard::server {

/// One call of a program.
struct Activity {
    wire::pcf::Operation operation;
    wire::Completion completion = wire::Completion::Ok;
    wire::Reason reason = wire::Reason::None;
    std::int32_t handle = 0;
    std::string object;
    std::string topic;
    /// These two are of a message.
    std::optional<std::size_t> length;
    wire::Id messageId;

    static Activity on(wire::pcf::Operation operation, const core::Handle& handle) {
        return {.operation = operation, .handle = handle.number, .object = handle.name, .topic = handle.topic};
    }
};

/// Publishes the calls of sessions below `$SYS/MQ/INFO/QMGR/<name>/ActivityTrace`, by application, channel and
/// connection. It notes only those that somebody has subscribed to.
class ActivityTrace {
public:
    explicit ActivityTrace(core::QueueManager& manager);

    bool follows(const core::Peer& peer) const { return !subscribed_.empty() && !topicsFor(peer).empty(); }
    void add(const core::Peer& peer, const Activity& activity);

private:
    /// The calls of one session that are not yet published.
    struct Collected {
        std::vector<std::string> topics;
        wire::pcf::Group parameters;
        std::size_t calls = 0;
    };

    void follow(const core::Subscription& subscription, bool exists);
    std::vector<std::string> topicsFor(const core::Peer& peer) const;
    void publishAll();

    core::QueueManager& manager_;
    /// Ends with a slash.
    std::string root_;
    /// What follows `root_` in the topics of subscriptions.
    std::multiset<std::string, std::less<>> subscribed_;
    /// The open one of each session, by its id, and the full ones in order.
    std::map<std::string, Collected> open_;
    std::vector<Collected> full_;
    std::int32_t published_ = 0;
    std::uint64_t failures_ = 0;
    core::Alarm publishing_;
    core::Connection following_;
};

} // namespace orchard::server
