#pragma once

#include "transport/common.hpp"

#include <wire/calls.hpp>
#include <wire/delivery.hpp>

#include <orchard/jms/message.hpp>

#include <deque>

namespace orchard::mq::standard {

/// A message that the queue manager has given to this client.
struct Arrival {
    wire::Descriptor descriptor;
    std::string data;
    /// The conversation's epoch, if it was got under syncpoint. Otherwise 0, and it has left its queue for good.
    std::uint64_t workEpoch = 0;
    Deadline expiry = never;
    /// The backout count as the queue manager gave it.
    std::int32_t givenCount = 0;

    /// Empty until its receiver has looked at it.
    std::optional<jms::Message> message;
    /// A message that keeps failing rests here until then.
    Deadline due{};
    /// A listener has thrown on it, and it has stayed in the client.
    bool hasFailedHere = false;
};

/// A handle that is open for reading: what it asks for, and what has come for it. Used under the connection's lock.
class Source {
public:
    enum class ReadAhead { Off, Inhibited, On };
    enum class Asking { Waiting, Now, ForListener };

    /// `ids` has the message id and correlation id to match, or zeros.
    Source(std::string attempt, std::int32_t getOptions, const wire::Selection& ids)
        : attempt_{std::move(attempt)}, getOptions_{getOptions}, selection_{ids} {}

    const std::string& attempt() const { return attempt_; }
    /// 0 while it is not open.
    std::int32_t handle() const { return handle_; }
    std::uint32_t deliveries() const { return deliveries_; }
    bool readsAhead() const { return readAhead_ == ReadAhead::On; }
    bool isBrowsing() const { return wire::has(getOptions_, wire::getOption::browseNext); }
    /// Starts afresh, on another handle or none.
    void attach(std::int32_t handle, ReadAhead readAhead = ReadAhead::Off);

    /// The body of a REQUEST_MSGS. `lastIndex` is that of the conversation's last delivery.
    void writeRequest(wire::Writer& writer, Asking asking, std::int32_t waitMillis, std::uint32_t lastIndex);
    /// The body of an MQGET.
    void writeGet(wire::Writer& writer, std::int32_t waitMillis) const;

    void add(const wire::Delivery& delivery, std::uint64_t epoch);
    /// Takes the reply to an MQGET. False if that must be repeated, with more room.
    bool add(Reason reason, const wire::GetCall& reply, std::uint64_t epoch);
    /// What has arrived is about to be backed out, though the application has not failed on it.
    void noteSentBack();
    void setFault(Reason reason);
    void throwFault();

    /// Only the session's caller removes any, so it may read the first without the lock.
    std::deque<Arrival> arrived;
    std::exception_ptr fault;
    /// As the queue manager has resolved it. It comes with the first message.
    std::string queueName;
    /// What has arrived is not about to be taken, so the session's other consumers need not wait for that.
    bool isParked = false;
    /// When it may next interrupt the wait of another consumer.
    Deadline nextPoll{};
    /// Its listener's request has failed, and only a get tells why.
    bool mustPoll = false;

    /// Of a listener: it is set; the queue manager knows so; it wants no more for now; its request stands.
    bool hasListener = false;
    /// Its consumer has a descriptor.
    bool asksAhead = false;
    bool isAnnounced = false;
    bool isWithdrawn = false;
    bool isRequested = false;

private:
    /// The queue manager counts every backout, so the client corrects the count if the message comes to it again.
    struct SentBack {
        wire::Id messageId;
        std::int32_t givenCount;
        std::int32_t failures;
    };

    void keep(const wire::Descriptor& descriptor, std::string_view data, std::uint64_t epoch);

    const std::string attempt_;
    const std::int32_t getOptions_;
    wire::Selection selection_;
    std::int32_t handle_ = 0;
    ReadAhead readAhead_ = ReadAhead::Off;
    std::uint32_t deliveries_ = 0;
    std::int32_t bytesReceived_ = 0;
    std::optional<SentBack> sentBack_;
    std::int32_t roomForGet_ = 64 << 10;
};

/// Takes a selector that only compares JMSMessageID or JMSCorrelationID with `ID:` and digits, and gives the ids to
/// match in its place. A queue manager finds those by an index. Any other selector stays.
wire::Selection takeIds(std::string& selector);

} // namespace orchard::mq::standard
