#include "wire/calls.hpp"

#include <api/text_decoder.hpp>

#include <utility>

namespace orchard::wire {
namespace {

/// In an MQCHARV, IBM's client writes a character beyond 16 bits as its two surrogates, of three bytes each.
std::string withSurrogates(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        const bool leadsFourBytes = static_cast<std::uint8_t>(text.front()) >= 0xF0;
        const auto pair = leadsFourBytes ? api::utf8ToUtf16(text.substr(0, 4)) : std::nullopt;
        pair ? out += api::toModifiedUtf8(*pair) : out += text.front();
        text.remove_prefix(pair ? 4 : 1);
    }
    return out;
}

std::string withoutSurrogates(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        const auto units = text.front() == '\xED' ? api::fromModifiedUtf8(text.substr(0, 6)) : std::nullopt;
        const auto character = units && units->front() >= 0xD800 ? api::utf16ToUtf8(*units) : std::nullopt;
        character ? out += * character : out += text.front();
        text.remove_prefix(character ? 6 : 1);
    }
    return out;
}

/// Reads the strings that a structure points to.
class StringSource {
public:
    /// `start` is at the start of the structure.
    explicit StringSource(const Reader& start) : bytes_(start.rest()), order_(start.order()), ebcdic_(start.ebcdic()) {}

    std::string at(const StringPlace& place) {
        if (place.length <= 0) {
            return {};
        }
        Reader reader(bytes_, nativeOrder);
        reader.bytes(static_cast<std::uint32_t>(place.offset));
        std::string text = decoded(reader.bytes(static_cast<std::size_t>(place.length)), place.ccsid);
        end_ = std::max(end_, bytes_.size() - reader.rest().size());
        return text;
    }

    /// Where the last string read so far ends.
    std::size_t end() const { return end_; }

private:
    std::string decoded(std::string_view bytes, std::int32_t ccsid) const {
        std::string text(bytes);
        if (ccsid > 0 && ccsid != utf8) {
            Transcoder().toUtf8(bytes, ccsid, order_ == ByteOrder::Big ? bigEndianEncoding : littleEndianEncoding,
                                text);
        } else if (ccsid <= 0 && ebcdic_ != nullptr) { // It is in the connection's CCSID.
            ebcdic_->decode(text);
            text = api::TextDecoder(api::latin1Charset, false).decode(text);
        }
        return withoutSurrogates(text);
    }

    std::string_view bytes_;
    ByteOrder order_;
    const Ebcdic* ebcdic_;
    std::size_t end_ = 0;
};

/// Collects the strings that will be written at `offset` from the start of a structure.
class StringSink {
public:
    explicit StringSink(std::size_t offset) : offset_(offset) {}

    void add(StringPlace& place, std::string_view given) {
        const std::string text = withSurrogates(given);
        place.offset = static_cast<std::int32_t>(offset_ + bytes_.size());
        place.length = static_cast<std::int32_t>(text.size());
        place.bufferSize = std::max(place.bufferSize, place.length);
        place.ccsid = utf8;
        bytes_.append(text);
        Writer(bytes_, nativeOrder).align(0);
    }

    const std::string& bytes() const { return bytes_; }

private:
    std::size_t offset_;
    std::string bytes_;
};

/// FOPA
struct OpenParameters {
    static constexpr std::array<std::size_t, 2> sizes{28, 84};
    Chars<4> id{"FOPA"};
    std::int32_t version = 1;
    std::int32_t length = 28;
    ObjectDefaults defaults;
    Chars<48> protectionErrorQueue;
    std::int32_t policyOffset = 0;
    std::int32_t policyLength = 0;
    void integers(auto f) {
        f(version, length, policyOffset, policyLength);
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

} // namespace

void write(Writer& writer, const ObjectName& object) {
    StringSink strings(wireSize(object.descriptor));
    writer.write(placeStrings(object, strings));
    writer.bytes(strings.bytes());
}

ObjectName readObjectName(Reader& reader) {
    StringSource strings(reader);
    const auto descriptor = reader.read<ObjectDescriptor>();
    ObjectName object{descriptor, strings.at(descriptor.topicPlace), strings.at(descriptor.selectorPlace),
                      strings.at(descriptor.resolvedTopicPlace)};
    if (const std::size_t size = wireSize(object.descriptor); strings.end() > size) {
        reader.bytes((strings.end() - size + 3) / 4 * 4);
    }
    return object;
}

void write(Writer& writer, const OpenCall& call) {
    // IBM's client reads the fields of version 2 whatever the reply says, from what its buffer held before.
    OpenParameters parameters{
        .version = call.isShort ? 1 : 2, .defaults = call.defaults, .policyLength = call.policyRoom};
    parameters.length = static_cast<std::int32_t>(wireSize(parameters));
    writer.expectInReply(call.isShort ? 0 : static_cast<std::size_t>(call.policyRoom));
    write(writer, call.object);
    writer.int32(call.options);
    writer.write(parameters);
}

OpenCall readOpenCall(Reader& reader) {
    OpenCall call{.object = readObjectName(reader)};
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
    StringSource strings(reader);
    call.descriptor = reader.read<SubscriptionDescriptor>();
    call.topic = strings.at(call.descriptor.topicPlace);
    call.name = strings.at(call.descriptor.namePlace);
    call.userData = strings.at(call.descriptor.userDataPlace);
    call.selector = strings.at(call.descriptor.selectorPlace);
    call.resolvedTopic = strings.at(call.descriptor.resolvedTopicPlace);
    return call;
}

} // namespace orchard::wire
