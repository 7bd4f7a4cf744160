#include "command_server.hpp"

#include "messages.hpp"

namespace orchard::admin {
namespace {

/// How long a reply may lie unread, if nobody has its queue open or other commands wait behind it.
constexpr core::Millis patience = 30'000;
constexpr core::Millis longestPoll = 100;
/// An estimate, with the command that it is at.
constexpr std::size_t clientCost = 8 << 10;

std::size_t waitingCostOf(const core::Command& command) {
    return sizeof command + core::heapCost(command.data.size());
}

} // namespace

CommandServer::CommandServer(core::QueueManager& manager, Administrator& administrator)
    : manager_(manager), env_(manager.env()), administrator_(administrator) {
    manager_.onCommand = [this](const core::Command& command) { take(command); };
}

CommandServer::~CommandServer() {
    manager_.onCommand = nullptr;
}

void CommandServer::take(const core::Command& command) {
    const auto [place, isNew] =
        clients_.try_emplace({command.principal.user, std::string(command.descriptor.replyToQueue.view())});
    Client& client = place->second;
    if (isNew) {
        begin(client, command);
    } else if (waitingBytes_ + waitingCostOf(command) <= env_.memory.total() / 32) {
        waitingBytes_ += waitingCostOf(command);
        client.waiting.push_back(command);
    } else {
        Client outOfTurn;
        begin(outOfTurn, command,
              core::Refusal(wire::Reason::StorageNotAvailable,
                            "too many commands wait behind replies that are not yet read, so this one did not run"));
    }
    if (isNew && client.replies->hasEnded()) {
        clients_.erase(place);
    } else {
        servedAt_ = env_.now();
        alarm_.setNoLaterThan(env_.now() + 1);
    }
    countMemory();
}

void CommandServer::begin(Client& client, const core::Command& command, std::optional<core::Refusal> refusal) {
    wire::pcf::Message request;
    Escape escape;
    try {
        request = wire::pcf::decode(command.data);
        escape = fromRequest(request);
        if (env_.isStandard && std::exchange(escape.form, ReplyForm::Text) != ReplyForm::Text) {
            throw core::Refusal(wire::Reason::CommandFailed, "the escape command has a parameter of Orchard's own");
        }
    } catch (const wire::WireError& error) {
        refusal.emplace(wire::Reason::CommandFailed, std::string("the command is not valid PCF: ") + error.what());
    } catch (const core::Refusal& fault) {
        refusal = fault;
    }
    const auto openReplies = [&manager = manager_, asked = core::Command{command.principal, command.descriptor, {}},
                              code = request.command,
                              form = escape.form] { return std::make_unique<ReplyStream>(manager, asked, code, form); };
    const auto later = [openReplies](const Reply& late) {
        const std::unique_ptr<ReplyStream> replies = openReplies();
        replies->add(late, true);
        replies->flush();
    };
    client.replies = openReplies();
    client.movedAt = env_.now();
    if (refusal) {
        client.replies->add(failure(*refusal), true);
    } else {
        client.execution = administrator_.start(command.principal, escape.command, OnExisting::Fail, later);
        const Reply first = client.execution->next();
        client.replies->add(first, client.execution->isFinished());
    }
    client.replies->flush();
}

bool CommandServer::advance(Client& client) {
    if (client.replies->hasEnded()) {
        waitingBytes_ -= waitingCostOf(client.waiting.front());
        begin(client, client.waiting.front());
        client.waiting.pop_front();
        return true;
    }
    ReplyStream& replies = *client.replies;
    bool hasMoved = replies.flush();
    if (replies.wantsMore()) {
        const Reply part = client.execution->next();
        replies.add(part, client.execution->isFinished());
        if (client.execution->isWaiting()) {
            replies.keepAlive();
        }
        replies.flush();
        hasMoved = true;
    }
    if (hasMoved) {
        client.movedAt = env_.now();
    } else if (env_.now() - client.movedAt >= patience && (!replies.hasReader() || !client.waiting.empty())) {
        replies.cutShort({wire::Reason::CommandFailed,
                          fmt::format("the reply ends early, as nobody has read it for {} seconds", patience / 1000)});
        return true;
    }
    return hasMoved;
}

void CommandServer::serveNext() {
    auto next = clients_.upper_bound(lastServed_);
    for (std::size_t left = clients_.size(); left > 0; --left, ++next) {
        next = next != clients_.end() ? next : clients_.begin();
        if (Client& client = next->second; advance(client)) {
            lastServed_ = next->first;
            servedAt_ = env_.now();
            if (client.replies->hasEnded() && client.waiting.empty()) {
                clients_.erase(next);
            }
            break;
        }
    }
    countMemory();
    if (!clients_.empty()) {
        // Never for now itself, which would ring in this same turn. Readers that have stopped are looked at seldom.
        alarm_.set(env_.now() + std::clamp<core::Millis>((env_.now() - servedAt_) / 4, 1, longestPoll));
    }
}

void CommandServer::countMemory() {
    memory_.resize(waitingBytes_ + clients_.size() * clientCost);
}

} // namespace orchard::admin
