#pragma once

#include "client/objects.hpp"

#include <wire/inquiry.hpp>
#include <wire/spi.hpp>

namespace orchard::mq::standard {

/// The room that IBM's client offers for each string of a reply.
constexpr std::int32_t roomForString = 10240;

/// An MQOPEN of a named object, in the form that IBM's client gives it.
wire::OpenCall plainOpen(std::int32_t type, std::string_view name, std::int32_t options);
/// The open of a destination, likewise.
wire::OpenCall destinationOpen(const api::Settings& factory, const jms::Destination& destination, std::int32_t options,
                               const std::string& selector = {});
wire::PutOptions putOptions(std::int32_t options);

/// The calls of one conversation. They wait, and throw Interrupted, or a JMSException that starts with `attempt`.
class Calls {
public:
    explicit Calls(Conversation& conversation) : conversation_{conversation} {}

    /// If not, the channel has SHARECNV(0), and messages come by MQGET alone.
    bool isShared() const { return conversation_.transport().peer().conversations > 0; }

    /// Opens a destination, with the SPI's verb.
    Opened open(Lock& lock, const wire::OpenCall& call, const std::string& attempt);
    /// Gives the queue's handle, and replaces `subscribe` by the reply.
    std::int32_t subscribe(Lock& lock, wire::spi::Subscribe& subscribe, const std::string& attempt);
    /// `deliveries` is how many have come for the handle.
    Result close(Lock& lock, std::int32_t handle, std::int32_t options = 0, std::uint32_t deliveries = 0);
    /// MQPUT under syncpoint or not, of a message that is whole.
    void put(Lock& lock, std::int32_t handle, const wire::PutCall& message, const std::string& attempt);
    Result end(Lock& lock, wire::SegmentType commitOrBackout);
    /// What became of the asynchronous puts since this was last asked.
    wire::PutStatus putStatus(Lock& lock);

    wire::Attributes inquire(Lock& lock, std::int32_t handle, const wire::Inquiry& inquiry, const std::string& attempt);
    /// The same, of an object that is opened for the purpose.
    wire::Attributes inquire(Lock& lock, const wire::OpenCall& object, const wire::Inquiry& inquiry,
                             const std::string& attempt);
    std::int32_t commandLevel(Lock& lock);
    std::string deadLetterQueue(Lock& lock);

    /// Asks once on each link which verbs there are.
    void requireVerb(Lock& lock, wire::spi::Verb verb, const std::string& attempt);

private:
    Conversation& conversation_;
    std::vector<wire::spi::Verb> verbs_;
    std::uint64_t queriedIn_ = 0;
};

} // namespace orchard::mq::standard
