#include "chance.hpp"

#include <wire/calls.hpp>
#include <wire/delivery.hpp>
#include <wire/extension.hpp>
#include <wire/handshake.hpp>
#include <wire/segment_reader.hpp>

#include <QTest>

using namespace orchard::wire;

namespace {

constexpr std::size_t maxCall = 1 << 20;

/// A put or a delivery.
struct Carried {
    SegmentType type{};
    std::uint32_t conversation = 0;
    std::int32_t handle = 0;
    std::int32_t expiry = 0;
    std::string data;

    bool operator==(const Carried&) const = default;
};

void append(std::string& out, const Framing& framing, const Carried& carried) {
    const SegmentHeader header{carried.type, carried.conversation};
    const Descriptor descriptor{.version = 2, .expiry = carried.expiry};
    if (carried.type == SegmentType::Put) {
        SegmentWriter writer(out, framing, header, {.handle = carried.handle});
        writePutHead(writer, descriptor, {}, carried.data.size());
        writer.bytes(carried.data);
        writer.finish();
    } else {
        SegmentWriter writer(out, framing, header);
        writeDeliveryHead(writer, {.prefix = {.handle = carried.handle}, .queue = "Q1", .descriptor = descriptor},
                          carried.data.size());
        writer.bytes(carried.data);
        writer.finish();
    }
}

Carried interpret(const Segment& segment) {
    Reader reader = segment.reader();
    const SegmentHeader& header = segment.header;
    if (header.type == SegmentType::Put) {
        const std::int32_t handle = readCallHeader(reader).handle;
        const PutCall call = readPutCall(reader);
        return {header.type, header.conversation, handle, call.descriptor.expiry, std::string(call.data)};
    }
    const Delivery delivery = readDelivery(reader);
    return {header.type, header.conversation, delivery.prefix.handle, delivery.descriptor.expiry,
            std::string(delivery.data)};
}

/// Gives a reader the bytes in pieces of the sizes that `pieceSize` names.
std::vector<Carried> readAll(std::string_view bytes, const std::function<std::size_t()>& pieceSize,
                             std::size_t limit = maxCall) {
    SegmentReader reader(limit);
    std::vector<Carried> read;
    while (!bytes.empty()) {
        const std::span<char> space = reader.space();
        const std::size_t count = bytes.copy(space.data(), std::min(space.size(), pieceSize()));
        bytes.remove_prefix(count);
        reader.filled(count);
        while (const std::optional<Segment> segment = reader.next()) {
            read.push_back(interpret(*segment));
        }
    }
    return read;
}

std::size_t atOnce() {
    return maxCall;
}

Carried anyCarried(Chance& chance, std::size_t size) {
    return {chance.below(2) == 0 ? SegmentType::Put : SegmentType::AsyncMessage, chance.bits<std::uint32_t>(),
            chance.bits<std::int32_t>(), chance.bits<std::int32_t>(),
            chance.bytes(size, chance.below(2) == 0 ? 3 : 256)};
}

std::vector<std::string> partsOf(std::string_view bytes) {
    std::vector<std::string> parts;
    while (!bytes.empty()) {
        const auto length = Reader(bytes.substr(4), ByteOrder::Big).integer<std::uint32_t>(ByteOrder::Big);
        parts.emplace_back(bytes.substr(0, length));
        bytes.remove_prefix(length);
    }
    return parts;
}

} // namespace

class SegmentTest : public QObject {
    Q_OBJECT

private slots:
    void theBufferGrowsUnderReadsOfWholeRecords() {
        constexpr std::size_t record = 16 << 10;
        std::string stream;
        while (stream.size() < (2 << 20)) {
            append(stream, {}, {.type = SegmentType::Put, .data = std::string(2048, 'x')});
        }
        SegmentReader reader(maxCall);
        std::size_t reads = 0;
        for (std::string_view rest = stream; !rest.empty(); ++reads) {
            const std::span<char> space = reader.space(record);
            const std::size_t count = rest.copy(space.data(), space.size() / record * record);
            rest.remove_prefix(count);
            reader.filled(count);
            while (reader.next()) {
            }
        }
        QCOMPARE_LT(reads, 20U);
    }

    void messagesSurviveAnyFramingAndAnyReadSizes() {
        Chance chance{1};
        for (int round = 0; round < 100; ++round) {
            const Framing framing{chance.order(), 1024 + chance.below(defaultSegmentSize - 1024),
                                  static_cast<int>(chance.below(2))};
            std::vector<Carried> sent;
            std::string bytes;
            for (int count = 0; count < 5; ++count) {
                append(bytes, framing,
                       sent.emplace_back(anyCarried(chance, chance.below(std::size_t{1} << chance.below(18)))));
            }
            for (const std::string& part : partsOf(bytes)) {
                QVERIFY(part.size() <= framing.maxSegment);
            }
            QVERIFY(readAll(bytes, [&] { return 1 + chance.below(std::size_t{1} << chance.below(17)); }) == sent);
        }
    }

    void everyLengthAroundTheSegmentSizeSurvives() {
        Chance chance{2};
        for (std::size_t size = 0; size < 2200; ++size) {
            const Carried sent = anyCarried(chance, size);
            std::string bytes;
            append(bytes, {chance.order(), 1024}, sent);
            QVERIFY(readAll(bytes, atOnce) == std::vector{sent});
        }
    }

    void aReadMayEndAtAnyByte() {
        Chance chance{3};
        for (const ByteOrder order : {ByteOrder::Big, ByteOrder::Little}) {
            std::vector sent{anyCarried(chance, 900), anyCarried(chance, 900)};
            sent[0].type = SegmentType::Put;
            sent[1].type = SegmentType::AsyncMessage;
            std::string bytes;
            append(bytes, {order, 1024}, sent[0]);
            append(bytes, {order, 1024, 9}, sent[1]);
            for (std::size_t cut = 1; cut < bytes.size(); ++cut) {
                std::size_t size = cut;
                QVERIFY(readAll(bytes, [&] { return std::exchange(size, maxCall); }) == sent);
            }
        }
    }

    void thePartsOfTwoConversationsMayAlternate() {
        Chance chance{4};
        const Carried one{SegmentType::Put, 1, 0, 0, chance.bytes(5000)},
            two{SegmentType::Put, 3, 0, 0, chance.bytes(5000)};
        std::string first, second, mixed;
        append(first, {nativeOrder, 1024}, one);
        append(second, {nativeOrder, 1024}, two);
        for (std::size_t part = 0; part < partsOf(first).size(); ++part) {
            mixed += partsOf(first)[part] + partsOf(second)[part];
        }
        QVERIFY(readAll(mixed, atOnce) == std::vector({one, two}));
    }

    void compressionShortensWhatItCanAndLengthensNothing() {
        Chance chance{5};
        for (const std::size_t kinds : {2U, 256U}) {
            const Carried sent{SegmentType::Put, 1, 0, 0, chance.bytes(100'000, kinds)};
            std::string plain, packed;
            append(plain, {}, sent);
            append(packed, {.compression = 1}, sent);
            QVERIFY(packed.size() <= plain.size() / (kinds == 2 ? 2 : 1));
        }
    }

    void anUnfinishedWriterLeavesNothing() {
        std::string bytes = "before";
        SegmentWriter(bytes, {}, {SegmentType::Put}).bytes("abandoned");
        QCOMPARE(bytes.c_str(), "before");
    }

    void aCallOverTheLimitIsRefusedEvenIfItIsPackedSmall() {
        for (const int level : {0, 9}) {
            for (const std::size_t size : {20'000U, 200'000U}) {
                std::string bytes;
                append(bytes, {.compression = level}, {SegmentType::Put, 1, 0, 0, std::string(size, 'x')});
                QVERIFY(isAccepted([&] { readAll(bytes, atOnce, size + 1000); }));
                QVERIFY(!isAccepted([&] { readAll(bytes, atOnce, size - 1000); }));
            }
        }
    }

    void partsOutOfOrderAreRefused() {
        std::string bytes;
        append(bytes, {nativeOrder, 1024}, {SegmentType::Put, 1, 0, 0, std::string(2000, 'x')});
        const std::vector<std::string> parts = partsOf(bytes);
        QVERIFY(!isAccepted([&] { readAll(parts.back(), atOnce); }));
        QVERIFY(!isAccepted([&] { readAll(parts[0] + parts[0], atOnce); }));
    }

    void damagedSegmentsAreRefusedOrReadWithinBounds() {
        Chance chance{6};
        int refused = 0;
        for (int round = 0; round < 5000; ++round) {
            std::string bytes;
            append(bytes, {chance.order(), 1024, static_cast<int>(chance.below(2))},
                   anyCarried(chance, chance.below(900)));
            bytes = chance.damage(bytes);
            refused += isAccepted([&] { readAll(bytes, atOnce); }) ? 0 : 1;
        }
        QVERIFY(refused > 200);
    }

    void callsWithStringsSurviveInBothOrdersAndWithstandDamage() {
        Chance chance{7};
        int refused = 0;
        const auto roundTrip = [&](const auto& writeBody, const auto& readBody) {
            std::string bytes;
            Writer writer(bytes, chance.order());
            writeBody(writer);
            const std::string damaged = chance.damage(bytes);
            Reader sound(bytes, writer.order()), unsound(damaged, writer.order());
            refused += isAccepted([&] { readBody(unsound); }) ? 0 : 1;
            return readBody(sound);
        };
        for (int round = 0; round < 2000; ++round) {
            const std::string a = chance.text(), b = chance.text();
            const auto number = chance.bits<std::int32_t>();

            const OpenCall open =
                roundTrip([&](Writer& to) { write(to, OpenCall{{.topic = a, .selector = b}, number}); },
                          [](Reader& from) { return readOpenCall(from); });
            QVERIFY(open.object.topic == a && open.object.selector == b && open.options == number);

            const SubscribeCall subscribe = roundTrip(
                [&](Writer& to) {
                    write(to, SubscribeCall{.descriptor = {.level = number}, .topic = a, .name = b, .selector = a});
                },
                [](Reader& from) { return readSubscribeCall(from); });
            QVERIFY(subscribe.topic == a && subscribe.name == b && subscribe.selector == a &&
                    subscribe.userData.empty());
            QCOMPARE(subscribe.descriptor.level, number);

            const Credentials login = roundTrip([&](Writer& to) { write(to, Credentials{a, b}); },
                                                [](Reader& from) { return readCredentials(from); });
            QVERIFY(login.user == a && login.password == b);

            const auto identity = roundTrip([&](Writer& to) { extension::write(to, extension::Identify{a, b}); },
                                            [](Reader& from) {
                                                extension::readVerb(from);
                                                return extension::read<extension::Identify>(from);
                                            });
            QVERIFY(identity.connectionKey == a && identity.clientId == b);
        }
        QVERIFY(refused > 1000);
    }
};

QTEST_GUILESS_MAIN(SegmentTest)
#include "segment_test.moc"
