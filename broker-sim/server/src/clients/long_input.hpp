#pragma once

#include "clients/channel_protocol.hpp"
#include "clients/spool.hpp"
#include "sockets/buffer_budget.hpp"

namespace orchard::server {

class Engine;

/// Finds room for the calls that are longer than a socket's share. Such a call takes a turn. If it comes slowly while
/// others wait, it goes on into a spool, and takes another turn once it is whole. So no turn waits long for a client.
class LongInput {
public:
    /// `onChange` is called when isWaiting() may have ended.
    LongInput(Engine& engine, ChannelProtocol& protocol, std::function<void()> onChange);

    /// While it is, the socket must not be read.
    bool isWaiting() const { return isRefused_ || tail_.has_value(); }
    /// Whether the unfinished calls must wait for the disk.
    bool isDiskBehind() const;
    /// Whether the socket may be read on only after makeRoom().
    bool needsRoom() const;
    void makeRoom();
    /// After each segment that the protocol has handled.
    void endTurnIfDone();
    /// Takes the end of a spooled call, and has the protocol handle the whole as soon as it can.
    void complete(const wire::Segment& tail);

private:
    void onRoom();
    /// False if the disk has no room.
    bool spool();
    void keep(std::uint32_t conversation, std::string_view bytes);
    void gather();
    void gatherAfterRead();

    Engine& engine_;
    ChannelProtocol& protocol_;
    core::MessagePool& messages_;
    std::function<void()> onChange_;
    BufferBudget::Turn turn_;
    /// Stays if the turn is recalled while nothing can be spooled, so that the call is read to its end.
    std::size_t granted_ = 0;
    bool isRefused_ = false;
    /// The lane's count of recalls when this call was first refused a turn.
    std::optional<std::uint64_t> recallsBefore_;
    /// By conversation.
    std::map<std::uint32_t, Spool> spools_;
    /// Of the call that is being gathered into `whole_`, without its body.
    std::optional<wire::Segment> tail_;
    std::string whole_;
    bool awaitsRead_ = false;
    std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

} // namespace orchard::server
