#pragma once

#include "wire/segment.hpp"
#include "wire/structures.hpp"

/// The bodies of calls and their replies, which follow the call header. Readers throw WireError.
///
/// Bodies too simple to need a function: MQDISC, MQCMIT and MQBACK have none; MQCLOSE has an options word;
/// MQSTAT has a type word (0) and a PutStatus; MQSUBRQ has an action word (1) and a PublicationRequest.
namespace orchard::wire {

/// The opened object's defaults, for the settings that the application does not choose.
struct ObjectDefaults {
    std::int32_t persistence = -1;
    std::int32_t putResponse = -1;
    std::int32_t readAhead = -1;
    std::int32_t propertyControl = -1;
    void integers(auto f) { f(persistence, putResponse, readAhead, propertyControl); }
};

/// An object descriptor with its strings.
struct ObjectName {
    ObjectDescriptor descriptor;
    std::string topic;
    std::string selector;
    std::string resolvedTopic;
};
/// With the strings straight behind the descriptor, as in front of the PutCall of an MQPUT1.
void write(Writer& writer, const ObjectName& object);
ObjectName readObjectName(Reader& reader);

/// MQOPEN and its reply, whose call header has the new handle.
struct OpenCall {
    ObjectName object;
    std::int32_t options = 0;
    ObjectDefaults defaults;
    /// In a call, the room for the object's protection policy.
    std::int32_t policyRoom = 0;
    /// The call is in its first version, which has no policy.
    bool isShort = false;
};
OpenCall readOpenCall(Reader& reader);
void write(Writer& writer, const OpenCall& call);

/// MQPUT and its reply.
struct PutCall {
    Descriptor descriptor;
    PutOptions options;
    /// Into the segment. Empty in a reply.
    std::string_view data;
};
/// In a call, `dataLength` bytes must follow.
void writePutHead(Writer& writer, const Descriptor& descriptor, const PutOptions& options, std::size_t dataLength);
PutCall readPutCall(Reader& reader);
PutCall readPutReply(Reader& reader);

/// MQGET and its reply.
struct GetCall {
    Descriptor descriptor;
    GetOptions options;
    /// The room for data in a call; the message's whole length in a reply.
    std::int32_t length = 0;
    std::string_view data;
};
void write(Writer& writer, const GetCall& call);
GetCall readGetCall(Reader& reader);

/// A subscribe call and its reply. The call header names a provided queue; the reply's names the queue to read.
struct SubscribeCall {
    static constexpr SegmentType type = SegmentType::Subscribe;
    SubscriptionDescriptor descriptor;
    std::string topic;
    std::string name;
    std::string userData;
    std::string selector;
    std::string resolvedTopic;
    std::int32_t subscriptionHandle = 0;
};
void write(Writer& writer, const SubscribeCall& call);
SubscribeCall readSubscribeCall(Reader& reader);
/// The descriptor and its strings alone.
void writeSubscription(Writer& writer, const SubscribeCall& call);
SubscribeCall readSubscription(Reader& reader);

} // namespace orchard::wire
