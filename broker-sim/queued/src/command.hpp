#pragma once

#include "core/queue_manager.hpp"
#include "wire/rfh1.hpp"

namespace orchard::queued {

using namespace core;

enum class Verb { Register, Deregister, RequestUpdate, Publish, DeletePublication };

// The bits are MQ's own, which commands may give as a number.
namespace registerOption {
constexpr std::int32_t correlationAsIdentity = 0x1, local = 0x4, newOnly = 0x10, onRequestOnly = 0x20, all = 0x40,
                       informIfRetained = 0x100, duplicatesOk = 0x200, nonPersistent = 0x400, persistent = 0x800,
                       persistentAsPublished = 0x1000, persistentAsQueue = 0x2000, addName = 0x4000,
                       noAlteration = 0x8000, fullResponse = 0x10000, joinShared = 0x20000, joinExclusive = 0x40000,
                       leaveOnly = 0x80000, variableUser = 0x100000;
}
namespace publishOption {
constexpr std::int32_t correlationAsIdentity = registerOption::correlationAsIdentity, retain = 0x2, othersOnly = 0x4,
                       noRegistration = 0x8, local = 0x40000000;
}

/// A message on the control queue or a stream.
struct Request {
    const Queue& queue;
    const Entry& entry;
    Principal sender;
    wire::Descriptor descriptor;
    Content content;

    bool isRfh1() const { return descriptor.format.view() == wire::rfh1::format; }
    /// What follows its RFH1, if it has one. Throws wire::WireError.
    wire::MessageParts parts() const;
};

/// What its psc folder or its RFH1 says.
struct Order {
    Verb verb = Verb::Publish;
    std::int32_t options = 0;
    std::vector<std::string> topics;
    std::optional<std::string> stream;
    std::optional<std::string> subscriptionPoint;
    std::optional<std::string> filter;
    std::optional<std::string> queue;
    std::optional<std::string> manager;
    std::optional<std::string> name;
    std::optional<std::string> member;
    std::optional<std::string> userData;
    /// The elements of a Publish that are for its subscribers, such as PubTime and SeqNum.
    std::string passedOn;

    bool has(std::int32_t bits) const { return wire::has(options, bits); }
};

/// How a command went.
struct Outcome {
    enum class Completion { Ok, Warning, Error };
    Completion completion = Completion::Ok;
    Reason reason = Reason::None;
    std::string cause;
    /// The elements that FullResp asks for.
    std::string details;
};

/// Throws Refusal if the command is malformed, or on the wrong queue.
Order readOrder(const Request& request);

/// Who a subscriber or publisher is to this interface: where its messages go.
struct Identity {
    std::string queue;
    std::string manager;
    /// Zero unless it is part of the identity.
    wire::Id correlationId;

    /// Starts with the queue's name and a blank.
    std::string key() const { return queue + ' ' + manager + ' ' + wire::toHex(correlationId.view()) + ' '; }
};

/// Throws Refusal.
Identity identityOf(const Request& request, const Order& order, const std::string& localManager);

} // namespace orchard::queued
