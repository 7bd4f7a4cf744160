#include "standard/calls.hpp"

namespace orchard::mq::standard {
namespace {

using wire::SegmentType;
namespace attribute = wire::attribute;
namespace spi = wire::spi;

constexpr std::int32_t noHandle = -1;

wire::OpenCall queueManagerOpen() {
    return plainOpen(wire::object::queueManager, "", wire::openOption::inquire | wire::openOption::failIfQuiescing);
}

} // namespace

wire::OpenCall plainOpen(std::int32_t type, std::string_view name, std::int32_t options) {
    return {.object = {{.version = 2, .type = type, .name = name}},
            .options = options,
            .defaults = {.readAhead = 0, .propertyControl = 0},
            .policyRoom = roomForString};
}

wire::OpenCall destinationOpen(const api::Settings& factory, const jms::Destination& destination, std::int32_t options,
                               const std::string& selector) {
    wire::OpenCall call = openCallFor(factory, destination, options);
    wire::ObjectDescriptor& descriptor = call.object.descriptor;
    call.policyRoom = roomForString;
    call.object.selector = selector;
    wire::fillWithZeros(descriptor.resolvedQueue, descriptor.resolvedQueueManager);
    if (descriptor.type == wire::object::topic) {
        descriptor.topicPlace.bufferSize = roomForString;
    } else if (!selector.empty()) {
        descriptor.selectorPlace.bufferSize = roomForString;
    } else {
        descriptor.version = 2;
    }
    return call;
}

wire::PutOptions putOptions(std::int32_t options) {
    wire::PutOptions result{.version = 2, .options = options, .timeout = 0};
    wire::fillWithZeros(result.resolvedQueue, result.resolvedQueueManager);
    return result;
}

void Calls::requireVerb(Lock& lock, spi::Verb verb, const std::string& attempt) {
    if (queriedIn_ != conversation_.epoch()) {
        conversation_
            .call(lock, SegmentType::Spi, 0, spi::writeQuery,
                  [this](wire::Reader& reply) { verbs_ = spi::readQueryReply(reply); })
            .require(attempt);
        queriedIn_ = conversation_.epoch();
    }
    if (std::ranges::find(verbs_, verb) == verbs_.end()) {
        fail(Reason::FunctionNotSupported, "{}: the queue manager lacks SPI verb {}, which IBM MQ has from version 7",
             attempt, static_cast<int>(verb));
    }
}

Opened Calls::open(Lock& lock, const wire::OpenCall& call, const std::string& attempt) {
    requireVerb(lock, spi::Verb::Open, attempt);
    spi::OpenReply reply;
    const std::int32_t handle =
        conversation_
            .call(
                lock, SegmentType::Spi, noHandle,
                [&](wire::Writer& writer) { spi::writeOpen(writer, conversation_.suited(call)); },
                [&](wire::Reader& body) { reply = spi::readOpenReply(body); })
            .require(attempt);
    if (reply.isProtected) {
        close(lock, handle);
        fail(Reason::FunctionNotSupported,
             "{}: it has a policy of Advanced Message Security, and this client neither signs nor encrypts messages",
             attempt);
    }
    return {handle, {.defaults = reply.defaults}};
}

std::int32_t Calls::subscribe(Lock& lock, spi::Subscribe& subscribe, const std::string& attempt) {
    requireVerb(lock, spi::Verb::Subscribe, attempt);
    return conversation_
        .call(
            lock, SegmentType::Spi, 0, [&](wire::Writer& writer) { spi::writeSubscribe(writer, subscribe); },
            [&](wire::Reader& body) { subscribe = spi::readSubscribe(spi::readFrame(body)); })
        .require(attempt);
}

Result Calls::close(Lock& lock, std::int32_t handle, std::int32_t options, std::uint32_t deliveries) {
    Result result;
    // IBM's client puts the count where a reply has its completion code.
    const wire::CallHeader header{.completion = static_cast<wire::Completion>(deliveries), .handle = handle};
    conversation_.await(lock, conversation_.post(
                                  SegmentType::Close, header, [&](wire::Writer& writer) { writer.int32(options); },
                                  [&result](const Result& arrived, wire::Reader&) { result = arrived; }));
    return result;
}

void Calls::put(Lock& lock, std::int32_t handle, const wire::PutCall& message, const std::string& attempt) {
    const auto writeBody = [&](wire::Writer& writer) {
        wire::writePutHead(writer, message.descriptor, message.options, message.data.size());
        writer.bytes(message.data);
    };
    conversation_.call(lock, SegmentType::Put, handle, writeBody, Conversation::noBody).require(attempt);
}

Result Calls::end(Lock& lock, SegmentType commitOrBackout) {
    std::optional<Result> result;
    // An answer counts even if the link ends right behind it, as when a queue manager stops.
    completes([&] {
        conversation_.await(lock, conversation_.post(commitOrBackout, 0, Conversation::noBody,
                                                     [&](const Result& answer, wire::Reader&) { result = answer; }));
    });
    if (!result) {
        throw Interrupted{};
    }
    if (result->header.reason == Reason::BackedOut) { // IBM documents it as a mere warning in some cases.
        result->header.completion = wire::Completion::Failed;
    }
    return *result;
}

wire::PutStatus Calls::putStatus(Lock& lock) {
    wire::PutStatus status{.objectType = 0};
    wire::fillWithZeros(status.objectName, status.objectQueueManager, status.resolvedName, status.resolvedQueueManager);
    const auto writeBody = [&](wire::Writer& writer) {
        writer.int32(0);
        writer.write(status);
    };
    const auto readBody = [&](wire::Reader& reply) {
        reply.int32();
        status = reply.read<wire::PutStatus>();
    };
    conversation_.call(lock, SegmentType::Stat, 0, writeBody, readBody).require("cannot check the asynchronous puts");
    return status;
}

wire::Attributes Calls::inquire(Lock& lock, std::int32_t handle, const wire::Inquiry& inquiry,
                                const std::string& attempt) {
    wire::Attributes attributes;
    conversation_
        .call(
            lock, SegmentType::Inquire, handle, [&](wire::Writer& writer) { write(writer, inquiry); },
            [&](wire::Reader& reply) { attributes = wire::Attributes(reply); })
        .require(attempt);
    return attributes;
}

wire::Attributes Calls::inquire(Lock& lock, const wire::OpenCall& object, const wire::Inquiry& inquiry,
                                const std::string& attempt) {
    const std::int32_t handle = openObject(lock, conversation_, object, attempt).handle;
    try {
        wire::Attributes attributes = inquire(lock, handle, inquiry, attempt);
        close(lock, handle);
        return attributes;
    } catch (const jms::JMSException&) {
        close(lock, handle);
        throw;
    }
}

std::int32_t Calls::commandLevel(Lock& lock) {
    const wire::Inquiry inquiry{
        {attribute::commandLevel, attribute::platform, attribute::ccsid, attribute::managerName, attribute::managerId},
        4,
        100};
    return inquire(lock, queueManagerOpen(), inquiry, "cannot inquire about the queue manager")
        .number(attribute::commandLevel);
}

std::string Calls::deadLetterQueue(Lock& lock) {
    return inquire(lock, queueManagerOpen(), {{attribute::deadLetterQueue}, 0, 48},
                   "cannot inquire about the queue manager")
        .name(attribute::deadLetterQueue);
}

} // namespace orchard::mq::standard
