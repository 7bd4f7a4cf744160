#include "command_server.hpp"

#include "messages.hpp"
#include "pcf/responses.hpp"
#include "pcf/translation.hpp"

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

/// Throws core::Refusal. It fills in `request` as far as it gets, so that a refusal can name the command.
void readRequest(const core::Command& command, wire::pcf::Message& request) try {
    // Far more than the longest command takes, and little enough to read in one turn.
    constexpr std::size_t longest = 4 * longestCommand;
    if (command.data.size() > longest) {
        throw core::Refusal(wire::Reason::MsgLengthError, "a command has at most {} bytes", longest);
    }
    request = wire::pcf::decode(command.data, command.descriptor.ccsid);
    if (request.type != wire::pcf::type::command && request.type != wire::pcf::type::extendedCommand) {
        throw core::Refusal(wire::Reason::CfhTypeError, "PCF of type {} is no command", request.type);
    }
    if (request.sequence != 1 || !request.last) {
        throw core::Refusal(request.last ? wire::Reason::CfhMsgSeqNumberErr : wire::Reason::CfhControlError,
                            "a command is one message, with the sequence number 1");
    }
} catch (const wire::pcf::FormatError& error) {
    throw core::Refusal(error.reason(), std::string("the command is not valid PCF: ") + error.what());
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
    Translation translation;
    try {
        readRequest(command, request);
        if (request.command != wire::pcf::escape) {
            translation = translate(request, manager_.objects());
        } else {
            escape = fromRequest(request);
        }
        if (env_.isStandard && std::exchange(escape.form, ReplyForm::Text) != ReplyForm::Text) {
            throw core::Refusal(wire::Reason::CommandFailed, "the escape command has a parameter of Orchard's own");
        }
    } catch (const core::Refusal& fault) {
        refusal = fault;
    }
    const bool isEscape = request.command == wire::pcf::escape;
    const std::shared_ptr<core::Queue> replyQueue = manager_.queues().find(command.descriptor.replyToQueue.view());
    constexpr std::size_t roomForHeaders = 256;
    const std::size_t longest =
        std::max(replyQueue ? replyQueue->settings().maxLength : 0, 2 * roomForHeaders) - roomForHeaders;
    const ReplyStream::Encoder encoder =
        isEscape
            ? ReplyStream::Encoder([form = escape.form](const Reply& part, bool) { return toResponses(part, form); })
            : PcfResponses(translation.command, longest);
    const auto openReplies = [&manager = manager_, asked = core::Command{command.principal, command.descriptor, {}},
                              code = request.command,
                              encoder] { return std::make_unique<ReplyStream>(manager, asked, code, encoder); };
    const auto later = [openReplies](const Reply& late) {
        const std::unique_ptr<ReplyStream> replies = openReplies();
        replies->add(late, true);
        replies->flush();
    };
    client.replies = openReplies();
    client.movedAt = env_.now();
    client.needsKeepingAlive = escape.form == ReplyForm::Fields;
    if (refusal) {
        client.replies->add(failure(*refusal), true);
    } else {
        client.execution = isEscape ? administrator_.start(command, escape.command, std::nullopt, later)
                                    : administrator_.start(command, translation.mqsc, std::move(request), later);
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
        if (client.execution->isWaiting() && client.needsKeepingAlive) {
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
