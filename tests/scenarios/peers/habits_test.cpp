// The client against queue managers that answer in ways that ours never does.
#include "../messages/foreign_data.hpp"
#include "../security/fixture.hpp"
#include "foreign_peer.hpp"

#include <support/checks.hpp>
#include <support/wireshark.hpp>

#include <QStandardPaths>

#include <random>

using namespace orchard::test;
namespace wire = orchard::wire;
using wire::SegmentType;

namespace {

constexpr auto big = wire::ByteOrder::Big;

orchard::EmbeddedBroker standardBroker(int conversations = 10) {
    auto broker = orchard::EmbeddedBroker::standard();
    broker.runMqsc("DEFINE QLOCAL(Q) BOTHRESH(2) BOQNAME('set.aside')\nDEFINE QLOCAL('set.aside')\n"
                   "ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) SHARECNV(" +
                   std::to_string(conversations) + ")\n" + userCommand("ann", "mqm"));
    return broker;
}

void useEveryCall(const jms::ConnectionFactory& factory) {
    const jms::JMSContext context =
        with(factory, {{"USERID", "ann"}, {"PASSWORD", "ann-secret"}, {"CLIENTID", "id"}, {"QMANAGER", "QM1"}})
            .createContext();
    const jms::Queue queue{"Q"};
    const jms::TemporaryQueue inbox = context.createTemporaryQueue();
    jms::TextMessage request{"größer"};
    request.setJMSReplyTo(inbox);
    request.setIntProperty("size", 7);
    context.createProducer().send(queue, request);
    QCOMPARE(context.createBrowser(queue).begin()->getBody<std::string>(), "größer");
    const jms::Message got = context.createConsumer(queue, "size = 7").receive(patience).value();
    QCOMPARE(got.getJMSMessageID(), request.getJMSMessageID());
    QVERIFY(got.getStringProperty("JMSXUserID").value().starts_with("ann"));

    Collected<std::string> heard;
    const jms::JMSContext listening = context.createContext();
    const jms::JMSConsumer listener = listening.createConsumer(inbox);
    listener.setMessageListener([&](const jms::Message& message) { heard.add(message.getBody<std::string>()); });
    context.createProducer().send(got.getJMSReplyTo().value(), "1").setDeliveryDelay(1ms).send(inbox, "2");
    QVERIFY(heard.reaches(2));
    listening.close();
    QCOMPARE(heard.all(), (Texts{"1", "2"}));

    const jms::Topic topic{"prices/[äpfel]"};
    const jms::JMSConsumer subscriber = context.createDurableConsumer(topic, "audit");
    jms::Bytes large(300'001);
    std::ranges::generate(large, std::minstd_rand{7});
    context.createProducer().send(topic, large);
    QVERIFY(subscriber.receiveBody<jms::Bytes>(patience) == large);
    QCOMPARE(next(subscriber, 1ms), "(none)");
    subscriber.close();
    context.unsubscribe("audit");

    // The client has to ask for the backout queue's name.
    const jms::JMSContext failing = context.createContext(jms::SessionMode::Transacted);
    const jms::JMSConsumer consumer = failing.createConsumer(queue);
    context.createProducer().send(queue, "poison").send(queue, "sound");
    for (int tries = 0; tries < 2; ++tries) {
        QCOMPARE(next(consumer), "poison");
        failing.rollback();
    }
    QCOMPARE(next(consumer), "sound");
    failing.commit();
    QCOMPARE(next(context.createConsumer(jms::Queue{"set.aside"})), "poison");
    QCOMPARE(reasonOf([&] { context.createProducer().send(jms::Queue{"NONE"}, "lost"); }), 2085);
    context.close();
}

} // namespace

class HabitsTest : public QObject {
    Q_OBJECT

private slots:
    void everyCallWorks_data() {
        QTest::addColumn<Habits>("habits");
        QTest::addColumn<int>("conversations");
        QTest::newRow("as ours") << Habits{} << 10;
        QTest::newRow("big-endian") << Habits{.order = big} << 10;
        QTest::newRow("EBCDIC") << Habits{.order = big, .isEbcdic = true} << 10;
        QTest::newRow("only EBCDIC") << Habits{.isEbcdic = true, .refusesOtherCcsids = true, .counterOffers = 2} << 10;
        QTest::newRow("level 9") << Habits{.level = 9} << 10;
        QTest::newRow("level 10") << Habits{.level = 10} << 10;
        QTest::newRow("level 17") << Habits{.level = 17} << 10;
        QTest::newRow("small segments") << Habits{.maxSegment = 1026} << 10;
        QTest::newRow("three counter-offers") << Habits{.maxSegment = 8000, .counterOffers = 3} << 10;
        QTest::newRow("trailing fields") << Habits{.addsTrailingFields = true} << 10;
        QTest::newRow("SHARECNV(1)") << Habits{} << 1;
        QTest::newRow("SHARECNV(0)") << Habits{} << 0;
        QTest::newRow("all at once")
            << Habits{.order = big, .isEbcdic = true, .level = 10, .maxSegment = 2048, .addsTrailingFields = true} << 0;
    }
    void everyCallWorks() {
        QFETCH(Habits, habits);
        QFETCH(int, conversations);
        const auto broker = standardBroker(conversations);
        const ForeignPeer peer{broker.port(), habits};
        useEveryCall(peer.factory());
        QCOMPARE(QString::fromStdString(peer.complaint()), "");
        QCOMPARE(peer.count(SegmentType::UserId), conversations > 1 ? 1 : peer.count(SegmentType::Connect));
        QCOMPARE(peer.count(SegmentType::SocketAction) > 0, conversations > 0);
        QCOMPARE(peer.count(SegmentType::RequestMessages) > 0, conversations > 0);
    }

    void aMessageInEbcdicIsDecoded() {
        const auto broker = standardBroker();
        const ForeignPeer peer{broker.port(), {.order = big, .isEbcdic = true}};
        const auto ebcdic = [](const std::string& latin1) {
            return QByteArray::fromStdString(Translation::converted(latin1, Translation::Code::ToEbcdic));
        };
        const QByteArray header = foreign::rfh2({"<mcd><Msd>jms_text</Msd></mcd>", "<usr><fruit>pear</fruit></usr>"},
                                                ebcdic("MQSTR   "), 500, 1208, ebcdic("RFH "));
        const jms::JMSContext context = peer.factory().createContext();
        context.createProducer().send(jms::Queue{"queue:///Q?targetClient=1"},
                                      foreign::message(header + ebcdic("[gr\xF6\xDF"
                                                                       "er]"),
                                                       "MQHRF2", 500));
        const jms::Message got = context.createConsumer(jms::Queue{"Q"}).receive(patience).value();
        QCOMPARE(got.getBody<std::string>(), "[größer]");
        QCOMPARE(got.getStringProperty("fruit").value(), "pear");
    }

    void wiresharkFindsNothingMalformed_data() {
        QTest::addColumn<int>("conversations");
        QTest::newRow("shared") << 10;
        QTest::newRow("not shared") << 0;
    }
    void wiresharkFindsNothingMalformed() {
        if (QStandardPaths::findExecutable("tshark").isEmpty()) {
            QSKIP("tshark is not installed");
        }
        QFETCH(int, conversations);
        const auto broker = standardBroker(conversations);
        Proxy proxy{broker.port()};
        proxy.startRecording();
        useEveryCall(proxy.through(broker.connectionFactory()));
        VERIFY_PRINTS(tshark(proxy.recording(), {"-Y", faultyPackets}), "");
        VERIFY_CONTAINS(tshark(proxy.recording(), {"-T", "fields", "-e", "mq.tsh.type"}).out, "0x8c");
    }
};

QTEST_GUILESS_MAIN(HabitsTest)
#include "habits_test.moc"
