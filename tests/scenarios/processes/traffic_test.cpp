#include <support/broker_process.hpp>
#include <support/checks.hpp>
#include <support/proxy.hpp>
#include <support/wireshark.hpp>

#include <net/socket.hpp>
#include <orchard/jms.hpp>

#include <QStandardPaths>

#include <array>

using namespace orchard::test;
namespace jms = orchard::jms;
namespace net = orchard::net;

namespace {

/// Two clones, read ahead, asynchronous and segmented puts, a rollback, and a reply on a temporary topic.
void useEveryPath(std::uint16_t port) {
    jms::ConnectionFactory factory;
    factory.setProperty("CONNECTIONNAMELIST", "127.0.0.1:" + std::to_string(port));
    factory.setProperty("CLIENTID", "capture");
    factory.setProperty("CLONESUP", true);
    const jms::Topic topic{"topic://prices?readAheadAllowed=1&putAsyncAllowed=1"};

    const jms::Connection connection = factory.createConnection();
    const jms::Session sending = connection.createSession(jms::SessionMode::Transacted);
    const jms::MessageProducer producer = sending.createProducer(topic);
    const jms::TemporaryTopic inbox = sending.createTemporaryTopic();
    const jms::MessageConsumer replies = sending.createConsumer(inbox);
    connection.start();
    for (int clone = 0; clone < 2; ++clone) {
        const jms::Connection own = factory.createConnection();
        const jms::Session session = own.createSession(jms::SessionMode::Transacted);
        const jms::MessageConsumer consumer = session.createDurableSubscriber(topic, "audit", "color = 'red'");
        own.start();
        for (const std::size_t size : {0, 1, 2048, 100'000, 7}) {
            jms::TextMessage price{std::string(size, 'x')};
            price.setStringProperty("color", "red");
            price.setJMSReplyTo(inbox);
            producer.send(price);
        }
        sending.commit();
        consumer.receive(patience).value();
        session.rollback();
        for (int i = 0; i < 5; ++i) {
            session.createProducer(consumer.receive(patience).value().getJMSReplyTo().value())
                .send(jms::BytesMessage{std::string{"seen"}});
        }
        session.commit();
        replies.receive(patience).value();
        sending.commit();
    }
    sending.unsubscribe("audit");
    connection.close();
}

/// The first segment that Orchard's client sends.
std::string recordOffer(const BrokerProcess& broker) {
    Proxy proxy{broker.port()};
    proxy.startRecording();
    runOrchard({"ping", "--server", "127.0.0.1:" + std::to_string(proxy.port())});
    return proxy.recording().at(0).bytes;
}

bool closesAfter(const BrokerProcess& broker, std::string_view bytes) {
    net::Stream stream{net::connectTcp({"127.0.0.1", broker.port()}, std::chrono::steady_clock::now() + patience)};
    try {
        // Shorter than the time that the queue manager gives a silent peer.
        return waitUntil(
            [&] {
                std::array<char, 4096> ignored{};
                bytes.remove_prefix(bytes.empty() ? 0 : stream.write(bytes));
                stream.read(ignored);
                return false;
            },
            std::chrono::seconds{8});
    } catch (const net::NetworkError&) {
        return true;
    }
}

} // namespace

class TrafficTest : public QObject {
    Q_OBJECT

private slots:
    void wiresharkDecodesTheTrafficAsMq() {
        if (QStandardPaths::findExecutable("tshark").isEmpty()) {
            QSKIP("tshark is not installed");
        }
        const BrokerProcess broker;
        Proxy proxy{broker.port()};
        proxy.startRecording();
        useEveryPath(proxy.port());
        const std::string server = "127.0.0.1:" + std::to_string(proxy.port());
        VERIFY_EXIT(runOrchard({"mqsc", "--server", server}, "DEFINE QLOCAL(Q1)\n"), 0);
        VERIFY_EXIT(runOrchard({"send", "--server", server, "queue:///Q1", "one"}), 0);
        VERIFY_EXIT(runOrchard({"browse", "--server", server, "Q1"}), 0);
        VERIFY_PRINTS(runOrchard({"receive", "--server", server, "queue:///Q1", "--wait", "0.1"}), "one\n");
        std::vector<Proxy::Packet> packets = proxy.recording();

        VERIFY_PRINTS(tshark(packets, {"-Y", faultyPackets}), "");
        const std::string types = tshark(packets, {"-T", "fields", "-e", "mq.tsh.type"}).out;
        // ID, ASYNC_MESSAGE, REQUEST_MSGS, MQCONN, MQDISC, MQOPEN, MQCLOSE, MQPUT, MQCMIT, MQBACK and MQSUB.
        for (const char* type : {"01", "0d", "0e", "81", "82", "83", "84", "86", "8a", "8b", "8e"}) {
            VERIFY_CONTAINS(types, std::string{"0x"} + type);
        }

        // The filter does notice a fault.
        packets.at(2).bytes.replace(0, 3, "XXX");
        QVERIFY(!tshark(packets, {"-Y", faultyPackets}).out.empty());
    }

    void aMalformedSegmentClosesOnlyItsOwnConnection() {
        BrokerProcess broker;
        broker.runMqsc("DEFINE QLOCAL(Q1)");
        Process bystander{broker.client({"receive", "queue:///Q1", "--count", "1"})};
        VERIFY_LISTENING(bystander);

        const std::string offer = recordOffer(broker);
        const auto withLength = [&offer](std::string_view length) { return std::string{offer}.replace(4, 4, length); };
        using namespace std::string_view_literals;
        const std::map<std::string, std::string> faults{
            {"another protocol", "GET / HTTP/1.1\r\nHost: localhost\r\nAccept: */*\r\n\r\n"},
            {"a length shorter than the header", withLength("\0\0\0\x08"sv)},
            {"a length of 2 GiB", withLength("\x7F\xFF\xFF\xFF"sv)},
            {"an offer that is cut short", withLength("\0\0\0\x20"sv).substr(0, 32)},
            {"rubbish after a good offer", offer + std::string(64, '\xA5')},
        };
        for (const auto& [name, bytes] : faults) {
            QVERIFY2(closesAfter(broker, bytes), name.c_str());
        }

        VERIFY_EXIT(run(broker.client({"send", "queue:///Q1", "still here"})), 0);
        VERIFY_PRINTS(bystander.wait(), "still here\n");
        VERIFY_EXIT(broker.stop(), 0);
    }

    void aWrongDirectoryFileIsNamedWithItsLine() {
        const TemporaryFolder folder;
        const auto sendWith = [&](const std::string& path) {
            return runOrchard({"send", "topic://a", "x", "--directory", path, "--factory", "cf"});
        };
        VERIFY_REFUSED(sendWith(folder.path("absent.json")), 1, "absent.json");
        VERIFY_REFUSED(sendWith(folder.write("cut.json", "{\n\"cf\": {\"type\": ")), 1, "cut.json:2");
        VERIFY_REFUSED(sendWith(folder.write("typo.json", "{\"cf\": {\"type\": \"CF\",\n\"HOSTNAM\": \"x\"}}")), 1,
                       "typo.json:2", "HOSTNAME");
    }

    void anUnknownTopicObjectIsNamed() {
        const BrokerProcess broker;
        const TemporaryFolder folder;
        const std::string directory = folder.write("d.json", R"({"cf": {"type": "CF", "BROKERPUBQ": "NO.ANCHOR"}})");
        for (const char* command : {"send", "receive"}) {
            VERIFY_REFUSED(run(broker.client({command, "topic://a", "--directory", directory, "--factory", "cf"}), "x"),
                           1, "2085", "MQRC_UNKNOWN_OBJECT_NAME", "NO.ANCHOR");
        }
    }

    void aRefusedConnectionNamesTheAddress() {
        BrokerProcess broker;
        VERIFY_REFUSED(run(broker.client({"ping", "--qmgr", "OTHER"})), 1, "2058", "OTHER");
        VERIFY_REFUSED(run(broker.client({"ping", "--channel", "NO.CHANNEL"})), 1, "2540", "NO.CHANNEL");
        broker.kill();
        VERIFY_REFUSED(run(broker.client({"send", "topic://a", "x"})), 1, "2538", "MQRC_HOST_NOT_AVAILABLE",
                       std::to_string(broker.port()));
    }

    void aSecondBrokerGetsNeitherThePortNorTheData() {
        BrokerProcess broker;
        broker.runMqsc("DEFINE QLOCAL(Q1)");
        VERIFY_EXIT(run(broker.client({"send", "queue:///Q1", "kept"})), 0);

        const TemporaryFolder other;
        const std::string port = std::to_string(broker.port());
        VERIFY_REFUSED(runOrchard({"serve", "--port", port, "--data", other.path()}), 1, port, "in use");
        VERIFY_REFUSED(runOrchard({"serve", "--port", "0", "--data", broker.dataFolder()}), 1, broker.dataFolder());

        VERIFY_EXIT(run(broker.client({"send", "queue:///Q1", "too"})), 0);
        broker.restart();
        VERIFY_PRINTS(run(broker.client({"receive", "queue:///Q1", "--wait", "0"})), "kept\ntoo\n");
    }
};

QTEST_GUILESS_MAIN(TrafficTest)
#include "traffic_test.moc"
