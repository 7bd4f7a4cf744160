// The spellings that IBM's client needs. tests/interop checks them against the client itself.

#include <wire/folder.hpp>
#include <wire/handshake.hpp>
#include <wire/spi.hpp>
#include <wire/subscription_name.hpp>

#include <QTest>

using namespace orchard::wire;

namespace {

const std::string apple = "\xF0\x9F\x8D\x8E";
const std::string appleAsSurrogates = "\xED\xA0\xBC\xED\xBD\x8E";

std::string written(ByteOrder order, auto write) {
    std::string bytes;
    Writer writer(bytes, order);
    write(writer);
    return bytes;
}

std::string spiSubscribe(ByteOrder order, std::int32_t privateOptions, const SubscribeCall& call) {
    const std::string input = written(order, [&](Writer& writer) {
        writer.int32(0);
        writer.bytes("LSD ");
        writer.int32(1);
        writer.int32(privateOptions);
        writer.fill(184);
        writeSubscription(writer, call);
    });
    return written(order, [&](Writer& writer) {
        for (const std::int32_t word : {7, 1, 0}) {
            writer.int32(word);
        }
        for (const auto& [id, content] : {std::pair("SPBU", std::string()), std::pair("SPBI", input)}) {
            writer.bytes(id);
            writer.int32(1);
            writer.int32(static_cast<std::int32_t>(12 + content.size()));
            writer.bytes(content);
        }
    });
}

spi::Subscribe readSubscribe(std::string_view bytes, ByteOrder order) {
    Reader reader(bytes, order);
    return spi::readSubscribe(spi::readFrame(reader));
}

} // namespace

class ForeignTest : public QObject {
    Q_OBJECT

private slots:
    void subscriptionNamesEscapeSeparatorsAndAllButAscii() {
        QCOMPARE(jmsSubscriptionName("QM1", "a:b", "c; d", true), "JMS:QM1:a\\u003ab:c\\u003b d");
        QCOMPARE(jmsSubscriptionName("QM1", "", "\xC3\xA4" + apple, false), "JMS:ND:QM1::\\u00e4\\ud83c\\udf4e");
    }

    void aFolderWritesALargeCharacterByNumber() {
        std::string folder;
        appendText(folder, "a", "\xC3\xA4" + apple);
        QCOMPARE(folder, "<a>\xC3\xA4&#x1f34e;</a>");
    }

    void stringsTravelWithSurrogatePairs() {
        const std::string loneSurrogate = appleAsSurrogates.substr(0, 3) + "abc";
        const std::string bytes = spiSubscribe(nativeOrder, 0, {.topic = "a/" + apple, .name = loneSurrogate});
        QVERIFY(bytes.find("a/" + appleAsSurrogates) != std::string::npos);
        QCOMPARE(readSubscribe(bytes, nativeOrder).call.topic, "a/" + apple);
        QCOMPARE(readSubscribe(bytes, nativeOrder).call.name, loneSurrogate);
    }

    void credentialsMayBeLatin1() {
        const std::string bytes =
            written(nativeOrder, [](Writer& writer) { write(writer, Credentials{"J\xF6rg", "\xC3\xA4"}); });
        Reader reader(bytes, nativeOrder);
        const Credentials read = readCredentials(reader);
        QCOMPARE(read.user, "J\xC3\xB6rg");
        QCOMPARE(read.password, "\xC3\xA4");
    }

    void aSubscribeIsReadInEitherOrderAndRefusedIfCutShort() {
        for (const ByteOrder order : {ByteOrder::Big, ByteOrder::Little}) {
            const std::string bytes = spiSubscribe(order, 0x10, {.topic = "a/b", .name = "audit", .selector = "x = 1"});
            const spi::Subscribe read = readSubscribe(bytes, order);
            QVERIFY(read.admitsOthers && !read.isShared);
            QCOMPARE(read.call.name, "audit");
            QCOMPARE(read.call.selector, "x = 1");
            for (std::size_t length = 0; length < bytes.size(); ++length) {
                QVERIFY_THROWS_EXCEPTION(WireError, readSubscribe(std::string_view(bytes).substr(0, length), order));
            }
        }
    }
};

QTEST_APPLESS_MAIN(ForeignTest)
#include "foreign_test.moc"
