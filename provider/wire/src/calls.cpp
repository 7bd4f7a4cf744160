#include "wire/calls.hpp"

#include "string_places.hpp"

#include <utility>

namespace orchard::wire {
namespace {

/// FOPA
struct OpenParameters {
    static constexpr std::array<std::size_t, 2> sizes{28, 84};
    Chars<4> id{"FOPA"};
    std::int32_t version = 1;
    std::int32_t length = 28;
    ObjectDefaults defaults;
    Octets<56> protection;
    void integers(auto f) {
        f(version, length);
        defaults.integers(f);
    }
};

/// Returns the descriptor, pointing into `strings`.
ObjectDescriptor placeStrings(const ObjectName& object, StringSink& strings) {
    ObjectDescriptor descriptor = object.descriptor;
    if (wireSize(descriptor) == sizeof descriptor) {
        strings.add(descriptor.topicPlace, object.topic);
        strings.add(descriptor.selectorPlace, object.selector);
        strings.add(descriptor.resolvedTopicPlace, object.resolvedTopic);
    }
    return descriptor;
}

ObjectName readObject(Reader& reader, StringSource& strings) {
    const auto descriptor = reader.read<ObjectDescriptor>();
    return {descriptor, strings.at(descriptor.topicPlace), strings.at(descriptor.selectorPlace),
            strings.at(descriptor.resolvedTopicPlace)};
}

} // namespace

void write(Writer& writer, const ObjectName& object) {
    StringSink strings(wireSize(object.descriptor));
    writer.write(placeStrings(object, strings));
    writer.bytes(strings.bytes());
}

ObjectName readObjectName(Reader& reader) {
    StringSource strings(reader.rest());
    ObjectName object = readObject(reader, strings);
    if (const std::size_t size = wireSize(object.descriptor); strings.end() > size) {
        reader.bytes((strings.end() - size + 3) / 4 * 4);
    }
    return object;
}

OpenLayout layoutOfOpenCall(Reader reader) {
    const auto descriptor = reader.read<ObjectDescriptor>();
    const bool isLast = std::cmp_greater(descriptor.topicPlace.offset, wireSize(descriptor));
    return isLast ? OpenLayout::StringsLast : OpenLayout::StringsBehindDescriptor;
}

void write(Writer& writer, const OpenCall& call, OpenLayout layout) {
    // IBM's client reads the fields of version 2 whatever the reply says, from what its buffer held before.
    const OpenParameters parameters{.version = 2, .length = sizeof(OpenParameters), .defaults = call.defaults};
    const bool isLast = layout == OpenLayout::StringsLast;
    StringSink strings(wireSize(call.object.descriptor) + (isLast ? sizeof call.options + wireSize(parameters) : 0));
    writer.write(placeStrings(call.object, strings));
    writer.bytes(isLast ? "" : strings.bytes());
    writer.int32(call.options);
    writer.write(parameters);
    writer.bytes(isLast ? strings.bytes() : "");
}

void write(Writer& writer, const OpenCall& call) {
    write(writer, call, OpenLayout::StringsBehindDescriptor);
}

OpenCall readOpenCall(Reader& reader) {
    StringSource strings(reader.rest());
    OpenCall call{.object = layoutOfOpenCall(reader) == OpenLayout::StringsLast ? readObject(reader, strings)
                                                                                : readObjectName(reader)};
    call.options = reader.int32();
    call.defaults = reader.read<OpenParameters>().defaults;
    return call;
}

void writePutHead(Writer& writer, const Descriptor& descriptor, const PutOptions& options, std::size_t dataLength) {
    writer.write(descriptor);
    writer.write(options);
    writer.int32(static_cast<std::int32_t>(dataLength));
}

PutCall readPutCall(Reader& reader) {
    return {reader.read<Descriptor>(), reader.read<PutOptions>(), reader.counted()};
}

PutCall readPutReply(Reader& reader) {
    return {reader.read<Descriptor>(), reader.read<PutOptions>(), {}};
}

void write(Writer& writer, const GetCall& call) {
    writer.write(call.descriptor);
    writer.write(call.options);
    writer.int32(call.length);
    writer.bytes(call.data);
}

GetCall readGetCall(Reader& reader) {
    return {reader.read<Descriptor>(), reader.read<GetOptions>(), reader.int32(), reader.rest()};
}

void write(Writer& writer, const SubscribeCall& call) {
    writer.int32(call.subscriptionHandle);
    writer.int32(0);
    writeSubscription(writer, call);
}

SubscribeCall readSubscribeCall(Reader& reader) {
    const std::int32_t handle = reader.int32();
    reader.int32();
    SubscribeCall call = readSubscription(reader);
    call.subscriptionHandle = handle;
    return call;
}

void writeSubscription(Writer& writer, const SubscribeCall& call) {
    SubscriptionDescriptor descriptor = call.descriptor;
    StringSink strings(sizeof descriptor);
    strings.add(descriptor.topicPlace, call.topic);
    strings.add(descriptor.namePlace, call.name);
    strings.add(descriptor.userDataPlace, call.userData);
    strings.add(descriptor.selectorPlace, call.selector);
    strings.add(descriptor.resolvedTopicPlace, call.resolvedTopic);
    writer.write(descriptor);
    writer.bytes(strings.bytes());
}

SubscribeCall readSubscription(Reader& reader) {
    SubscribeCall call;
    StringSource strings(reader.rest());
    call.descriptor = reader.read<SubscriptionDescriptor>();
    call.topic = strings.at(call.descriptor.topicPlace);
    call.name = strings.at(call.descriptor.namePlace);
    call.userData = strings.at(call.descriptor.userDataPlace);
    call.selector = strings.at(call.descriptor.selectorPlace);
    call.resolvedTopic = strings.at(call.descriptor.resolvedTopicPlace);
    return call;
}

} // namespace orchard::wire
