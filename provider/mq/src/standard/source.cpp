#include "standard/source.hpp"

#include "client/objects.hpp"

namespace orchard::mq::standard {
namespace {

namespace getOption = wire::getOption;
using wire::MessageRequest;

constexpr std::int32_t bothIds = wire::matchOption::messageId | wire::matchOption::correlationId;
constexpr std::int32_t streamCredit = 100 << 10;

} // namespace

void Source::attach(std::int32_t handle, ReadAhead readAhead) {
    handle_ = handle;
    readAhead_ = readAhead;
    selection_.index = 0;
    deliveries_ = 0;
    bytesReceived_ = 0;
    isAnnounced = isRequested = false;
    fault = nullptr;
}

void Source::writeRequest(wire::Writer& writer, Asking asking, std::int32_t waitMillis, std::uint32_t lastIndex) {
    const bool isGet = asking != Asking::ForListener;
    const bool matchesIds = isGet || !selection_.messageId.isZero() || !selection_.correlationId.isZero();
    const std::int32_t matchOptions = matchesIds ? bothIds : 0;
    const bool selects = std::exchange(selection_.matchOptions, matchOptions) != matchOptions || selection_.index == 0;
    std::int32_t flags =
        (isGet ? MessageRequest::byGet : MessageRequest::byListener) | (selects ? MessageRequest::selectionFollows : 0);
    if (asking == Asking::Now) {
        flags |= MessageRequest::noWait | (readsAhead() ? 0 : MessageRequest::withdraw);
    }
    writer.write(MessageRequest{.handle = handle_,
                                .bytesReceived = std::exchange(bytesReceived_, 0),
                                .bytesRequested = readsAhead() ? streamCredit : 1,
                                .getOptions = getOptions_ | (isGet && !isBrowsing() ? getOption::wait : 0),
                                .waitMillis = waitMillis,
                                .queueStatus = readsAhead()                         ? MessageRequest::readsAhead
                                               : readAhead_ == ReadAhead::Inhibited ? MessageRequest::readAheadInhibited
                                                                                    : 0,
                                .flags = flags,
                                .lastIndex = lastIndex});
    if (selects) {
        ++selection_.index;
        write(writer, selection_);
    }
}

void Source::writeGet(wire::Writer& writer, std::int32_t waitMillis) const {
    write(writer,
          wire::GetCall{{.version = 2, .messageId = selection_.messageId, .correlationId = selection_.correlationId},
                        {.options = getOptions_ | (waitMillis > 0 ? getOption::wait : 0), .waitMillis = waitMillis},
                        roomForGet_});
    writer.expectInReply(static_cast<std::size_t>(roomForGet_));
}

void Source::add(const wire::Delivery& delivery, std::uint64_t epoch) {
    deliveries_ = delivery.prefix.index;
    const std::size_t bytes = wire::wireSize(delivery.descriptor) + delivery.data.size();
    bytesReceived_ = static_cast<std::int32_t>(std::min<std::size_t>(bytesReceived_ + bytes, INT32_MAX));
    isRequested = false;
    if (!delivery.queue.empty()) {
        queueName = api::trimmed(delivery.queue);
    }
    delivery.reason == Reason::None ? keep(delivery.descriptor, delivery.data, epoch) : setFault(delivery.reason);
}

bool Source::add(Reason reason, const wire::GetCall& reply, std::uint64_t epoch) {
    if (reason == Reason::TruncatedMsgFailed && reply.length > roomForGet_ && reply.length <= longestMessage) {
        roomForGet_ = reply.length;
        return false;
    }
    if (reason != Reason::None) {
        setFault(reason);
    } else if (reply.length < 0 || std::cmp_greater(reply.length, reply.data.size())) {
        throw wire::WireError("a message is shorter than it says");
    } else {
        queueName = reply.options.resolvedQueue.str();
        keep(reply.descriptor, reply.data.substr(0, static_cast<std::size_t>(reply.length)), epoch);
    }
    return true;
}

void Source::keep(const wire::Descriptor& descriptor, std::string_view data, std::uint64_t epoch) {
    const bool isInWork =
        wire::has(getOptions_, getOption::syncpoint) ||
        (wire::has(getOptions_, getOption::syncpointIfPersistent) && descriptor.persistence == wire::persistence::yes);
    arrived.push_back({descriptor, std::string(data), isInWork ? epoch : 0,
                       descriptor.expiry > 0 ? Clock::now() + Tenths{descriptor.expiry} : never,
                       descriptor.backoutCount});
    if (sentBack_ && sentBack_->messageId == descriptor.messageId && descriptor.backoutCount > sentBack_->givenCount) {
        const std::int64_t since = std::int64_t{descriptor.backoutCount} - sentBack_->givenCount - 1;
        arrived.back().descriptor.backoutCount =
            static_cast<std::int32_t>(std::clamp<std::int64_t>(sentBack_->failures + since, 0, INT32_MAX));
    }
    isParked = false;
}

void Source::noteSentBack() {
    for (const Arrival& arrival : arrived) {
        if (arrival.workEpoch != 0) {
            sentBack_ = {arrival.descriptor.messageId, arrival.givenCount, arrival.descriptor.backoutCount};
        }
    }
}

void Source::setFault(Reason reason) {
    if (reason != Reason::NoMsgAvailable) {
        fault = failure(reason, attempt_);
    }
}

void Source::throwFault() {
    if (fault) {
        std::rethrow_exception(std::exchange(fault, nullptr));
    }
}

wire::Selection takeIds(std::string& selector) {
    wire::Selection ids;
    const std::string_view whole = selector;
    const std::size_t equals = whole.find('=');
    const std::string_view name = api::trimmed(whole.substr(0, equals));
    const std::string_view value = api::trimmed(whole.substr(equals + 1));
    constexpr std::string_view opening = "'ID:";
    if ((name != "JMSMessageID" && name != "JMSCorrelationID") ||
        value.size() != opening.size() + 2 * sizeof(wire::Id) + 1 || !value.starts_with(opening) ||
        !value.ends_with('\'')) {
        return ids;
    }
    wire::Id& id = name == "JMSMessageID" ? ids.messageId : ids.correlationId;
    id = wire::Id::from(wire::fromHex(value.substr(opening.size(), 2 * sizeof id)).value_or(""));
    if (!id.isZero()) { // Zeros would match every message.
        selector.clear();
    }
    return ids;
}

} // namespace orchard::mq::standard
