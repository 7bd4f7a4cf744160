// A segment that is written part by part has the same bytes as one that is written whole.

#include <clients/long_segment.hpp>

#include <QTest>

using namespace orchard;
using wire::SegmentType;

namespace {

core::Outgoing messageWith(std::size_t headSize) {
    std::string data;
    for (int number = 0; data.size() < 20'000; ++number) {
        data += std::to_string(number);
    }
    const core::Content content({}, "topic", data);
    return {{}, content, std::string(headSize, 'h'), content.data().substr(7)};
}

std::string inParts(server::LongSegment segment, const core::Outgoing& message) {
    std::string bytes;
    while (!segment.isWritten()) {
        segment.writePart(bytes, *message.content.bytes());
    }
    return bytes;
}

} // namespace

class LongSegmentTest : public QObject {
    Q_OBJECT

private slots:
    void itEqualsAWholeOne_data() {
        QTest::addColumn<int>("headSize");
        QTest::addColumn<int>("length");
        QTest::newRow("one part") << 0 << 1000;
        QTest::newRow("many") << 0 << 19'000;
        QTest::newRow("a short head") << 100 << 19'000;
        QTest::newRow("a head of several parts") << 9000 << 28'000;
        QTest::newRow("truncated within its head") << 9000 << 8000;
    }
    void itEqualsAWholeOne() {
        QFETCH(int, headSize);
        QFETCH(int, length);
        const core::Outgoing message = messageWith(headSize);
        const std::string data = (message.head + std::string(message.rest)).substr(0, length);
        for (const wire::Framing& framing :
             {wire::Framing{wire::ByteOrder::Little, 4096}, wire::Framing{wire::ByteOrder::Big, 4096, 6}}) {
            const wire::SegmentHeader header{SegmentType::AsyncMessage, 3, wire::flowRequest};
            const wire::Delivery delivery{.prefix = {.handle = 5, .index = 1}, .queue = "Q"};
            std::string whole;
            wire::SegmentWriter writer(whole, framing, header);
            writeDeliveryHead(writer, delivery, data.size());
            writer.bytes(data);
            writer.finish();
            QVERIFY(inParts({framing, header, delivery, message, data.size()}, message) == whole);

            const wire::CallHeader result{wire::Completion::Warning, wire::Reason::TruncatedMsgAccepted, 5};
            std::string wholeReply;
            wire::SegmentWriter reply(wholeReply, framing, {replyTo(SegmentType::Get), 3, 9}, result);
            reply.bytes("structures" + data);
            reply.finish();
            QVERIFY(inParts({framing, {SegmentType::Get, 3, 9}, result, "structures", message, data.size()}, message) ==
                    wholeReply);
        }
    }
};

QTEST_GUILESS_MAIN(LongSegmentTest)
#include "long_segment_test.moc"
