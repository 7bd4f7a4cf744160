#include <wire/pcf.hpp>

#include <QTest>

using namespace orchard::wire;

namespace {

std::string bytesOf(const std::vector<std::int32_t>& words) {
    std::string bytes;
    Writer writer(bytes, ByteOrder::Big);
    for (const std::int32_t word : words) {
        writer.int32(word);
    }
    return bytes;
}

} // namespace

class PcfTest : public QObject {
    Q_OBJECT

private slots:
    void aGroupCountsAsOneParameterAndItsMembersFollowIt() {
        const pcf::Message message{
            .type = pcf::type::statistics,
            .parameters = {{8017, pcf::Group{{841, 5}, {845, (std::int64_t{1} << 32) + 2}}}, {839, 3}}};
        const std::string bytes = bytesOf({21, 36, 3, 0, 1, 1, 0, 0, 2}) + bytesOf({20, 16, 8017, 2}) +
                                  bytesOf({3, 16, 841, 5}) + bytesOf({23, 24, 845, 0, 1, 2}) + bytesOf({3, 16, 839, 3});
        QCOMPARE(toHex(pcf::encode(message, ByteOrder::Big)), toHex(bytes));
        QVERIFY(pcf::decode(bytes) == message);
        QVERIFY(pcf::decode(pcf::encode(message, ByteOrder::Little)) == message);
    }

    void groupsThatAreCutShortOrEndlessAreRefused() {
        std::string bytes = bytesOf({1, 36, 3, 0, 1, 1, 0, 0, 1});
        QVERIFY_THROWS_EXCEPTION(WireError, pcf::decode(bytes + bytesOf({20, 16, 8017, -1})));
        for (int depth = 0; depth < 100'000; ++depth) {
            bytes += bytesOf({20, 16, 8017, 1});
        }
        QVERIFY_THROWS_EXCEPTION(WireError, pcf::decode(bytes + bytesOf({3, 16, 841, 5})));
    }
};

QTEST_APPLESS_MAIN(PcfTest)
#include "pcf_test.moc"
