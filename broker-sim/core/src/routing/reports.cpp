#include "core/routing/reports.hpp"

#include "core/messages/outgoing.hpp"
#include "wire/rfh2.hpp"

#include <bit>

namespace orchard::core {
namespace {

namespace report = wire::report;

std::string_view dataOfReport(std::int32_t kind, const wire::Descriptor& about, std::string_view data) {
    constexpr std::size_t firstBytes = 100;
    if (wire::has(about.report, kind * report::withFullData)) {
        return data;
    }
    if (!wire::has(about.report, kind * report::withData)) {
        return {};
    }
    try {
        return data.substr(0, data.size() - wire::takeAllApart(about, data).body.size() + firstBytes);
    } catch (const wire::WireError&) {
        return data.substr(0, firstBytes);
    }
}

wire::Descriptor descriptorOfReport(Environment& env, std::int32_t kind, const wire::Descriptor& about,
                                    std::size_t length) {
    constexpr std::int32_t lifeAfterExpiry = 600;
    const bool passesExpiry = wire::has(about.report, report::passDiscardAndExpiry);
    wire::Descriptor descriptor = about;
    descriptor.report = passesExpiry ? about.report & report::discard : 0;
    descriptor.type = wire::messageType::report;
    descriptor.expiry = !passesExpiry ? wire::unlimited : kind == report::expiry ? lifeAfterExpiry : about.expiry;
    descriptor.messageId = wire::has(about.report, report::passMessageId) ? about.messageId : env.newId();
    descriptor.correlationId =
        wire::has(about.report, report::passCorrelationId) ? about.correlationId : about.messageId;
    descriptor.backoutCount = 0;
    descriptor.replyToQueue = {};
    descriptor.replyToQueueManager = env.name;
    descriptor.applicationType = queueManagerApplication;
    descriptor.application = env.name;
    descriptor.applicationOrigin = {};
    descriptor.setPutTime(env.wallNow());
    descriptor.originalLength = about.originalLength >= 0 ? about.originalLength : static_cast<std::int32_t>(length);
    return descriptor;
}

} // namespace

Reports::Reports(QueueServices& services, Router& router, DirectPuts& directPuts, DeadLetters& deadLetters)
    : env_(services.env), messages_(services.messages), directPuts_(directPuts), deadLetters_(deadLetters),
      following_(router.arriving.connect(std::bind_front(&Reports::noteArrival, this))) {}

void Reports::noteArrival(UnitOfWork& work, const Queue& queue, Entry& entry, const Put& put) {
    // On a transmission queue it is still on its way.
    const std::int32_t kinds = put.descriptor.report & (queue.definition().is(Attr::USAGE, "XMITQ")
                                                            ? report::expiry
                                                            : report::arrival | report::delivery | report::expiry);
    if (kinds == 0 || put.descriptor.replyToQueue.view().empty()) {
        return;
    }
    noteSender(entry, put.sender != nullptr        ? put.sender->principal
                      : put.channelUser != nullptr ? *put.channelUser
                                                   : Principal{std::string(anonymousUser)});
    entry.envelope->reports = kinds & ~report::arrival;
    if (wire::has(kinds, report::arrival)) {
        stage(work, report::arrival, entry);
    }
}

void Reports::stage(UnitOfWork& work, std::int32_t kind, const Entry& about) try {
    const Content content = messages_.content(*about.message);
    if (kind == report::expiry || !content.deadLetterHeader()) {
        stage(work, kind,
              kind == report::expiry    ? wire::feedback::expiry
              : kind == report::arrival ? wire::feedback::arrival
                                        : wire::feedback::delivery,
              {descriptorOf(about, content, env_.now()), content.data(), senderOf(about)});
    }
} catch (const DamagedBody& damage) {
    lose(damage.what());
}

void Reports::stageException(UnitOfWork& work, const Principal& channelUser, const wire::Descriptor& about,
                             std::string_view data, Reason reason) {
    if (wire::has(about.report, report::exception) && !about.replyToQueue.view().empty()) {
        stage(work, report::exception, static_cast<std::int32_t>(reason), {about, data, channelUser});
    }
}

void Reports::stage(UnitOfWork& work, std::int32_t kind, std::int32_t feedback, const Subject& about) {
    wire::Descriptor descriptor = descriptorOfReport(env_, kind, about.descriptor, about.data.size());
    descriptor.feedback = feedback;
    const std::string_view data = dataOfReport(kind, about.descriptor, about.data);
    if (data.empty()) { // IBM's JMS client cannot receive a message whose format names a header that is not there.
        descriptor.format = {};
    }
    const Remote destination{about.descriptor.replyToQueue.str(), about.descriptor.replyToQueueManager.str()};
    try {
        directPuts_.stage(work, about.sender, destination, {descriptor, data});
    } catch (const Refusal& refusal) {
        if (wire::has(descriptor.report, report::discard) ||
            !deadLetters_.stageOwn(work, descriptor, data, destination, refusal.reason())) {
            lose(refusal.what());
        } else if (std::has_single_bit(++setAside_)) {
            env_.warn("a report message goes to the dead-letter queue: {}; so far: {}", refusal.what(), setAside_);
        }
    }
}

void Reports::lose(std::string_view why) {
    if (std::has_single_bit(++lost_)) {
        env_.warn("a report message is dropped, as no dead-letter queue takes it: {}; dropped so far: {}", why, lost_);
    }
}

} // namespace orchard::core
