#pragma once

#include "admin/administrator.hpp"
#include "reply_stream.hpp"

namespace orchard::admin {

/// Answers the messages on the command queue. A command is carried out as it comes, unless its client's last reply is
/// still on its way. Those replies take turns, with one slice for each turn of the event loop.
class CommandServer {
public:
    /// Sets the manager's onCommand, for as long as it lives.
    CommandServer(core::QueueManager& manager, Administrator& administrator);
    ~CommandServer();

private:
    /// A client is known by its user and its reply queue.
    using Key = std::pair<std::string, std::string>;
    struct Client {
        std::unique_ptr<Execution> execution;
        std::unique_ptr<ReplyStream> replies;
        std::deque<core::Command> waiting;
        core::Millis movedAt = 0;
        bool needsKeepingAlive = false;
    };

    void take(const core::Command& command);
    /// With a refusal, that is the answer.
    void begin(Client& client, const core::Command& command, std::optional<core::Refusal> refusal = std::nullopt);
    /// Does one slice, or returns false if the client must read first.
    bool advance(Client& client);
    void serveNext();
    void countMemory();

    core::QueueManager& manager_;
    core::Environment& env_;
    Administrator& administrator_;
    /// Those with a reply on its way, or with commands that wait.
    std::map<Key, Client> clients_;
    Key lastServed_;
    core::Millis servedAt_ = 0;
    std::size_t waitingBytes_ = 0;
    core::MemoryShare memory_{env_.memory};
    core::Alarm alarm_{env_.clock.alarms, [this] { serveNext(); }};
};

} // namespace orchard::admin
