#include "standard/backout.hpp"

#include <cerrno>

namespace orchard::mq::standard {
namespace {

namespace openOption = wire::openOption;

/// Gives the descriptor a dead-letter header's formats, and returns the data behind such a header.
std::string asDeadLetter(wire::Descriptor& descriptor, std::string_view data, std::string_view queue,
                         std::string_view queueManager) {
    wire::Descriptor now;
    now.setPutTime(
        std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch()).count());
    std::string bytes;
    wire::Writer(bytes, wire::ByteOrder::Big)
        .write(wire::DeadLetterHeader{.reason = static_cast<std::int32_t>(Reason::BackoutThresholdReached),
                                      .queue = queue,
                                      .queueManager = queueManager,
                                      .encoding = std::exchange(descriptor.encoding, wire::bigEndianEncoding),
                                      .ccsid = std::exchange(descriptor.ccsid, wire::utf8),
                                      .format = std::exchange(descriptor.format, wire::format::deadLetter),
                                      .applicationType = wire::ConnectCall().applicationType,
                                      .application = program_invocation_short_name,
                                      .putDate = now.putDate,
                                      .putTime = now.putTime});
    return bytes.append(data);
}

} // namespace

Backout::Rule Backout::readRule(Lock& lock, const Source& source) {
    namespace attribute = wire::attribute;
    constexpr std::int32_t alias = 3;
    const wire::Inquiry inquiry{
        {attribute::backoutThreshold, attribute::queueType, attribute::backoutQueue, attribute::baseName}, 2, 96};
    Calls& calls = session_.calls(lock);
    const auto lookAt = [&](const std::string& queue) {
        wire::OpenCall call = plainOpen(wire::object::queue, queue, openOption::inquire | openOption::failIfQuiescing);
        call.object.descriptor.queueManager = session_.transport(lock).peer().queueManager;
        return calls.inquire(lock, call, inquiry, source.attempt());
    };
    Rule rule;
    try {
        rule.deadLetterQueue = calls.deadLetterQueue(lock);
        wire::Attributes found =
            queue_.empty() ? calls.inquire(lock, source.handle(), inquiry, source.attempt()) : lookAt(queue_);
        if (found.number(attribute::queueType) == alias) {
            found = lookAt(found.name(attribute::baseName));
        }
        rule.threshold = found.number(attribute::backoutThreshold);
        rule.queue = found.name(attribute::backoutQueue);
    } catch (const jms::JMSException& error) {
        session_.reportLoss(failure(static_cast<Reason>(error.reason()),
                                    source.attempt() + " as BOTHRESH says: it cannot be read, so failing messages stay",
                                    std::current_exception()));
    }
    return rule;
}

bool Backout::moveIfDue(Lock& lock, const Source& source, const Arrival& arrival) {
    const std::int32_t count = arrival.descriptor.backoutCount;
    if (count <= 0 || (rule_ && (rule_->threshold <= 0 || count < rule_->threshold))) {
        return false;
    }
    session_.inbox(lock).beforeCall(lock);
    if (!rule_) {
        rule_ = readRule(lock, source);
        return moveIfDue(lock, source, arrival);
    }
    // As with IBM's client, only a message from a queue keeps its context.
    const bool keepsContext = !queue_.empty();
    const std::int32_t access = keepsContext ? openOption::passAllContext : 0;
    wire::PutCall message{arrival.descriptor,
                          putOptions(wire::putOption::syncpoint | wire::putOption::syncResponse |
                                     (keepsContext ? wire::putOption::passAllContext : 0)),
                          arrival.data};
    message.options.context = source.handle();
    wire::clearContext(message.descriptor);
    obstacles_.clear();
    if (put(lock, rule_->queue, access, message)) {
        return true;
    }
    const std::string data = asDeadLetter(message.descriptor, arrival.data, keepsContext ? queue_ : source.queueName,
                                          session_.transport(lock).peer().queueManager.view());
    message.data = data;
    const bool isMoved = put(lock, rule_->deadLetterQueue, access, message);
    if (!std::exchange(hasReportedObstacles_, !isMoved) && !isMoved) {
        session_.reportLoss(
            failure(Reason::BackoutThresholdReached,
                    "a message has reached BOTHRESH, but comes again, because no backout or dead-letter "
                    "queue takes it" +
                        obstacles_));
    }
    return isMoved;
}

void Backout::putBack(Lock& lock, const Arrival& arrival, const std::string& destination) {
    bool isPut = false;
    if (session_.conversation(lock).isUsable()) {
        completes([&] {
            session_.inbox(lock).beforeCall(lock);
            isPut = put(lock, queue_, 0,
                        {arrival.descriptor, putOptions(wire::putOption::noSyncpoint | wire::putOption::syncResponse),
                         arrival.data});
        });
    }
    if (!isPut) {
        session_.reportLoss(failure(Reason::UnexpectedError,
                                    "a non-persistent message of " + destination +
                                        " had reached the consumer when it closed, and could not be put back"));
    }
}

bool Backout::put(Lock& lock, const std::string& queue, std::int32_t openOptions, const wire::PutCall& message) {
    if (queue.empty()) {
        return false;
    }
    Calls& calls = session_.calls(lock);
    const wire::OpenCall call =
        plainOpen(wire::object::queue, queue, openOption::output | openOption::failIfQuiescing | openOptions);
    std::int32_t handle = 0;
    bool isPut = true;
    try {
        handle = openObject(lock, session_.conversation(lock), call, queue).handle;
        calls.put(lock, handle, message, queue);
    } catch (const jms::JMSException& error) {
        obstacles_.append("; ").append(error.what());
        isPut = false;
    }
    if (handle > 0) {
        calls.close(lock, handle);
    }
    return isPut;
}

} // namespace orchard::mq::standard
