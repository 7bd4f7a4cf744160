#include "wire/spi.hpp"

#include "wire/pcf.hpp"

namespace orchard::wire::spi {
namespace {

constexpr std::size_t blockHeaderSize = 12;

/// LPOO, in front of the object descriptor of an open.
struct OpenOptions {
    static constexpr std::array<std::size_t, 3> sizes{32, 80, 88};
    Chars<4> id{"LPOO"};
    std::int32_t version = 3;
    std::int32_t options = 0;
    std::int32_t privateOptions = 0;
    ObjectDefaults defaults;
    Chars<48> protectionErrorQueue;
    /// Where a reply has the object's protection policy.
    std::int32_t policyOffset = 0;
    std::int32_t policyLength = 0;
    void integers(auto f) {
        f(version, options, privateOptions, policyOffset, policyLength);
        defaults.integers(f);
    }
};
static_assert(sizeof(OpenOptions) == OpenOptions::sizes.back());

/// LSD, in front of the subscription descriptor. What the unknown fields mean is not known; their values are those
/// that IBM's client always sends.
struct SubscribeOptions {
    static constexpr std::array<std::size_t, 1> sizes{196};
    static constexpr std::int32_t admitsOthers = 0x10, shared = 0x40, named = 0x40000000;
    Chars<4> id{"LSD"};
    std::int32_t version = 1;
    std::int32_t privateOptions = 0;
    StringPlace unknownPlace{.offset = sizes.back()};
    Octets<24> unknown1;
    std::int32_t readAhead = 0;
    std::int32_t openOptions = 0;
    Chars<96> unknownNames;
    Octets<24> unknown2;
    std::int32_t unknown3 = 3;
    Octets<4> unknown4;
    std::int32_t unknown5 = 1;
    void integers(auto f) {
        f(version, privateOptions, readAhead, openOptions, unknown3, unknown5);
        unknownPlace.integers(f);
    }
};
static_assert(sizeof(SubscribeOptions) == SubscribeOptions::sizes.back());

/// A row of the answer to Query. Versions are the highest that are understood.
struct VerbSupport {
    std::int32_t verb = 0;
    std::int32_t sharedVersion = 0;
    std::int32_t inputVersion = 0;
    std::int32_t outputVersion = 0;
    std::int32_t flags = 0;
    void integers(auto f) { f(verb, sharedVersion, inputVersion, outputVersion, flags); }
};

constexpr VerbSupport supported(Verb verb, std::int32_t inputVersion, std::int32_t outputVersion) {
    return {static_cast<std::int32_t>(verb), 1, inputVersion, outputVersion, 1};
}

constexpr std::array supportedVerbs{supported(Verb::Query, 1, 1),     supported(Verb::Put, 3, 1),
                                    supported(Verb::Activate, 1, 1),  supported(Verb::Reserve, 1, 1),
                                    supported(Verb::Subscribe, 1, 1), supported(Verb::Notify, 1, 1),
                                    supported(Verb::Open, 2, 2)};

Block readBlock(Reader& reader) {
    Block block{{}, 0, {}};
    block.id.raw = eyeCatcherOf(reader.bytes(4));
    block.version = reader.int32();
    const std::size_t length = reader.integer<std::uint32_t>(reader.order());
    if (!block.id.view().starts_with("SP") || length < blockHeaderSize) {
        throw WireError("a block of an SPI call is malformed");
    }
    block.content = reader.bytes(length - blockHeaderSize);
    return block;
}

void writeBlock(Writer& writer, const Chars<4>& id, std::int32_t version, auto writeContent) {
    const std::size_t start = writer.position();
    writer.bytes({id.raw.data(), id.raw.size()});
    writer.int32(version);
    writer.int32(0);
    writeContent();
    writer.patch(start + 8, writer.position() - start, writer.order());
}

void writeReply(Writer& writer, const Frame& frame, std::int32_t outputVersion, auto writeShared, auto writeOutput) {
    writer.int32(static_cast<std::int32_t>(frame.verb));
    writer.int32(frame.version);
    writer.int32(frame.replySize);
    writeBlock(writer, frame.shared.id, frame.shared.version, writeShared);
    Chars<4> outputId = frame.input.id;
    outputId.raw.back() = 'O';
    writeBlock(writer, outputId, outputVersion, writeOutput);
}

constexpr auto nothing = [] {};

Reader inputOf(const Frame& frame) {
    return {frame.input.content, frame.order, frame.ebcdic};
}

/// `letter` is the third of the blocks' eye-catchers. The reply is said to be as long as the input block.
void writeCall(Writer& writer, Verb verb, char letter, std::int32_t version, auto writeInput) {
    writer.int32(static_cast<std::int32_t>(verb));
    writer.int32(version);
    const std::size_t replySize = writer.position();
    writer.int32(0);
    writeBlock(writer, std::string{'S', 'P', letter, 'U'}, 1, nothing);
    const std::size_t start = writer.position();
    writeBlock(writer, std::string{'S', 'P', letter, 'I'}, version, writeInput);
    writer.patch(replySize, writer.position() - start, writer.order());
}

void expectStrings(Writer& writer, std::initializer_list<std::int32_t> rooms) {
    for (const std::int32_t room : rooms) {
        writer.expectInReply(static_cast<std::size_t>(room));
    }
}

/// Real queue managers give a record of PCF parameters, in which these two are 0 for an object without a policy.
/// That they are the two algorithms is inferred.
bool namesAlgorithm(std::string_view policy) try {
    const pcf::Message record = pcf::decode(policy);
    return std::ranges::any_of(std::array{7, 8}, [&](std::int32_t id) {
        const auto* algorithm = record.find<std::int32_t>(id);
        return algorithm != nullptr && *algorithm != 0;
    });
} catch (const WireError&) {
    return false;
}

} // namespace

Frame readFrame(Reader& reader) {
    const auto verb = static_cast<Verb>(reader.int32());
    return {verb,           reader.int32(), reader.int32(), reader.order(), readBlock(reader), readBlock(reader),
            reader.ebcdic()};
}

void writeEmptyReply(Writer& writer, const Frame& frame) {
    writeReply(writer, frame, 1, nothing, nothing);
}

void writeQuery(Writer& writer) {
    constexpr std::int32_t replySize = 256, rows = 12;
    const std::size_t start = writer.position();
    writeCall(writer, Verb::Query, 'Q', 1, nothing);
    writer.patch(start + 8, replySize, writer.order());
    writer.expectInReply(rows * sizeof(VerbSupport));
}

std::vector<Verb> readQueryReply(Reader& reader) {
    Reader output = inputOf(spi::readFrame(reader));
    std::vector<Verb> verbs;
    for (std::int32_t rows = output.int32(); rows > 0; --rows) {
        verbs.push_back(static_cast<Verb>(output.read<VerbSupport>().verb));
    }
    return verbs;
}

void writeQueryReply(Writer& writer, const Frame& frame) {
    writeReply(writer, frame, 1, nothing, [&writer] {
        // Each verb has the row of its number.
        const std::int32_t rows = supportedVerbs.back().verb;
        writer.int32(rows);
        for (std::int32_t verb = 1; verb <= rows; ++verb) {
            const auto* found = std::ranges::find(supportedVerbs, verb, &VerbSupport::verb);
            writer.write(found != supportedVerbs.end() ? *found : VerbSupport());
        }
    });
}

void writeOpen(Writer& writer, const OpenCall& call) {
    // A reader keeps the identity and origin of what it gets, so that it can pass them on with a backout.
    constexpr std::int32_t wantsPolicy = 0x20, savesContext = 0x3;
    writeCall(writer, Verb::Open, 'O', call.isShort ? 1 : 2, [&] {
        writer.write(OpenOptions{.version = call.isShort ? 1 : 3,
                                 .options = call.options,
                                 .privateOptions = (call.isShort ? 0 : wantsPolicy) |
                                                   (has(call.options, openOption::input) ? savesContext : 0),
                                 .policyLength = call.policyRoom});
        write(writer, call.object);
    });
    expectStrings(writer, {call.object.descriptor.selectorPlace.bufferSize});
}

OpenReply readOpenReply(Reader& reader) {
    const Frame frame = spi::readFrame(reader);
    const auto options = inputOf(frame).read<OpenOptions>();
    const std::size_t start = static_cast<std::uint32_t>(options.policyOffset) - blockHeaderSize;
    const bool hasPolicy = options.policyLength > 0 && start < frame.input.content.size();
    return {options.defaults, hasPolicy && namesAlgorithm(frame.input.content.substr(
                                               start, static_cast<std::size_t>(options.policyLength)))};
}

OpenCall readOpen(const Frame& frame) {
    Reader reader = inputOf(frame);
    const auto options = reader.read<OpenOptions>();
    return {readObjectName(reader), options.options, options.defaults};
}

void writeOpenReply(Writer& writer, const Frame& frame, const OpenCall& call) {
    auto options = inputOf(frame).read<OpenOptions>();
    options.defaults = call.defaults;
    options.policyLength = 0;
    writeReply(writer, frame, frame.input.version, nothing, [&] {
        writer.write(options);
        write(writer, call.object);
    });
}

void writeSubscribe(Writer& writer, const Subscribe& subscribe) {
    const SubscriptionDescriptor& descriptor = subscribe.call.descriptor;
    writeCall(writer, Verb::Subscribe, 'B', 1, [&] {
        writer.int32(0);
        writer.write(SubscribeOptions{.privateOptions = (subscribe.admitsOthers ? SubscribeOptions::admitsOthers : 0) |
                                                        (subscribe.isShared ? SubscribeOptions::shared : 0) |
                                                        (subscribe.isNamed ? SubscribeOptions::named : 0),
                                      .openOptions = subscribe.openOptions});
        writeSubscription(writer, subscribe.call);
    });
    const auto userData = static_cast<std::int32_t>(subscribe.call.userData.size());
    expectStrings(writer, {subscribe.call.topic.empty() ? descriptor.topicPlace.bufferSize : 0,
                           descriptor.selectorPlace.bufferSize, descriptor.resolvedTopicPlace.bufferSize,
                           std::max(descriptor.userDataPlace.bufferSize, userData)});
}

Subscribe readSubscribe(const Frame& frame) {
    Reader reader = inputOf(frame);
    const std::int32_t handle = reader.int32();
    const auto options = reader.read<SubscribeOptions>();
    Subscribe subscribe{readSubscription(reader),
                        has(options.privateOptions, SubscribeOptions::admitsOthers),
                        has(options.privateOptions, SubscribeOptions::shared),
                        has(options.privateOptions, SubscribeOptions::named),
                        options.openOptions,
                        options.readAhead};
    subscribe.call.subscriptionHandle = handle;
    return subscribe;
}

void writeSubscribeReply(Writer& writer, const Frame& frame, const Subscribe& subscribe) {
    Reader request = inputOf(frame);
    request.int32();
    auto options = request.read<SubscribeOptions>();
    options.readAhead = subscribe.readAhead;
    writeReply(writer, frame, frame.input.version, nothing, [&] {
        writer.int32(subscribe.call.subscriptionHandle);
        writer.write(options);
        writeSubscription(writer, subscribe.call);
    });
}

void writePutHead(Writer& writer, const Descriptor& descriptor, const PutOptions& options, std::size_t dataLength,
                  std::int32_t delayMillis) {
    constexpr std::int32_t versionWithDelay = 3;
    writer.int32(static_cast<std::int32_t>(Verb::Put));
    writer.int32(1);
    writer.int32(blockHeaderSize);
    writeBlock(writer, "SPPU", 1, [&] {
        writer.write(descriptor);
        writer.write(options);
    });
    const std::size_t start = writer.position();
    writeBlock(writer, "SPPI", versionWithDelay, [&] {
        writer.int32(0); // options
        writer.int32(static_cast<std::int32_t>(dataLength));
        writer.fill(8);
        writer.int32(delayMillis);
    });
    writer.patch(start + 8, writer.position() - start + dataLength, writer.order());
}

Descriptor readPutReply(Reader& reader) {
    const Frame frame = spi::readFrame(reader);
    return Reader(frame.shared.content, frame.order, frame.ebcdic).read<Descriptor>();
}

Put readPut(const Frame& frame) {
    Reader shared(frame.shared.content, frame.order);
    Put put{{shared.read<Descriptor>(), shared.read<PutOptions>(), {}}};
    Reader input = inputOf(frame);
    constexpr std::int32_t deferred = 0x4;
    put.isDeferred = has(input.int32(), deferred);
    const auto length = input.integer<std::uint32_t>(input.order());
    if (frame.input.version >= 3) {
        input.bytes(8);
        put.delayMillis = input.int32();
    } else if (input.rest().size() > length) {
        input.bytes(input.rest().size() - length);
    }
    put.call.data = input.bytes(length);
    return put;
}

void writePutReply(Writer& writer, const Frame& frame, const PutCall& call) {
    const auto writeShared = [&] {
        writer.write(call.descriptor);
        writer.write(call.options);
    };
    writeReply(writer, frame, 1, writeShared, nothing);
}

Activation readActivation(const Frame& frame) {
    constexpr std::int32_t cancel = 2;
    Reader reader = inputOf(frame);
    const bool cancels = reader.int32() == cancel;
    reader.bytes(2 * sizeof(Chars<48>)); // the names of the queue and its queue manager
    return {cancels, Id::from(reader.bytes(sizeof(Id)))};
}

void writeReserveReply(Writer& writer, const Frame& frame, const Id& first) {
    writeReply(writer, frame, 1, nothing, [&] {
        writer.int32((1 << (8 * reservedBytes)) - 1);   // how many
        writer.int32(sizeof first - reservedBytes + 1); // where the counter starts, from 1
        writer.bytes(first.view());
    });
}

Reason readNotify(const Frame& frame) {
    Reader reader = inputOf(frame);
    reader.int32(); // options
    return static_cast<Reason>(reader.int32());
}

} // namespace orchard::wire::spi
