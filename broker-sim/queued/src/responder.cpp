#include "responder.hpp"

#include "wire/rfh1.hpp"

namespace orchard::queued {
namespace {

using Completion = Outcome::Completion;

namespace report = wire::report;

constexpr std::int32_t brokerApplication = 26;

std::string encode(const Outcome& outcome) {
    constexpr std::array<std::string_view, 3> words{"ok", "warning", "error"};
    std::string data;
    wire::Rfh2Writer header(data, wire::ByteOrder::Big, {});
    header.beginFolder("pscr");
    wire::appendText(data, "Completion", words.at(static_cast<std::size_t>(outcome.completion)));
    if (outcome.completion != Completion::Ok) {
        data += "<Response>";
        wire::appendText(data, "Reason", std::to_string(static_cast<int>(outcome.reason)));
        wire::appendText(data, "ReasonText", outcome.cause);
        data += "</Response>";
    }
    data += outcome.details;
    header.endFolder("pscr");
    return data;
}

/// The reply to an RFH1 command, whose sender can read no other form.
std::string encodeAsRfh1(const Outcome& outcome) {
    std::string text = fmt::format("MQPSCompCode {} MQPSReason {} MQPSReasonText {}",
                                   static_cast<int>(outcome.completion), static_cast<int>(outcome.reason),
                                   wire::rfh1::quoted(outcome.cause.empty() ? "MQRC_NONE" : outcome.cause));
    const std::string details = "<pscr>" + outcome.details + "</pscr>";
    for (wire::FolderReader reader(details); const std::optional<wire::Element> element = reader.next();) {
        text += ' ' + wire::rfh1::nameOfElement(element->name) + ' ' + wire::rfh1::quoted(element->text());
    }
    wire::MessageParts nothing{.encoding = wire::bigEndianEncoding, .ccsid = wire::utf8};
    return wire::rfh1::prepend(nothing, text);
}

} // namespace

Responder::Responder(QueueManager& manager, UnitOfWork& work, const Request& request)
    : manager_(manager), work_(work), request_(request) {
    try {
        if (isWanted(Completion::Warning)) {
            findQueue();
        }
    } catch (const Refusal& refusal) {
        obstacle_ = refusal;
    }
}

void Responder::findQueue() {
    const wire::Descriptor& command = request_.descriptor;
    Resolution resolution =
        manager_.resolver().resolve(command.replyToQueue.view(), command.replyToQueueManager.view());
    const Definition* named =
        resolution.remote ? resolution.definition : manager_.objects().find(ObjectKind::LocalQueue, resolution.queue);
    std::shared_ptr<Queue> queue = resolution.remote  ? resolution.transmission
                                   : named != nullptr ? manager_.resolver().baseQueueOf(*named)
                                                      : nullptr;
    if (!queue) {
        throw Refusal(Reason::UnknownObjectName, "there is no local queue " + resolution.queue);
    }
    manager_.authorizer().require(request_.sender, Right::Put, named->kind, named->name);
    static const std::size_t size = encode({}).size();
    if (const Reason reason = named->is(Attr::PUT, "ENABLED") ? queue->obstacle(size) : Reason::PutInhibited;
        reason != Reason::None) {
        throw Refusal(reason, queue->explain(reason, size));
    }
    queue_ = std::move(queue);
    remote_ = std::move(resolution.remote);
    queue_->reserve(request_.entry);
}

void Responder::releaseRoom() {
    if (const std::shared_ptr<Queue> queue = std::exchange(queue_, nullptr)) {
        queue->unreserve(request_.entry);
    }
}

bool Responder::isWanted(Completion completion) const {
    const wire::Descriptor& command = request_.descriptor;
    // The reply-to queue of a publication is for its subscribers.
    if (command.replyToQueue.view().empty() || !request_.content.topic().empty()) {
        return false;
    }
    const std::int32_t asking = (completion != Completion::Error ? report::positive : 0) |
                                (completion != Completion::Ok ? report::negative : 0);
    return command.type == wire::messageType::request ||
           (command.type == wire::messageType::datagram && wire::has(command.report, asking));
}

bool Responder::usesDeadLetterQueue() const {
    const Definition& settings = manager_.objects().queueManager();
    return request_.entry.message->persistent || settings.is(Attr::PSNPRES, "NORMAL") ||
           settings.is(Attr::PSNPRES, "SAFE");
}

bool Responder::isStuck() const {
    if (!obstacle_) {
        return false;
    }
    const Definition& settings = manager_.objects().queueManager();
    const std::shared_ptr<Queue> deadLetters = manager_.queues().find(settings.text(Attr::DEADQ));
    if (usesDeadLetterQueue() && deadLetters && deadLetters->obstacle(encode({}).size()) == Reason::None) {
        return false;
    }
    if (!request_.entry.message->persistent) {
        return settings.is(Attr::PSNPRES, "SAFE") || settings.is(Attr::PSNPRES, "KEEP");
    }
    // Waiting helps only where the queue is there, and the sender may use it.
    const Reason reason = obstacle_->reason();
    return reason == Reason::QFull || reason == Reason::PutInhibited || reason == Reason::StorageNotAvailable;
}

wire::Descriptor Responder::describeReply() const {
    const wire::Descriptor& command = request_.descriptor;
    wire::Descriptor reply = ownDescriptor(manager_.env(), wire::format::rfh2);
    reply.type = wire::messageType::reply;
    reply.encoding = wire::bigEndianEncoding;
    reply.expiry = command.expiry;
    reply.priority = command.priority;
    reply.persistence = command.persistence;
    reply.user = command.user;
    reply.applicationType = brokerApplication;
    reply.correlationId =
        wire::has(command.report, report::passCorrelationId) ? command.correlationId : command.messageId;
    if (wire::has(command.report, report::passMessageId)) {
        reply.messageId = command.messageId;
    }
    return reply;
}

bool Responder::send(const Outcome& outcome) {
    wire::Descriptor reply = describeReply();
    const std::string data = request_.isRfh1() ? encodeAsRfh1(outcome) : encode(outcome);
    reply.format = request_.isRfh1() ? wire::rfh1::format : wire::format::rfh2;
    if (const std::shared_ptr<Queue> queue = queue_) {
        releaseRoom();
        try {
            manager_.router().put(work_, *queue,
                                  {.descriptor = reply, .data = data, .remote = remote_ ? &*remote_ : nullptr});
            return true;
        } catch (const Refusal& refusal) {
            obstacle_ = refusal;
        }
    }
    const wire::Descriptor& command = request_.descriptor;
    return obstacle_ && usesDeadLetterQueue() &&
           manager_.deadLetters().stageOwn(work_, reply, data,
                                           {command.replyToQueue.str(), command.replyToQueueManager.str()},
                                           obstacle_->reason());
}

} // namespace orchard::queued
